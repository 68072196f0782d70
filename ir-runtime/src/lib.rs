//! `quote!` for LLVM IR.

mod atomic;
mod blueprint;
mod boundary;
mod codegen;
mod emit;
mod error;
mod fragment;
mod jit;
mod llvm;
mod output;
mod safety;

pub use blueprint::Blueprint;
pub use error::{Error, ErrorKind};
pub use inkwell;
pub use jit::*;
pub use output::*;

/// Writes LLVM IR in Rust.
#[macro_export]
macro_rules! ir {
    ($($input:tt)*) => {
        $crate::__private::expand! { $crate $($input)* }
    };
}

/// What generated code calls. It is not part of the public API.
#[doc(hidden)]
pub mod __private {
    pub use crate::blueprint::{Bare, Shared};
    pub use crate::boundary::*;
    pub use crate::emit::*;
    pub use crate::fragment::*;
    pub use crate::safety::*;
    pub use ir_macros::expand;
}
