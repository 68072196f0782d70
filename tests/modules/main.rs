//! Every form that a module can take.

#![deny(warnings)]

mod forms;
mod hygiene;
mod in_macros;
mod large;
mod names;
mod parameters;
#[path = "../support/threads.rs"]
#[expect(dead_code, reason = "other test binaries use the rest")]
mod threads;
mod tokens;

use ir_runtime::Blueprint;
use ir_runtime::inkwell::context::Context;

/// The module's text, less the lines that hold its name.
fn printed<C>(blueprint: &Blueprint<C>) -> String {
    let text = blueprint.build(&Context::create()).unwrap().to_string();
    text.lines().skip(2).collect::<Vec<_>>().join("\n")
}
