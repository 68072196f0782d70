//! Turns LLVM's fatal errors into [`Error`]s.
//!
//! LLVM ends the process when its fatal error handler returns, and its frames cannot be unwound.
//! So the job gets a thread of its own, which the handler puts to sleep for good.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::io::{self, Write};
use std::mem::ManuallyDrop;
use std::sync::{Arc, Once, OnceLock};
use std::{panic, thread};

use inkwell::support::error_handling::install_fatal_error_handler;

use crate::error::{Error, ErrorKind};

/// Some of LLVM's passes recurse as deep as the IR nests. Untouched pages cost nothing.
const STACK_BYTES: usize = 64 << 20;

/// Set when a job ends: to its fatal error, if it had one.
type Report = Arc<OnceLock<Option<String>>>;

thread_local! {
    /// That of the job that this thread runs.
    static REPORT: RefCell<Option<Report>> = const { RefCell::new(None) };
    /// The module that this thread is compiling, where a fatal error cannot be returned.
    /// It has no destructor, so that those of other thread-locals can compile.
    static CULPRIT: ManuallyDrop<RefCell<Option<String>>> =
        const { ManuallyDrop::new(RefCell::new(None)) };
}

fn install_fatal_handler() {
    static INSTALL: Once = Once::new();
    // SAFETY: The handler neither unwinds nor calls into LLVM.
    INSTALL.call_once(|| unsafe { install_fatal_error_handler(on_fatal_error) });
}

/// Runs `job` on this thread. A fatal error inside LLVM names `module` before the process ends.
pub(crate) fn blame<T>(module: &str, job: impl FnOnce() -> T) -> T {
    install_fatal_handler();
    let outer = CULPRIT.with(|culprit| culprit.replace(Some(module.to_owned())));
    let result = job();
    CULPRIT.with(|culprit| culprit.replace(outer));
    result
}

/// Runs `job`, and returns a fatal error inside LLVM instead of ending the process.
///
/// Such an error leaks the job's thread and all that it owns.
pub(crate) fn recover<T: Send + 'static>(
    job: impl FnOnce() -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let result = recover_boxed(Box::new(|| Ok(Box::new(job()?))))?;
    Ok(*result.downcast().expect("the job returned a `T`"))
}

type BoxedResult = Result<Box<dyn Any + Send>, Error>;

/// Not generic, so that the code to start a thread is compiled once.
fn recover_boxed(job: Box<dyn FnOnce() -> BoxedResult + Send>) -> BoxedResult {
    install_fatal_handler();
    let report = Report::default();
    let workers_report = Arc::clone(&report);
    let worker = thread::Builder::new()
        .name("ir-codegen".into())
        .stack_size(STACK_BYTES)
        .spawn(move || {
            REPORT.set(Some(Arc::clone(&workers_report)));
            let result = panic::catch_unwind(panic::AssertUnwindSafe(job));
            REPORT.set(None);
            _ = workers_report.set(None);
            result
        })
        .map_err(|error| {
            Error::new(
                ErrorKind::Compile,
                format!("cannot start a thread: {error}"),
            )
        })?;
    match report.wait().clone() {
        Some(reason) => Err(Error::new(ErrorKind::Unsupported, reason)),
        None => worker
            .join()
            .flatten()
            .unwrap_or_else(|payload| panic::resume_unwind(payload)),
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a NUL-terminated string that outlives the call.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    if let Ok(Some(report)) = REPORT.try_with(RefCell::take) {
        _ = report.set(Some(reason.trim_end().to_owned()));
        loop {
            thread::park();
        }
    }
    let _ = match CULPRIT.with(|culprit| culprit.take()) {
        Some(module) => writeln!(io::stderr(), "LLVM ERROR in module `{module}`: {reason}"),
        None => writeln!(io::stderr(), "LLVM ERROR: {reason}"),
    };
}
