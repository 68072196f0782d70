//! Safe types over what inkwell lacks. No other module names `llvm_sys`.

mod bind;
pub(crate) mod diagnostics;
pub(crate) mod ir;
pub(crate) mod node;
pub(crate) mod orc;
pub(crate) mod target;
