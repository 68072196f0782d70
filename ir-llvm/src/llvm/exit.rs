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

/// LLVM's `__dso_handle`, once one of its destructors has been left out.
static LLVM_HANDLE: AtomicUsize = AtomicUsize::new(0);
static JOBS: AtomicUsize = AtomicUsize::new(0);
static IS_EXITING: AtomicBool = AtomicBool::new(false);

thread_local! {
    static IS_EXITING_THREAD: Cell<bool> = const { Cell::new(false) };
}

/// Runs a job that uses LLVM, unless another thread's `exit` is destroying it. Calls must not nest.
pub(crate) fn delay_exit<T>(job: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    if LLVM_HANDLE.load(SeqCst) != 0 || IS_EXITING_THREAD.get() {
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

/// The dynamic loader prefers a program's symbol to the C library's, so a shared LLVM calls this one.
/// It does not if this crate is in a library that was loaded with `dlopen`.
#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    not(target_feature = "crt-static")
))]
mod interpose {
    use std::ffi::{CStr, c_int, c_void};
    use std::sync::atomic::Ordering::SeqCst;
    use std::{mem, slice};

    use super::LLVM_HANDLE;

    type Register = unsafe extern "C" fn(*mut c_void, *mut c_void, *mut c_void) -> c_int;

    /// Passes on every registration but LLVM's. It is first called before `main`.
    #[unsafe(no_mangle)]
    unsafe extern "C" fn __cxa_atexit(
        function: *mut c_void,
        argument: *mut c_void,
        handle: *mut c_void,
    ) -> c_int {
        // SAFETY: `is_in_llvm` only compares `handle`. The C library defines the symbol, with this type.
        unsafe {
            let is_llvms = match LLVM_HANDLE.load(SeqCst) {
                0 => libc::dl_iterate_phdr(Some(is_in_llvm), handle) != 0,
                known => known == handle.addr(),
            };
            if is_llvms {
                LLVM_HANDLE.store(handle.addr(), SeqCst);
                return 0;
            }
            let next = libc::dlsym(libc::RTLD_NEXT, c"__cxa_atexit".as_ptr());
            match mem::transmute::<*mut c_void, Option<Register>>(next) {
                Some(register) => register(function, argument, handle),
                None => -1,
            }
        }
    }

    unsafe extern "C" fn is_in_llvm(
        library: *mut libc::dl_phdr_info,
        _: usize,
        address: *mut c_void,
    ) -> c_int {
        // SAFETY: the loader describes a loaded library.
        let (base, path, segments) = unsafe {
            let library = &*library;
            let segments = slice::from_raw_parts(library.dlpi_phdr, library.dlpi_phnum.into());
            (
                library.dlpi_addr,
                CStr::from_ptr(library.dlpi_name),
                segments,
            )
        };
        let name = path.to_bytes().rsplit(|&byte| byte == b'/').next();
        let offset = address.addr().wrapping_sub(base as usize);
        let holds_address = segments.iter().any(|segment| {
            segment.p_type == libc::PT_LOAD
                && offset.wrapping_sub(segment.p_vaddr as usize) < segment.p_memsz as usize
        });
        c_int::from(holds_address && name.is_some_and(|name| name.starts_with(b"libLLVM")))
    }
}
