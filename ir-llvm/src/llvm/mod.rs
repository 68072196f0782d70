//! Safe types over what inkwell lacks. No other module names `llvm_sys`.

mod bind;
pub(crate) mod diagnostics;
pub(crate) mod exit;
pub(crate) mod ir;
pub(crate) mod orc;
mod rewrite;
pub(crate) mod target;
pub(crate) mod upgrade;
mod walk;
