//! Links one module into another.

use std::mem::ManuallyDrop;

use inkwell::llvm_sys::linker::LLVMLinkModules2;
use inkwell::module::Module;

/// Merges `source` into `target`, and says whether that worked. The reason for a failure goes to
/// the context's diagnostic handler, which inkwell's `link_in_module` would leave dangling.
pub(crate) fn link<'ctx>(target: &Module<'ctx>, source: Module<'ctx>) -> bool {
    assert_eq!(target.get_context(), source.get_context());
    let source = ManuallyDrop::new(source);
    // SAFETY: Both modules are live and share a context. LLVM frees `source`, so we do not.
    unsafe { LLVMLinkModules2(target.as_mut_ptr(), source.as_mut_ptr()) == 0 }
}
