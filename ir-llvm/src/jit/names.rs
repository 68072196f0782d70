//! The symbols through which lowered code and the runtime find each other.

use std::ffi::CStr;

/// Goes before the name of a declaration that a host symbol stands behind.
pub(super) const HOST_PREFIX: &str = "ir.jit.host.";

/// Identifies one loaded module, as `__dso_handle` does a shared library.
pub(super) const HANDLE: &CStr = c"ir.jit.handle";

/// Goes before the name of an imported thread-local, to name the handle of the module that defines it.
pub(super) const OWNER_PREFIX: &str = "ir.jit.owner.";

/// `i32 (ptr function, ptr argument, ptr handle)`: calls the function when the module is unloaded.
pub(super) const AT_EXIT: &CStr = c"ir.jit.at_exit";

/// The same, for when the calling thread ends.
pub(super) const AT_THREAD_EXIT: &CStr = c"ir.jit.at_thread_exit";

/// `i32 (ptr function, ptr handle)`: calls the function at `quick_exit`, unless the module has gone.
pub(super) const AT_QUICK_EXIT: &CStr = c"ir.jit.at_quick_exit";

/// `i32 (ptr prepare, ptr parent, ptr child, ptr handle)`: the same, for `fork`.
pub(super) const AT_FORK: &CStr = c"ir.jit.at_fork";

/// `ptr (ptr handle, ptr initial, i64 size, i64 align)`: this thread's copy of a variable.
pub(super) const THREAD_LOCAL: &CStr = c"ir.jit.thread_local";
