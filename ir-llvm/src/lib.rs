//! All of `ir!` that touches LLVM: emitting, fragments, code generation, the JIT, files and pictures.
//!
//! It is an implementation detail with no stable API; depend on `ir-runtime` instead.

#[cfg(feature = "aot")]
pub mod aot;
mod atomic;
mod boundary;
mod codegen;
pub mod emit;
mod error;
pub mod fragment;
pub mod jit;
mod llvm;
mod output;
mod safety;
mod sort;

pub use boundary::Exports;
pub use codegen::{Opt, Passes};
pub use error::{Error, ErrorKind};
pub use inkwell;
pub use ir_model::interface::Interface;
pub use output::{Format, Output};
