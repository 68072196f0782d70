//! Safe wrappers and `#[checked]`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod arithmetic;
mod corpus;
mod csmith;
mod effects;
mod everyday;
mod generate;
mod globals;
mod hardening;
mod lengths;
mod library;
mod memory;
mod optimised;
mod plain_data;
mod poison;
mod results;
mod simd;
mod text;
mod versioning;

use ir_runtime::ir;
use support::jit::at_each_level;
use support::panics::{fault, guarded, outcome};
