//! Safe types over what inkwell lacks. No other module names `llvm_sys`.

pub(crate) mod ir;
pub(crate) mod orc;
pub(crate) mod target;
