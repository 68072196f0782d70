//! From a module to machine code, for any target. The JIT and the output files share it.
//!
//! The stages run in one direction:
//!
//! 1. [`verify()`] refuses invalid IR, and [`adopt_target`] gives the module its machine.
//! 2. [`lower()`] refuses what would crash LLVM, and rewrites what it handles badly.
//! 3. The [`Pipeline`] that lowering chose optimises the module.
//! 4. [`generate()`] makes an object file or assembly.

mod check;
mod contents;
mod generate;
mod loops;
mod lower;
mod metadata;
mod opt;
mod passes;
mod pipeline;
mod snapshot;
mod target;
mod verify;

pub(crate) use contents::{Contents, effort};
pub(crate) use generate::{generate, module_error};
pub(crate) use loops::align;
pub(crate) use lower::{Goal, lower};
pub(crate) use metadata::{forget_linker_options, forget_stack_alignment};
pub use opt::{Opt, Passes};
pub(crate) use pipeline::Pipeline;
pub(crate) use snapshot::Snapshot;
pub(crate) use target::{adopt_target, forget_cpu, triple_of};
pub(crate) use verify::verify;
