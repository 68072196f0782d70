//! Compiles modules for the host and loads them into the process.
//!
//! A module goes through `lower`, `translate` and `loaded`, or from the `cache` straight to the last.

mod adapter;
mod cache;
mod code;
mod compiler;
mod dump;
mod exit_handlers;
mod exports;
mod function;
mod host;
mod instance;
mod load;
mod loaded;
mod lower;
mod names;
mod options;
mod perf;
mod process;
mod recipe;
mod shape;
mod split;
mod thread_local;
mod translate;

pub use code::Code;
pub use compiler::{Jit, JitBuilder};
pub use function::{Function, Scalar, Signature};
pub use loaded::Loaded;
pub(crate) use options::Symbols;

pub use crate::codegen::{Opt, Passes};
