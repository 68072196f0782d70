//! Values that cross between Rust and IR.

mod hosts;
mod panics;
mod signatures;
mod statics;
#[path = "../support/mod.rs"]
mod support;
mod values;

use ir_runtime::ir;
use support::jit::at_each_level;
