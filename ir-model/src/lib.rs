//! A module of LLVM IR as data, with the tables and type rules that the macro and the emitter share.
//!
//! It is an implementation detail with no stable API; depend on `ir-runtime` instead.

#![forbid(unsafe_code)]

#[macro_use]
pub mod keyword;

pub mod aot;
pub mod attribute;
pub mod convention;
pub mod feature;
pub mod interface;
pub mod intrinsic;
mod module;
pub mod opcode;
pub mod plan;
mod predicate;
mod span;
pub mod typing;

/// Hash tables with a cheap hasher. The standard one takes a sixth of the macro's time in a debug build, and is
/// more code to compile for each type of key.
pub mod hash {
    pub use rustc_hash::{FxBuildHasher as Hasher, FxHashMap as Map, FxHashSet as Set};
}

pub use module::*;
pub use span::Span;
