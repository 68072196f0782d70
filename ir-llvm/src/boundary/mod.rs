//! Fits a module to its Rust side.

mod adapter;
mod interface;
mod marshal;
mod unwind;
mod variable;

pub use interface::{Entry, Hosts, Interface};
pub(crate) use unwind::let_panics_through;

pub use crate::safety::OnFault;
