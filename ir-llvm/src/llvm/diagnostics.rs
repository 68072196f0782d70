//! Catches the errors that LLVM reports to a context. Without a handler it exits the process, and
//! with one it carries on and claims success.

use std::cell::RefCell;
use std::ffi::{CStr, c_void};

use inkwell::llvm_sys::LLVMDiagnosticSeverity;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMDiagnosticInfoRef;
use inkwell::module::Module;

type Errors = RefCell<Vec<String>>;

/// Runs `work`, and fails with the errors that LLVM reported to the module's context meanwhile.
pub(crate) fn capture<T>(module: &Module<'_>, work: impl FnOnce() -> T) -> Result<T, String> {
    let errors = Errors::default();
    let context = module.get_context().raw();
    // SAFETY: the context outlives `module`, and `restore` takes the handler off before `errors`
    // dies, also if `work` panics.
    let restore = unsafe {
        let handler = LLVMContextGetDiagnosticHandler(context);
        let data = LLVMContextGetDiagnosticContext(context);
        LLVMContextSetDiagnosticHandler(context, Some(record), (&raw const errors) as *mut c_void);
        OnDrop(move || LLVMContextSetDiagnosticHandler(context, handler, data))
    };
    let value = work();
    drop(restore);
    let errors = errors.into_inner();
    if errors.is_empty() {
        Ok(value)
    } else {
        Err(errors.join("\n"))
    }
}

extern "C" fn record(diagnostic: LLVMDiagnosticInfoRef, errors: *mut c_void) {
    // SAFETY: LLVM passes a live diagnostic and the pointer that `capture` gave it. The
    // description is ours to free.
    unsafe {
        if LLVMGetDiagInfoSeverity(diagnostic) == LLVMDiagnosticSeverity::LLVMDSError {
            let description = LLVMGetDiagInfoDescription(diagnostic);
            let text = CStr::from_ptr(description).to_string_lossy();
            let errors = &*errors.cast::<Errors>();
            errors.borrow_mut().push(text.trim_end().to_owned());
            LLVMDisposeMessage(description);
        }
    }
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}
