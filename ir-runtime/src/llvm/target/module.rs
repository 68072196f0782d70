//! Linking modules, and reading their control flow.

use std::mem::ManuallyDrop;

use inkwell::basic_block::BasicBlock;
use inkwell::llvm_sys::core::{LLVMGetNumSuccessors, LLVMGetSuccessor};
use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::llvm_sys::prelude::LLVMBasicBlockRef;
use inkwell::module::Module;
use inkwell::values::AsValueRef;

/// Merges `source` into `target`, and says whether that worked. The reason for a failure goes to
/// the context's diagnostic handler, which inkwell's `link_in_module` would leave dangling.
pub(crate) fn link<'ctx>(target: &Module<'ctx>, source: Module<'ctx>) -> bool {
    assert_eq!(target.get_context(), source.get_context());
    let source = ManuallyDrop::new(source);
    // SAFETY: Both modules are live and share a context. LLVM frees `source`, so we do not.
    unsafe { LLVMLinkModules2(target.as_mut_ptr(), source.as_mut_ptr()) == 0 }
}

/// The blocks that `block` can branch to, in LLVM's order: true before false, a `switch`'s default
/// before its cases, normal before unwind.
pub(crate) fn successors(block: BasicBlock<'_>) -> Vec<LLVMBasicBlockRef> {
    let Some(terminator) = block.get_terminator() else {
        return Vec::new();
    };
    let terminator = terminator.as_value_ref();
    // SAFETY: `terminator` is a live terminator, and each index is below its number of successors.
    unsafe {
        (0..LLVMGetNumSuccessors(terminator))
            .map(|index| LLVMGetSuccessor(terminator, index))
            .collect()
    }
}
