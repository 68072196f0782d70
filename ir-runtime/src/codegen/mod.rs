//! From a verified module to machine code, for any target. The JIT and the output files share it.

mod contents;
mod generate;
mod loops;
mod opt;
mod passes;
mod pipeline;
mod support;
mod target;

pub(crate) use contents::{Contents, effort};
pub(crate) use generate::{checked, generate, module_error};
pub(crate) use loops::align;
pub use opt::{Opt, Passes};
pub(crate) use pipeline::{Pipeline, optimise};
pub(crate) use support::check_support;
pub(crate) use target::{adopt_target, forget_cpu};
