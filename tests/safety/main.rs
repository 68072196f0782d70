//! Safe wrappers and `#[checked]`, end to end.

#[path = "../support/mod.rs"]
mod support;

mod agreement;
mod arithmetic;
mod corpus;
mod generate;
mod globals;
mod hardening;
mod lengths;
mod memory;
mod optimised;
mod results;
mod text;

use std::panic::{AssertUnwindSafe, catch_unwind};

use support::jit::at_each_level;

/// The result of a call, or the message of its panic.
fn outcome<R>(call: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| *panic.downcast().unwrap())
}

/// The result of a call, or what the guard that stopped it says went wrong.
fn guarded<R>(call: impl FnOnce() -> R) -> Result<R, String> {
    outcome(call).map_err(|message| message.split(" in `").next().unwrap().to_owned())
}

fn fault<R>(problem: &str) -> Result<R, String> {
    Err(problem.to_owned())
}
