//! Reads a finished module, whatever built it.

use std::ffi::{CStr, c_char};
use std::{iter, slice};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::target::{LLVMABISizeOfType, LLVMOffsetOfElement};
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMOpcode, LLVMTailCallKind, LLVMValueKind};
use inkwell::targets::TargetData;
use inkwell::values::InstructionOpcode;
use ir_core::typing::Shape;

use super::bind::{Lower, bind};
use super::ir::{Ty, Unit, Val};

/// What a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Function,
    Variable,
    Alias,
    IFunc,
    Instruction(InstructionOpcode),
    Expression(InstructionOpcode),
    /// A constant array, struct or vector that has operands.
    Aggregate,
    /// `dso_local_equivalent`, `no_cfi` or `ptrauth` around a global.
    Wrapper,
    BlockAddress,
    Assembly,
    /// A parameter or a block.
    Local,
    Other,
}

impl<'ctx> Unit<'ctx> {
    /// The functions, variables, aliases and ifuncs.
    pub(crate) fn globals(self) -> Vec<Val<'ctx>> {
        iter::successors(self.first_function(), |&last| Self::function_after(last))
            .chain(iter::successors(self.first_variable(), |&last| {
                Self::variable_after(last)
            }))
            .chain(iter::successors(self.first_alias(), |&last| {
                Self::alias_after(last)
            }))
            .chain(iter::successors(self.first_ifunc(), |&last| {
                Self::ifunc_after(last)
            }))
            .collect()
    }

    pub(crate) fn has_assembly(self) -> bool {
        let mut len = 0;
        // SAFETY: the module is live.
        unsafe { LLVMGetModuleInlineAsm(self.lower(), &mut len) };
        len > 0
    }

    bind! {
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
    pub(crate) fn class(self) -> Class {
        use LLVMValueKind::*;
        match self.value_kind() {
            // The C API has no kind for `dso_local_equivalent` and `no_cfi`, and calls them instructions.
            LLVMInstructionValueKind if self.is_constant() => Class::Wrapper,
            LLVMConstantPtrAuthValueKind => Class::Wrapper,
            LLVMInstructionValueKind => Class::Instruction(self.instruction_opcode().into()),
            LLVMArgumentValueKind | LLVMBasicBlockValueKind => Class::Local,
            LLVMFunctionValueKind => Class::Function,
            LLVMGlobalVariableValueKind => Class::Variable,
            LLVMGlobalAliasValueKind => Class::Alias,
            LLVMGlobalIFuncValueKind => Class::IFunc,
            LLVMConstantExprValueKind => Class::Expression(self.expression_opcode().into()),
            LLVMConstantArrayValueKind
            | LLVMConstantStructValueKind
            | LLVMConstantVectorValueKind => Class::Aggregate,
            LLVMBlockAddressValueKind => Class::BlockAddress,
            LLVMInlineAsmValueKind => Class::Assembly,
            _ => Class::Other,
        }
    }

    /// The name, for a message or a comparison.
    pub(crate) fn name_text(self) -> String {
        String::from_utf8_lossy(&self.name()).into_owned()
    }

    pub(crate) fn is_used(self) -> bool {
        self.users().next().is_some()
    }

    /// The type that a global holds, an `alloca` reserves or a `getelementptr` steps through.
    pub(crate) fn stored_type(self) -> Option<Ty<'ctx>> {
        use InstructionOpcode::{Alloca, GetElementPtr};
        match self.class() {
            Class::Function | Class::Variable | Class::Alias | Class::IFunc => {
                Some(self.value_type())
            }
            Class::Instruction(Alloca) => Some(self.reserved_type()),
            Class::Instruction(GetElementPtr) | Class::Expression(GetElementPtr) => {
                Some(self.stepped_type())
            }
            _ => None,
        }
    }

    /// Of a function.
    pub(crate) fn blocks(self) -> impl Iterator<Item = Self> {
        iter::successors(self.entry_block(), |block| block.next_block())
    }

    /// Of a block.
    pub(crate) fn instructions(self) -> impl Iterator<Item = Self> {
        iter::successors(self.first_instruction(), |instruction| instruction.next())
    }

    /// Of a block: where it can branch to, in LLVM's order.
    pub(crate) fn targets(self) -> impl Iterator<Item = Self> {
        let of = |last: Self| (0..last.target_count()).map(move |index| last.target(index));
        self.terminator().into_iter().flat_map(of)
    }

    /// What a `call`, `invoke` or `callbr` calls.
    pub(crate) fn called(self) -> Option<Self> {
        use InstructionOpcode::{Call, CallBr, Invoke};
        matches!(self.class(), Class::Instruction(Call | Invoke | CallBr))
            .then(|| self.called_value())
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

    /// The string that a metadata node starts with, as each property of a loop does.
    pub(crate) fn metadata_label(self) -> Option<Vec<u8>> {
        let first = self.if_metadata_node()?.operands().next()?;
        let mut len = 0;
        // SAFETY: LLVM gives null for what is not a string, and otherwise `len` bytes that the context owns.
        unsafe {
            let start = LLVMGetMDString(first.lower(), &mut len);
            (!start.is_null()).then(|| slice::from_raw_parts(start.cast(), len as usize).to_vec())
        }
    }

    /// Of a function.
    pub(crate) fn has_collector(self) -> bool {
        !self.collector_name().is_null()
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
        fn value_kind(self) -> LLVMValueKind = LLVMGetValueKind(self);
        fn instruction_opcode(self) -> LLVMOpcode = LLVMGetInstructionOpcode(self);
        fn expression_opcode(self) -> LLVMOpcode = LLVMGetConstOpcode(self);
        fn reserved_type(self) -> Ty<'ctx> = LLVMGetAllocatedType(self);
        fn stepped_type(self) -> Ty<'ctx> = LLVMGetGEPSourceElementType(self);
        fn target_count(self) -> usize = LLVMGetNumSuccessors(self);
        fn target(self, index: usize) -> Self = LLVMGetSuccessor(self, index);
        fn called_value(self) -> Self = LLVMGetCalledValue(self);
        fn bundle_count(self) -> usize = LLVMGetNumOperandBundles(self);
        fn tail_kind(self) -> LLVMTailCallKind = LLVMGetTailCallKind(self);
        fn collector_name(self) -> *const c_char = LLVMGetGC(self);
        fn if_metadata_node(self) -> Option<Self> = LLVMIsAMDNode(self);
        fn access_ordering(self) -> LLVMAtomicOrdering = LLVMGetOrdering(self);
        fn section_name(self) -> *const c_char = LLVMGetSection(self);

        /// Of a call.
        pub(crate) fn call_site_convention(self) -> u32 = LLVMGetInstructionCallConv(self);
    }
}

impl Ty<'_> {
    /// A struct's fields, the element of an array or a vector, or a function's result and parameters.
    pub(crate) fn parts(self) -> Vec<Self> {
        match self.shape() {
            Shape::Array { element, .. } | Shape::Vector { element, .. } => vec![element],
            Shape::Struct { fields, .. } => (0..fields).map(|index| self.field(index)).collect(),
            Shape::Function { result, .. } => iter::once(result).chain(self.params()).collect(),
            _ => Vec::new(),
        }
    }

    /// How many scalars a value of this type holds, or some number above `limit`.
    pub(crate) fn scalars(self, limit: u64) -> u64 {
        let (mut total, mut pending) = (0_u64, vec![(self, 1_u64)]);
        while let Some((ty, copies)) = pending.pop().filter(|_| total <= limit) {
            match ty.shape() {
                Shape::Array {
                    len: Some(len),
                    element,
                }
                | Shape::Vector {
                    len: Some(len),
                    element,
                    ..
                } => {
                    pending.push((element, copies.saturating_mul(len.max(1))));
                }
                Shape::Struct { fields: 1.., .. } => {
                    pending.extend(ty.parts().into_iter().map(|field| (field, copies)))
                }
                _ => total = total.saturating_add(copies),
            }
        }
        total
    }

    /// The distance between two in an array, if the type has a fixed size. Asking LLVM for any
    /// other size is a fatal error.
    pub(crate) fn fixed_size(self, layout: &TargetData) -> Option<u64> {
        // A sized aggregate is scalable throughout or not at all, so its first part decides.
        let mut firsts = iter::successors(Some(self), |ty| ty.parts().first().copied());
        let is_scalable = firsts.any(|ty| {
            matches!(
                ty.shape(),
                Shape::Vector { scalable: true, .. } | Shape::Special
            )
        });
        (self.is_sized() && !is_scalable).then(|| self.size_in(layout))
    }

    /// Where the fields of a struct of fixed size start. Other types have none.
    pub(crate) fn field_offsets(self, layout: &TargetData) -> Vec<u64> {
        match (self.shape(), self.fixed_size(layout)) {
            (Shape::Struct { fields, .. }, Some(_)) => (0..fields)
                .map(|index| self.offset_in(layout, index))
                .collect(),
            _ => Vec::new(),
        }
    }

    bind! {
        fn size_in(self, layout: &TargetData) -> u64 = LLVMABISizeOfType(layout.as_mut_ptr(), self);
        fn offset_in(self, layout: &TargetData, field: usize) -> u64 = LLVMOffsetOfElement(layout.as_mut_ptr(), self, field);
    }
}
