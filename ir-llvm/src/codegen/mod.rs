//! From a module to machine code, for any target. The JIT and the output files share it.
//!
//! The stages run in one direction:
//!
//! 1. [`verify()`] refuses invalid IR, and [`adopt_target`] gives the module its machine.
//! 2. [`prelink`] leaves a module that Rust will call with one export, its table. Files skip this.
//! 3. [`lower()`] refuses what would crash LLVM, and rewrites what it handles badly.
//! 4. The [`Pipeline`](pipeline::Pipeline) that lowering chose optimises the module.
//! 5. [`generate()`] makes an object file or assembly.
//!
//! [`compile()`] runs the last three for a [`Backend`], on as many threads as pays. Threads that can each
//! build the module need no copy of it, and call [`compile_part`].

mod backend;
mod check;
mod compile;
mod contents;
pub(crate) mod dump;
mod generate;
mod loops;
mod lower;
mod metadata;
mod opt;
mod passes;
mod pipeline;
pub(crate) mod prelink;
mod rewriter;
mod snapshot;
mod split;
mod target;
mod verify;
mod versioning;
mod worker;

pub(crate) use backend::Backend;
pub(crate) use compile::{Objects, compile, compile_part};
pub(crate) use contents::Contents;
pub(crate) use generate::{generate, module_error};
pub(crate) use lower::{Goal, lower};
pub(crate) use metadata::forget_linker_options;
pub use opt::{Opt, Passes};
pub(crate) use rewriter::{Rewriter, built};
pub(crate) use snapshot::Snapshot;
pub(crate) use split::{Part, cores};
pub(crate) use target::{adopt_target, forget_cpu, triple_of};
pub(crate) use verify::verify;
pub(crate) use worker::Worker;
