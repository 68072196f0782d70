//! Undoes a function's definition, and compares two definitions.

use std::ffi::{CString, c_char};

use inkwell::builder::Builder;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::debuginfo::LLVMInstructionSetDebugLoc;
use inkwell::module::Linkage;
use inkwell::values::{AnyValue, InstructionOpcode};
use inkwell::{DLLStorageClass, GlobalVisibility};
use ir_model::hash::Map;
use ir_model::typing::Shape;

use super::{Attr, Build, Class, Cursor, Meta, Slot, Unit, Val};
use crate::llvm::bind::bind;

const SWITCH: Class = Class::Instruction(InstructionOpcode::Switch);

/// What a declaration says of a function besides its name and type.
pub(crate) struct Prototype<'ctx> {
    linkage: Linkage,
    visibility: GlobalVisibility,
    storage: DLLStorageClass,
    convention: u32,
    alignment: u32,
    section: Option<String>,
    has_collector: bool,
    attributes: Vec<(Slot, Attr<'ctx>)>,
    metadata: Vec<(u32, Val<'ctx>)>,
}

impl<'ctx> Prototype<'ctx> {
    pub(crate) fn of(function: Val<'ctx>) -> Self {
        let global = function.as_global();
        let mut attributes = Vec::new();
        for slot in function.attribute_slots() {
            let found = function.attributes_at(slot).into_iter();
            attributes.extend(found.map(|attribute| (slot, attribute)));
        }
        Self {
            linkage: global.get_linkage(),
            visibility: global.get_visibility(),
            storage: global.get_dll_storage_class(),
            convention: function.function_convention(),
            alignment: global.get_alignment(),
            section: function.section(),
            has_collector: function.has_collector(),
            attributes,
            metadata: function.attachments(),
        }
    }

    /// What this says that does not hold of `earlier`, which may have gained attributes since it was defined.
    pub(crate) fn conflict_with(&self, earlier: &Self) -> Option<&'static str> {
        let has = |attribute| earlier.attributes.contains(attribute);
        let conflicts = [
            ("linkage", self.linkage != earlier.linkage),
            ("visibility", self.visibility != earlier.visibility),
            ("DLL storage class", self.storage != earlier.storage),
            (
                "alignment",
                self.alignment != 0 && self.alignment != earlier.alignment,
            ),
            (
                "section",
                self.section.is_some() && self.section != earlier.section,
            ),
            ("set of attributes", !self.attributes.iter().all(has)),
        ];
        conflicts
            .into_iter()
            .find_map(|(what, differs)| differs.then_some(what))
    }

    /// Gives a function these properties again, and drops what only a definition may have.
    pub(crate) fn restore(&self, function: Val<'ctx>) {
        let global = function.as_global();
        global.set_linkage(self.linkage);
        global.set_visibility(self.visibility);
        global.set_dll_storage_class(self.storage);
        function.set_function_convention(self.convention);
        function.set_alignment(self.alignment);
        let section = CString::new(self.section.as_deref().unwrap_or_default());
        function.set_section(&section.unwrap_or_default());
        function.retain_attributes(|_| false);
        for &(slot, attribute) in &self.attributes {
            function.add_attribute(slot, attribute);
        }
        function.retain_metadata(|kind, node| self.metadata.contains(&(kind, node)));
        if !self.has_collector {
            function.clear_collector();
        }
        function.leave_comdat();
        function.clear_personality();
        function.clear_prefix();
        function.clear_prologue();
    }
}

/// Of functions.
impl<'ctx> Val<'ctx> {
    /// Moves the body to a new function with no name, and gives that. Nothing is freed.
    pub(crate) fn move_body_out(self) -> Self {
        let new = self.unit().add_function(c"", self.value_type(), None);
        Prototype::of(self).restore(new);
        self.move_body_to(new);
        new
    }

    /// Moves the body to a declaration of the same type.
    pub(crate) fn move_body_to(self, new: Self) {
        if self.defines_personality() {
            new.set_personality(self.personality_function());
        }
        for block in self.blocks().collect::<Vec<_>>() {
            block.detach_block();
            new.adopt_block(block);
        }
        for index in 0..self.param_count() {
            self.param(index).replace_uses(new.param(index));
        }
        for instruction in new.blocks().flat_map(Val::instructions) {
            for (index, operand) in instruction.operands().enumerate() {
                if operand == self {
                    instruction.set_operand(index, new);
                }
            }
        }
    }

    /// Whether two functions of one type have the same code, apart from names and metadata.
    pub(crate) fn has_same_body(self, other: Self) -> bool {
        let values = |function: Self| -> Vec<Self> {
            let params = (0..function.param_count()).map(|at| function.param(at));
            let code = (function.blocks())
                .flat_map(|block| std::iter::once(block).chain(block.instructions()));
            params.chain(code).chain([function]).collect()
        };
        let (ours, theirs) = (values(self), values(other));
        let partners: Map<Self, Self> = ours.iter().copied().zip(theirs.clone()).collect();
        let corresponds =
            |(a, b): (Self, Self)| a == b || partners.get(&a) == Some(&b) || a.is_same_literal(b);
        let context = self.ty().context();
        let module = context.inkwell().create_module("");
        let ty = context.void_type().function(&[], false);
        let scratch = context.append_block(Unit::of(&module).add_function(c"", ty, None));
        let builder = Cursor::at_end(scratch).builder();
        let is_alike = |(&a, &b): (&Self, &Self)| {
            if a.class() != b.class() || !a.is_instruction() {
                return a.class() == b.class();
            }
            let (inputs, others) = (a.inputs(), b.inputs());
            inputs.len() == others.len()
                && inputs.into_iter().zip(others).all(corresponds)
                && a.is_same_operation(b, &builder, scratch)
        };
        ours.len() == theirs.len() && ours.iter().zip(&theirs).all(is_alike)
    }

    /// Whether both are private constants with one value, as two equal strings are.
    fn is_same_literal(self, other: Self) -> bool {
        let is_literal = |value: Self| {
            value.class() == Class::Variable
                && value.as_global().is_constant()
                && value.as_global().get_linkage() == Linkage::Private
        };
        is_literal(self) && is_literal(other) && self.operands().eq(other.operands())
    }

    /// An instruction's operands, and the blocks of a phi.
    fn inputs(self) -> Vec<Self> {
        let mut inputs: Vec<Self> = self.operands().collect();
        if self.is_phi() {
            inputs.extend((0..inputs.len()).map(|index| self.edge_source(index)));
        } else if self.class() == SWITCH {
            #[cfg(llvm_at_least = "22")]
            inputs.extend((1..inputs.len() - 1).map(|index| self.case_value(index)));
        }
        inputs
    }

    /// Whether two instructions differ in at most their operands and metadata.
    ///
    /// The C API shows some of an instruction only as text, and printing one in place would scan its module.
    /// So this prints copies, which `builder` puts in `scratch`, the only block of an empty module. While
    /// both are there, equal sets of attributes print as the same number.
    fn is_same_operation(self, other: Self, builder: &Builder<'ctx>, scratch: Self) -> bool {
        // The labels of a phi are not operands, so a copy would still name them.
        if self.is_phi() {
            return self.ty() == other.ty()
                && (!self.takes_fast_math() || self.fast_math() == other.fast_math());
        }
        let copies = [self, other].map(|original| {
            let copy = original.duplicate();
            for (index, operand) in original.operands().enumerate() {
                match operand.ty().shape() {
                    _ if operand.class() == Class::Block => copy.set_operand(index, scratch),
                    // Before LLVM 22, the cases of a switch are operands, and must stay integers.
                    Shape::Int(_) if operand.is_constant() && original.class() == SWITCH => {}
                    Shape::Metadata => {}
                    _ => copy.set_operand(index, operand.ty().poison()),
                }
            }
            // Printing would also walk all the metadata that the copy reaches.
            copy.retain_metadata(|_, _| false);
            copy.clear_location();
            Build(builder).insert(copy);
            copy
        });
        let [ours, theirs] = copies.map(|copy| {
            let text = copy.print_to_string().to_string();
            match copy.ty().shape() {
                Shape::Void => text,
                _ => text.split_once(" = ").unwrap_or_default().1.to_owned(),
            }
        });
        // SAFETY: the copies were made above, and nothing uses them.
        copies.into_iter().for_each(|copy| unsafe { copy.delete() });
        ours == theirs
    }

    bind! {
        pub(crate) fn function_convention(self) -> u32 = LLVMGetFunctionCallConv(self) where self.is_function();
        pub(crate) fn set_function_convention(self, convention: u32) = LLVMSetFunctionCallConv(self, convention) where self.is_function();
        fn defines_personality(self) -> bool = LLVMHasPersonalityFn(self) where self.is_function();
        fn personality_function(self) -> Self = LLVMGetPersonalityFn(self) where self.is_function();
        fn clear_personality(self) = LLVMSetPersonalityFn(self, None::<Self>) where self.is_function();
        fn clear_prefix(self) = LLVMSetPrefixData(self, None::<Self>) where self.is_function();
        fn clear_prologue(self) = LLVMSetPrologueData(self, None::<Self>) where self.is_function();
        fn clear_collector(self) = LLVMSetGC(self, std::ptr::null::<c_char>()) where self.is_function();
        fn adopt_block(self, block: Self) = LLVMAppendExistingBasicBlock(self, block) where self.is_function();
        fn detach_block(self) = LLVMRemoveBasicBlockFromParent(self) where self.is_block();
        fn clear_location(self) = LLVMInstructionSetDebugLoc(self, None::<Meta<'ctx>>) where self.is_instruction();
        fn edge_source(self, index: usize) -> Self = LLVMGetIncomingBlock(self, index) where self.is_phi();
        /// Of a switch, whose cases are no operands since LLVM 22. The default is successor 0.
        #[cfg(llvm_at_least = "22")]
        fn case_value(self, successor: usize) -> Self = LLVMGetSwitchCaseValue(self, successor) where self.ends_block();
    }
}
