//! Calls that may panic.

use std::panic::{AssertUnwindSafe, catch_unwind};

/// The result of a call, or the message of its panic.
pub fn outcome<R>(call: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| *panic.downcast().unwrap())
}

/// The result of a call, or what the guard that stopped it says went wrong.
pub fn guarded<R>(call: impl FnOnce() -> R) -> Result<R, String> {
    outcome(call).map_err(|message| message.split(" in `").next().unwrap().to_owned())
}

/// What [`guarded`] gives for this problem.
pub fn fault<R>(problem: &str) -> Result<R, String> {
    Err(problem.to_owned())
}
