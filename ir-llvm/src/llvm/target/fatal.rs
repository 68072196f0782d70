//! Turns LLVM's fatal errors into [`Error`]s.
//!
//! LLVM ends the process when its fatal error handler returns, and its frames cannot be unwound.
//! So the job gets a thread of its own, which the handler puts to sleep for good.

use std::any::Any;
use std::cell::RefCell;
use std::ffi::{CStr, c_char};
use std::io::{self, Write};
use std::marker::PhantomData;
use std::mem::ManuallyDrop;
use std::sync::{Arc, Mutex, Once, OnceLock};
use std::{panic, thread};

use inkwell::context::Context;
use inkwell::support::error_handling::install_fatal_error_handler;

use crate::error::{Error, ErrorKind};
use crate::llvm::exit::delay_exit;
use crate::llvm::orc::lock;

/// Some of LLVM's passes recurse as deep as the IR nests. Untouched pages cost nothing.
const STACK_BYTES: usize = 64 << 20;

/// How a job ended.
enum Outcome {
    Returned(Box<dyn Any + Send>),
    Panicked(Box<dyn Any + Send>),
    Fatal(String),
}

/// Set when a job ends, and emptied by the thread that waits for that.
#[derive(Clone, Default)]
struct Report(Arc<OnceLock<Mutex<Option<Outcome>>>>);

impl Report {
    fn send(&self, outcome: Outcome) {
        _ = self.0.set(Mutex::new(Some(outcome)));
    }

    fn receive(self) -> Outcome {
        lock(self.0.wait()).take().expect("one thread waits")
    }
}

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
    Task::spawn(|_| job())?.join()?
}

/// Whether this thread runs a [`Task`], and so has a deep stack and survives a fatal error.
pub(crate) fn is_recoverable() -> bool {
    REPORT.try_with(|report| report.borrow().is_some()) == Ok(true)
}

/// A job that [`recover`] would run, but that the caller need not wait for at once.
pub(crate) struct Task<T>(Report, PhantomData<T>);

impl<T: Send + 'static> Task<T> {
    /// The job gets a new context, which its thread frees after it has handed the result over.
    pub(crate) fn spawn(job: impl FnOnce(&Context) -> T + Send + 'static) -> Result<Self, Error> {
        let report = spawn_boxed(Box::new(|context| Box::new(job(context))))?;
        Ok(Self(report, PhantomData))
    }

    /// The job's result, or its fatal error. Its panic carries on in this thread.
    pub(crate) fn join(self) -> Result<T, Error> {
        match self.0.receive() {
            Outcome::Returned(value) => Ok(*value.downcast().expect("the job returned a `T`")),
            Outcome::Panicked(payload) => panic::resume_unwind(payload),
            Outcome::Fatal(reason) => Err(Error::new(ErrorKind::Unsupported, reason)),
        }
    }
}

type BoxedJob = Box<dyn FnOnce(&Context) -> Box<dyn Any + Send> + Send>;

/// Not generic, so that the code to start a thread is compiled once.
fn spawn_boxed(job: BoxedJob) -> Result<Report, Error> {
    install_fatal_handler();
    let report = Report::default();
    let detached = Arc::new(OnceLock::new());
    let (own, may_end) = (report.clone(), detached.clone());
    let run = move || {
        REPORT.set(Some(own.clone()));
        let context = ManuallyDrop::new(Context::create());
        let result = panic::catch_unwind(panic::AssertUnwindSafe(|| job(&context)));
        REPORT.set(None);
        own.send(result.map_or_else(Outcome::Panicked, Outcome::Returned));
        // Nothing waits for this thread now, so the process may be exiting.
        _ = delay_exit(|| {
            drop(ManuallyDrop::into_inner(context));
            Ok(())
        });
        may_end.wait();
    };
    let thread = thread::Builder::new().name("ir-codegen".into());
    match thread.stack_size(STACK_BYTES).spawn(run) {
        Ok(handle) => {
            // Dropping the handle detaches the thread. If that were just ending, glibc could free its
            // stack twice (bug 19951).
            drop(handle);
            _ = detached.set(());
            Ok(report)
        }
        Err(why) => {
            let message = format!("cannot start a thread: {why}");
            Err(Error::new(ErrorKind::Compile, message))
        }
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a NUL-terminated string that outlives the call.
    let reason = unsafe { CStr::from_ptr(reason) }.to_string_lossy();
    if let Ok(Some(report)) = REPORT.try_with(RefCell::take) {
        report.send(Outcome::Fatal(reason.trim_end().to_owned()));
        loop {
            thread::park();
        }
    }
    let _ = match CULPRIT.with(|culprit| culprit.take()) {
        Some(module) => writeln!(io::stderr(), "LLVM ERROR in module `{module}`: {reason}"),
        None => writeln!(io::stderr(), "LLVM ERROR: {reason}"),
    };
}
