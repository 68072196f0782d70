//! Tells whether a function still exists.

use inkwell::llvm_sys::core::LLVMGetOperand;

use super::{Ctx, Meta, Val};
use crate::llvm::bind::bind;

/// A node that holds a function. It belongs to the context, and LLVM empties it when the function
/// or its module is freed.
#[derive(Clone, Copy)]
pub(crate) struct WeakHandle<'ctx>(Ctx<'ctx>, Meta<'ctx>);

impl<'ctx> WeakHandle<'ctx> {
    pub(crate) fn new(function: Val<'ctx>) -> Self {
        let context = function.ty().context();
        // LLVM would look through a node that has only the one operand.
        Self(context, context.node(&[Some(function.as_metadata()), None]))
    }

    pub(crate) fn is_alive(self) -> bool {
        self.held().is_some()
    }

    bind! {
        fn held(self) -> Option<Val<'ctx>> = LLVMGetOperand(self.0.metadata_value(self.1), 0_u32);
    }
}
