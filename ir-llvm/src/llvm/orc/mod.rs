//! ORC's LLJIT, used as a linker: it is handed object files, so no inkwell context changes owner.

mod imports;
mod library;
mod link;
#[cfg_attr(
    not(all(
        target_os = "linux",
        target_env = "gnu",
        target_endian = "little",
        target_pointer_width = "64",
        any(target_arch = "x86_64", target_arch = "aarch64"),
    )),
    path = "unpacked.rs"
)]
mod packed;
mod session;

use std::sync::{Mutex, MutexGuard, PoisonError};

pub(crate) use imports::Resolver;
use inkwell::targets::TargetMachine;
pub(crate) use library::{Library, LinkError};

/// A target machine that can move to another thread.
pub(crate) struct Machine(pub(crate) TargetMachine);

// SAFETY: a target machine refers to no context and no thread. It caches subtargets without a
// lock, so it is not `Sync`.
unsafe impl Send for Machine {}

/// Locks a mutex whose data a panic cannot leave half-changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
