//! Reads a finished module, whatever built it.

use std::ffi::{CStr, c_char};
use std::{iter, ptr, slice};

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMValueRef;
use inkwell::llvm_sys::{LLVMAtomicOrdering, LLVMTailCallKind};
use inkwell::values::InstructionOpcode;

use super::bind::{Lift, Lower, bind};
use super::ir::{Class, Ty, Unit, Val};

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

    /// The operands of a metadata node; none for any other value, or if one is `null`.
    pub(crate) fn node_operands(self) -> Option<Vec<Self>> {
        // `LLVMIsAMDNode` is also true of a wrapped value.
        self.if_node().filter(|_| self.if_wrapped().is_none())?;
        let mut raw: Vec<LLVMValueRef> = vec![ptr::null_mut(); self.node_len()];
        // SAFETY: the value is a node, and there is room for its operands.
        unsafe { LLVMGetMDNodeOperands(self.lower(), raw.as_mut_ptr()) };
        raw.into_iter().map(<Option<Self>>::lift).collect()
    }

    /// The text of a metadata string; none for any other value.
    pub(crate) fn metadata_text(self) -> Option<&'ctx [u8]> {
        let mut len = 0;
        // SAFETY: LLVM gives null, or `len` bytes that the context owns.
        unsafe {
            let start = LLVMGetMDString(self.lower(), &mut len);
            (!start.is_null()).then(|| slice::from_raw_parts(start.cast(), len as usize))
        }
    }

    /// The string that a metadata node starts with, as each property of a loop does.
    pub(crate) fn metadata_label(self) -> Option<&'ctx [u8]> {
        self.node_operands()?.first()?.metadata_text()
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
        fn reserved_type(self) -> Ty<'ctx> = LLVMGetAllocatedType(self);
        fn stepped_type(self) -> Ty<'ctx> = LLVMGetGEPSourceElementType(self);
        fn target_count(self) -> usize = LLVMGetNumSuccessors(self);
        fn target(self, index: usize) -> Self = LLVMGetSuccessor(self, index);
        fn called_value(self) -> Self = LLVMGetCalledValue(self);
        fn bundle_count(self) -> usize = LLVMGetNumOperandBundles(self);
        fn tail_kind(self) -> LLVMTailCallKind = LLVMGetTailCallKind(self);
        fn collector_name(self) -> *const c_char = LLVMGetGC(self);
        fn if_node(self) -> Option<Self> = LLVMIsAMDNode(self);
        fn if_wrapped(self) -> Option<Self> = LLVMIsAValueAsMetadata(self);
        fn node_len(self) -> usize = LLVMGetMDNodeNumOperands(self);
        fn access_ordering(self) -> LLVMAtomicOrdering = LLVMGetOrdering(self);
        fn section_name(self) -> *const c_char = LLVMGetSection(self);

        /// Of a call.
        pub(crate) fn call_site_convention(self) -> u32 = LLVMGetInstructionCallConv(self);
    }
}
