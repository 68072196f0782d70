//! The functions that modules ask to have called when they are dropped, or when the process exits.
//!
//! They are not left to `__cxa_atexit`. The C library would search those of all modules at each drop,
//! and would not stop one thread from freeing a module while an exiting one runs its handler.

use std::collections::BTreeMap;
use std::ffi::c_void;
use std::ptr;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, Weak};

use super::Dso;
use super::process;
use crate::llvm::orc::lock;

pub(super) type Destructor = unsafe extern "C-unwind" fn(*mut c_void);

/// One module's handlers.
#[derive(Default)]
pub(super) struct ExitHandlers {
    /// Keys in `PENDING`, oldest first.
    serials: Mutex<Vec<u64>>,
    uses_libc: AtomicBool,
}

struct Handler {
    function: Destructor,
    argument: usize,
    owner: Weak<Dso>,
}

/// The handlers of all modules that have not run, in the order of their registration.
struct Pending {
    handlers: BTreeMap<u64, Handler>,
    next_serial: u64,
    /// Whether the C library is going to call `run_all`.
    is_scheduled: bool,
}

static PENDING: Mutex<Pending> = Mutex::new(Pending {
    handlers: BTreeMap::new(),
    next_serial: 0,
    is_scheduled: false,
});

/// Stands for `__cxa_atexit`.
pub(super) extern "C" fn register(function: Destructor, argument: *mut c_void, dso: &Dso) -> i32 {
    let mut pending = lock(&PENDING);
    // SAFETY: `run_all` can be called at any time.
    if !pending.is_scheduled && unsafe { libc::atexit(run_all) } != 0 {
        return -1;
    }
    pending.is_scheduled = true;
    let serial = pending.next_serial;
    pending.next_serial += 1;
    let handler = Handler {
        function,
        argument: argument.expose_provenance(),
        owner: dso.this.clone(),
    };
    pending.handlers.insert(serial, handler);
    lock(&dso.exit_handlers.serials).push(serial);
    0
}

/// Notes that the C library itself may keep functions under the module's handle.
pub(super) fn share_with_libc(dso: &Dso) {
    let uses_libc = &dso.exit_handlers.uses_libc;
    uses_libc.store(true, Ordering::Relaxed);
}

/// Runs a module's handlers, newest first, and makes the C library forget those that it has.
///
/// # Safety
/// The handlers must be sound to call.
pub(super) unsafe fn finish(dso: &Dso) {
    let own = &dso.exit_handlers;
    let next = || lock(&own.serials).pop();
    while let Some(serial) = next() {
        let handler = lock(&PENDING).handlers.remove(&serial);
        if let Some(handler) = handler {
            handler.run();
        }
    }
    if own.uses_libc.load(Ordering::Relaxed) {
        // SAFETY: as the caller says.
        unsafe { process::finalize(ptr::from_ref(dso).cast_mut().cast()) }
    }
}

extern "C" fn run_all() {
    let next = || {
        let mut pending = lock(&PENDING);
        let newest = pending.handlers.pop_last();
        pending.is_scheduled = newest.is_some();
        newest
    };
    while let Some((_, handler)) = next() {
        handler.run();
    }
}

impl Handler {
    fn run(self) {
        if let Some(_mapped) = Dso::keep_mapped(&self.owner) {
            // SAFETY: the code that registered it was vouched for, and is still mapped.
            unsafe { (self.function)(ptr::with_exposed_provenance_mut(self.argument)) }
        }
    }
}
