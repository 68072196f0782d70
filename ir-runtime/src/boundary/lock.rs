//! The lock that keeps calls from racing on an instance's mutable globals.
//!
//! A thread holds it only while it runs IR, and lets go of it for as long as the IR calls Rust. So
//! no thread waits for anything while it holds a lock, and re-entry cannot deadlock.

use std::cell::Cell;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// One instance's lock.
#[derive(Debug, Default)]
pub struct GlobalsLock(Mutex<()>);

/// A lock that this thread holds. It lives until the `hold` that took it returns.
struct Held {
    lock: &'static GlobalsLock,
    _guard: MutexGuard<'static, ()>,
}

thread_local! {
    // `ManuallyDrop` spares the key a destructor, so it also works while the thread is ending.
    static HELD: std::mem::ManuallyDrop<Cell<Option<Held>>> =
        const { std::mem::ManuallyDrop::new(Cell::new(None)) };
}

impl GlobalsLock {
    /// Runs IR with the lock held.
    pub fn hold<R>(&self, run: impl FnOnce() -> R) -> R {
        // SAFETY: the reference is kept only in `HELD`, and in a `Restore` of a call nested in `run`.
        // Both have given it up by the time that this function returns or unwinds.
        let lock = unsafe { &*std::ptr::from_ref(self) };
        let _restore = Restore(switch_to(Some(lock)));
        run()
    }
}

/// Runs a Rust function that IR has called, without the lock that the IR holds, if any.
pub fn unlocked<R>(run: impl FnOnce() -> R) -> R {
    let _restore = Restore(switch_to(None));
    run()
}

/// What a failed guard or a function that the CPU cannot run calls, with its message. Each checked module
/// has its own, which calls [`fault`], so that the panic's location is the user's `ir!`.
pub type OnFault = unsafe extern "C-unwind" fn(*const u8, usize) -> !;

/// The [`OnFault`] of a module that has none of its own.
///
/// # Safety
/// As for [`fault`].
pub unsafe extern "C-unwind" fn on_fault(message: *const u8, len: usize) -> ! {
    // SAFETY: as the caller says.
    unsafe { fault(message, len) }
}

/// Panics without the lock, since the panic hook is the user's code and may call into the instance.
///
/// # Safety
/// `message` points to `len` bytes.
#[track_caller]
pub unsafe fn fault(message: *const u8, len: usize) -> ! {
    // SAFETY: as the caller says.
    let message = unsafe { std::slice::from_raw_parts(message, len) };
    let _restore = Restore(switch_to(None));
    panic!("{}", String::from_utf8_lossy(message))
}

/// Goes back to the lock that the thread held before.
struct Restore(Option<&'static GlobalsLock>);

impl Drop for Restore {
    fn drop(&mut self) {
        switch_to(self.0);
    }
}

/// Lets go of the lock that this thread holds, which is the result, and then takes `lock`.
fn switch_to(lock: Option<&'static GlobalsLock>) -> Option<&'static GlobalsLock> {
    HELD.with(|held| {
        let before = held.take().map(|held| held.lock);
        // A panic breaks no invariant of the globals: any bytes are valid in them.
        held.set(lock.map(|lock| Held {
            lock,
            _guard: lock.0.lock().unwrap_or_else(PoisonError::into_inner),
        }));
        before
    })
}
