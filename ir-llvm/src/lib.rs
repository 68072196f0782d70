//! All of `ir!` that touches LLVM: emitting, fragments, code generation, the JIT, files and pictures.
//!
//! It is an implementation detail with no stable API; depend on `ir-runtime` instead.

mod atomic;
mod boundary;
mod codegen;
pub mod emit;
mod error;
pub mod fragment;
pub mod jit;
mod llvm;
mod object;
mod output;
mod safety;

pub use boundary::Exports;
pub use codegen::{Opt, Passes};
pub use error::{Error, ErrorKind};
pub use inkwell;
pub use ir_model::interface::Interface;
pub use object::compile_object;
pub use output::{Format, Output};
