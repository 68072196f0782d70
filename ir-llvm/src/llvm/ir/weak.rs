//! Tells whether a function still exists.

use inkwell::llvm_sys::core::LLVMGetOperand;
use inkwell::llvm_sys::debuginfo::{LLVMDisposeTemporaryMDNode, LLVMTemporaryMDNode};

use super::{Ctx, Meta, Val};
use crate::llvm::bind::{Lift, Lower, bind};

/// A node that holds a function. LLVM empties it when the function or its module is freed.
///
/// The node is a temporary one, because the context would keep any other for good.
pub(crate) struct WeakHandle<'ctx>(Ctx<'ctx>, Meta<'ctx>);

impl<'ctx> WeakHandle<'ctx> {
    pub(crate) fn new(function: Val<'ctx>) -> Self {
        let context = function.ty().context();
        // LLVM would look through a node that has only the one operand.
        let mut operands = [function.as_metadata().lower(), std::ptr::null_mut()];
        // SAFETY: the context and the function are live, and an operand may be null.
        let node =
            unsafe { LLVMTemporaryMDNode(context.lower(), operands.as_mut_ptr(), operands.len()) };
        Self(context, Lift::lift(node))
    }

    pub(crate) fn is_alive(&self) -> bool {
        self.held().is_some()
    }

    bind! {
        fn held(&self) -> Option<Val<'ctx>> = LLVMGetOperand(self.0.metadata_value(self.1), 0_u32);
    }
}

impl Drop for WeakHandle<'_> {
    fn drop(&mut self) {
        // SAFETY: only this handle has seen the node, and the context outlives it.
        unsafe { LLVMDisposeTemporaryMDNode(self.1.lower()) }
    }
}
