//! Variables and structured control flow, in modules and in fragments.

mod fragments;
mod modules;
mod random;
#[path = "../support/mod.rs"]
mod support;
