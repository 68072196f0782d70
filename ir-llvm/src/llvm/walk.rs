//! Reads a finished module, whatever built it.

use std::ffi::{CStr, c_char};
use std::{iter, ptr};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMTailCallKind};
use inkwell::module::Linkage;
use inkwell::values::InstructionOpcode;
use ir_model::typing::{Constness, Shape};

use super::bind::{Lift, Lower, bind, bytes};
use super::ir::{Class, Slot, Ty, Unit, Val};

/// One of LLVM's linked lists.
fn list<T: Copy>(first: Option<T>, next: fn(T) -> Option<T>) -> impl Iterator<Item = T> {
    iter::successors(first, move |&last| next(last))
}

impl<'ctx> Unit<'ctx> {
    pub(crate) fn functions(self) -> impl Iterator<Item = Val<'ctx>> {
        list(self.first_function(), Self::function_after)
    }

    /// The functions, variables, aliases and ifuncs.
    pub(crate) fn globals(self) -> Vec<Val<'ctx>> {
        self.functions()
            .chain(list(self.first_variable(), Self::variable_after))
            .chain(list(self.first_alias(), Self::alias_after))
            .chain(list(self.first_ifunc(), Self::ifunc_after))
            .collect()
    }

    /// The instructions of every function.
    pub(crate) fn instructions(self) -> impl Iterator<Item = Val<'ctx>> {
        let blocks = self.functions().flat_map(Val::blocks);
        blocks.flat_map(Val::instructions)
    }

    /// The nodes of named metadata, such as `llvm.module.flags`.
    pub(crate) fn named_metadata(self, name: &CStr) -> Vec<Val<'ctx>> {
        let mut raw: Vec<LLVMValueRef> = vec![ptr::null_mut(); self.named_len(name)];
        // SAFETY: the module is live, and there is room for as many as LLVM has just counted.
        unsafe { LLVMGetNamedMetadataOperands(self.lower(), name.as_ptr(), raw.as_mut_ptr()) };
        raw.into_iter().map(Lift::lift).collect()
    }

    /// Whether there is assembly outside the functions.
    pub(crate) fn has_assembly(self) -> bool {
        let mut len = 0;
        // SAFETY: the module is live.
        unsafe { LLVMGetModuleInlineAsm(self.lower(), &mut len) };
        len > 0
    }

    /// The text of the module's own assembly, if any, and of each inline assembly that it calls.
    #[cfg(feature = "aot")]
    pub(crate) fn assembly_texts(self) -> impl Iterator<Item = String> {
        let copy = |get: &dyn Fn(&mut usize) -> *const c_char| {
            let mut len = 0;
            let start = get(&mut len);
            // SAFETY: LLVM gave the bytes of a `std::string`, which are copied at once.
            String::from_utf8_lossy(unsafe { std::slice::from_raw_parts(start.cast(), len) })
                .into_owned()
        };
        // SAFETY: the module is live.
        let own = (self.has_assembly())
            .then(|| copy(&|len| unsafe { LLVMGetModuleInlineAsm(self.lower(), len) }));
        let inline = (self.instructions().filter_map(Val::called))
            .filter(|callee| callee.class() == Class::Assembly)
            // SAFETY: the value is live, and is inline assembly.
            .map(move |asm| copy(&|len| unsafe { LLVMGetInlineAsmAsmString(asm.lower(), len) }));
        own.into_iter().chain(inline)
    }

    bind! {
        pub(crate) fn named_len(self, name: &CStr) -> usize = LLVMGetNamedMetadataNumOperands(self, name);
        fn first_function(self) -> Option<Val<'ctx>> = LLVMGetFirstFunction(self);
        fn first_variable(self) -> Option<Val<'ctx>> = LLVMGetFirstGlobal(self);
        fn first_alias(self) -> Option<Val<'ctx>> = LLVMGetFirstGlobalAlias(self);
        fn first_ifunc(self) -> Option<Val<'ctx>> = LLVMGetFirstGlobalIFunc(self);
        fn function_after(last: Val<'ctx>) -> Option<Val<'ctx>> = LLVMGetNextFunction(last);
        fn variable_after(last: Val<'ctx>) -> Option<Val<'ctx>> = LLVMGetNextGlobal(last);
        fn alias_after(last: Val<'ctx>) -> Option<Val<'ctx>> = LLVMGetNextGlobalAlias(last);
        fn ifunc_after(last: Val<'ctx>) -> Option<Val<'ctx>> = LLVMGetNextGlobalIFunc(last);
    }
}

impl<'ctx> Val<'ctx> {
    pub(crate) fn is_used(self) -> bool {
        self.users().next().is_some()
    }

    /// The type that a global holds, an `alloca` reserves or a `getelementptr` steps through.
    pub(crate) fn stored_type(self) -> Option<Ty<'ctx>> {
        use InstructionOpcode::{Alloca, GetElementPtr};
        match self.class() {
            _ if self.is_global() => Some(self.value_type()),
            Class::Instruction(Alloca) => Some(self.reserved_type()),
            Class::Instruction(GetElementPtr) | Class::Expression(GetElementPtr) => {
                Some(self.stepped_type())
            }
            _ => None,
        }
    }

    /// Of a block: where it can branch to, in LLVM's order.
    pub(crate) fn targets(self) -> impl Iterator<Item = Self> {
        let of = |last: Self| (0..last.target_count()).map(move |index| last.target(index));
        self.terminator().into_iter().flat_map(of)
    }

    /// Each value of a phi, with the block that it comes from.
    pub(crate) fn incoming(self) -> impl Iterator<Item = (Self, Self)> {
        (self.operands().enumerate()).map(move |(index, value)| (value, self.incoming_block(index)))
    }

    /// What a `call`, `invoke` or `callbr` calls.
    pub(crate) fn called(self) -> Option<Self> {
        self.is_call().then(|| self.called_value())
    }

    /// Whether it calls anything but an intrinsic.
    pub(crate) fn is_ordinary_call(self) -> bool {
        self.called().is_some_and(|callee| {
            (callee.as_function()).is_none_or(|function| function.get_intrinsic_id() == 0)
        })
    }

    /// The instructions that call this function directly.
    pub(crate) fn callers(self) -> impl Iterator<Item = Self> {
        (self.users()).filter(move |user| user.called() == Some(self) && user.block().is_some())
    }

    /// Of a call.
    pub(crate) fn arguments(self) -> impl ExactSizeIterator<Item = Self> {
        (0..self.argument_count()).map(move |index| self.operand(index).expect("it is an operand"))
    }

    /// Of a call: what an argument points to if it is `byval`, and the alignment if one is stated.
    pub(crate) fn byval(self, index: usize) -> Option<(Ty<'ctx>, Option<u32>)> {
        let callee = self.called().filter(|callee| callee.is_function());
        let attribute = |name| {
            let on = |holder: Self| holder.named_attribute(Slot::Param(index), name);
            on(self).or_else(|| on(callee?))
        };
        let alignment = attribute("align").and_then(|align| align.int_value().try_into().ok());
        Some((attribute("byval")?.type_value(), alignment))
    }

    /// Of an instruction that is in a function.
    pub(crate) fn enclosing_function(self) -> Self {
        (self.block().and_then(Val::function)).expect("the instruction is in a function")
    }

    /// The value of an integer constant, or `u64::MAX` if it is greater.
    pub(crate) fn integer(self) -> Option<u64> {
        match (self.ty().shape(), self.constness()) {
            (Shape::Int(_), Constness::Int(value)) => Some(value),
            _ => None,
        }
    }

    /// Of a load or a store.
    pub(crate) fn is_atomic_access(self) -> bool {
        self.access_ordering() != LLVMAtomicOrdering::LLVMAtomicOrderingNotAtomic
    }

    /// Of a call: whether it is `musttail` or has operand bundles.
    pub(crate) fn is_constrained_call(self) -> bool {
        let may_be_tail = self.class() == Class::Instruction(InstructionOpcode::Call);
        self.bundle_count() > 0
            || may_be_tail && self.tail_kind() == LLVMTailCallKind::LLVMTailCallKindMustTail
    }

    /// The operands of a metadata node; none for any other value, or if one is `null`.
    pub(crate) fn node_operands(self) -> Option<Vec<Self>> {
        self.is_node()
            .then(|| self.node_fields().into_iter().collect())?
    }

    /// The operands of a metadata node, with none for `null`. Any other value has no fields.
    pub(crate) fn node_fields(self) -> Vec<Option<Self>> {
        if !self.is_node() {
            return Vec::new();
        }
        let mut raw: Vec<LLVMValueRef> = vec![ptr::null_mut(); self.node_len()];
        // SAFETY: the value is a node, and there is room for its operands.
        unsafe { LLVMGetMDNodeOperands(self.lower(), raw.as_mut_ptr()) };
        raw.into_iter().map(Lift::lift).collect()
    }

    pub(crate) fn is_node(self) -> bool {
        // `LLVMIsAMDNode` is also true of a wrapped value.
        self.if_node().is_some() && self.if_wrapped().is_none()
    }

    /// The text of a metadata string; none for any other value.
    pub(crate) fn metadata_text(self) -> Option<&'ctx [u8]> {
        // SAFETY: LLVM gives no bytes, or those of a string that the context owns.
        let text = || unsafe { bytes(|len| LLVMGetMDString(self.lower(), len)) };
        self.if_string().map(|_| text())
    }

    /// The string that a metadata node starts with, as each property of a loop does.
    pub(crate) fn metadata_label(self) -> Option<&'ctx [u8]> {
        self.node_operands()?.first()?.metadata_text()
    }

    /// Of a function.
    pub(crate) fn has_collector(self) -> bool {
        !self.collector_name().is_null()
    }

    /// Of a global: whether it is `private` or `internal`.
    pub(crate) fn has_local_linkage(self) -> bool {
        let linkage = self.as_global().get_linkage();
        matches!(linkage, Linkage::Private | Linkage::Internal)
    }

    pub(crate) fn is_thread_local(self) -> bool {
        self.class() == Class::Variable && self.as_global().is_thread_local()
    }

    /// Of a global.
    pub(crate) fn section(self) -> Option<String> {
        let start = self.section_name();
        // SAFETY: a section is null or a C string that the context owns.
        let section = (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) })?;
        (!section.is_empty()).then(|| section.to_string_lossy().into_owned())
    }

    bind! {
        fn reserved_type(self) -> Ty<'ctx> = LLVMGetAllocatedType(self) where self.is_instruction();
        fn stepped_type(self) -> Ty<'ctx> = LLVMGetGEPSourceElementType(self);
        fn target_count(self) -> usize = LLVMGetNumSuccessors(self) where self.ends_block();
        fn target(self, index: usize) -> Self = LLVMGetSuccessor(self, index) where index < self.target_count();
        pub(super) fn argument_count(self) -> usize = LLVMGetNumArgOperands(self) where self.is_call();
        fn incoming_block(self, index: usize) -> Self = LLVMGetIncomingBlock(self, index) where self.is_phi();
        fn called_value(self) -> Self = LLVMGetCalledValue(self) where self.is_call();
        fn bundle_count(self) -> usize = LLVMGetNumOperandBundles(self) where self.is_call();
        fn tail_kind(self) -> LLVMTailCallKind = LLVMGetTailCallKind(self) where self.is_call();
        fn collector_name(self) -> *const c_char = LLVMGetGC(self) where self.is_function();
        fn if_node(self) -> Option<Self> = LLVMIsAMDNode(self);
        fn if_string(self) -> Option<Self> = LLVMIsAMDString(self);
        fn if_wrapped(self) -> Option<Self> = LLVMIsAValueAsMetadata(self);
        fn node_len(self) -> usize = LLVMGetMDNodeNumOperands(self) where self.is_node();
        fn access_ordering(self) -> LLVMAtomicOrdering = LLVMGetOrdering(self) where self.is_instruction();
        fn section_name(self) -> *const c_char = LLVMGetSection(self) where self.is_global();


        pub(crate) fn is_undef_or_poison(self) -> bool = LLVMIsUndef(self);
        /// Of a load or a store.
        pub(crate) fn is_volatile_access(self) -> bool = LLVMGetVolatile(self) where self.is_instruction();
        /// Of a load, a store or an `alloca`.
        pub(crate) fn access_alignment(self) -> u32 = LLVMGetAlignment(self) where self.is_instruction() || self.is_global();
        pub(crate) fn call_site_convention(self) -> u32 = LLVMGetInstructionCallConv(self) where self.is_call();
    }
}
