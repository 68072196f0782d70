//! Keeps LLVM usable while the process exits.
//!
//! `exit` destroys LLVM's static objects while other threads may be compiling, and before exit handlers
//! that may compile. Where we can, we stop those destructors from being registered; they only free
//! memory. Elsewhere, an exit waits for the work in progress and holds back new work.

use std::cell::Cell;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::thread;
use std::time::{Duration, Instant};

use crate::{Error, ErrorKind};

/// The longest that an exit waits for work, and work for an exit. The other side may never finish, as
/// when an exit handler joins a thread that wants to compile.
const PATIENCE: Duration = Duration::from_secs(5);
/// LLVM creates most statics on first use, and what was registered last runs first. So the wait is
/// registered again after each of this many jobs.
const REGISTRATIONS: usize = 16;

static JOBS: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_EXITING_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Runs a job that uses LLVM, unless another thread's `exit` is destroying it. Calls must not nest.
pub(crate) fn delay_exit<T>(job: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    if destructors_are_left_out() || IS_EXITING_THREAD.get() {
        return job();
    }
    let running = Running::start();
    if !IS_EXITING.load(SeqCst) {
        return job();
    }
    drop(running);
    thread::sleep(PATIENCE);
    Err(Error::new(ErrorKind::Compile, "the process is exiting"))
}

struct Running;

impl Running {
    fn start() -> Self {
        JOBS.fetch_add(1, SeqCst);
        schedule_wait();
        Self
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        schedule_wait();
        JOBS.fetch_sub(1, SeqCst);
    }
}

fn schedule_wait() {
    static COUNT: AtomicUsize = AtomicUsize::new(0);
    if COUNT.fetch_add(1, SeqCst) < 2 * REGISTRATIONS {
        // SAFETY: the function can be called at any time.
        unsafe { libc::atexit(wait_for_jobs) };
    }
}

extern "C" fn wait_for_jobs() {
    IS_EXITING_THREAD.set(true);
    if !IS_EXITING.swap(true, SeqCst) {
        let start = Instant::now();
        while JOBS.load(SeqCst) > 0 && start.elapsed() < PATIENCE {
            thread::sleep(Duration::from_millis(1));
        }
    }
}

/// Whether `build/exit.c` has kept LLVM's destructors from being registered. It cannot if this crate is
/// in a cdylib, or if another definition of `__cxa_atexit` has taken the place of ours.
fn destructors_are_left_out() -> bool {
    cfg_select! {
        interposes_exit => {
            unsafe extern "C" {
                safe static ir_llvm_dso_handle: AtomicUsize;
            }
            ir_llvm_dso_handle.load(SeqCst) != 0
        }
        _ => false,
    }
}
