//! Fits a module to its Rust side: adds adapters, and the table of addresses that Rust calls through.

mod adapter;
mod exports;
mod interface;
mod link;
pub(crate) mod rust;
pub(crate) mod table;
mod unwind;
mod variable;

pub(crate) use adapter::{function_behind, host_symbol, slots};
pub use exports::Exports;
pub(crate) use exports::{Export, Kind, is_exported, missing};
pub(crate) use interface::fit;
pub(crate) use unwind::let_panics_through;
pub(crate) use variable::is_read_only;
