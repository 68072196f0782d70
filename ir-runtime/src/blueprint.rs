//! The handle that `module()` returns.
