//! The run-time half of the proof: what must be done to a module, and around a call, for it to hold.

mod lock;

pub use lock::{GlobalsLock, unlocked};

use inkwell::module::Module;

use crate::Error;

/// Makes a module fit for the JIT. The result is the host symbols that it now declares.
pub(crate) fn harden(module: &Module<'_>, proved: &[&str]) -> Result<Vec<(&'static str, usize)>, Error> {
    let _ = (module, proved);
    todo!()
}
