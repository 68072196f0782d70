//! All of `ir!` that touches LLVM: emitting, fragments, code generation, the JIT, files and pictures.
//!
//! It is an implementation detail with no stable API; depend on `ir-runtime` instead.

mod atomic;
pub mod boundary;
mod codegen;
pub mod emit;
mod error;
pub mod fragment;
mod jit;
mod llvm;
mod output;
mod safety;

pub use error::{Error, ErrorKind};
pub use inkwell;
pub use jit::*;
pub use output::*;
