//! From a plan and the expansion's calls to inkwell's builder.
//!
//! `Items` makes what instructions refer to, on first use: types, constants, globals,
//! attributes and metadata. `Body` holds the names of the body being written, and
//! `BodyWriter` builds its instructions. [`Emitter`] is what generated code calls.

pub(crate) mod code;
mod emitter;
pub(crate) mod failure;
pub(crate) mod items;
mod lines;
mod recipe;
mod small_table;
pub(crate) mod splice;

pub(crate) use emitter::State;
pub use emitter::{Emitter, LazyPlan};
pub use ir_model::opcode::Opcode::*;
pub use recipe::Recipe;
pub(crate) use recipe::Setting;
pub use splice::{Argument, RustFunction, ScalarType};
