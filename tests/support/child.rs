//! Tests that need a process of their own.

use std::ffi::OsStr;
use std::process::Command;
use std::{env, thread};

/// Set in a process that [`rerun`] started, to what it was told.
pub fn child_task() -> Option<String> {
    env::var("IR_TEST_TASK").ok()
}

/// Runs the calling test again, alone in a new process. `wrapper` is a command to run it under.
pub fn rerun(wrapper: &[&str], task: &str) -> Command {
    let (runner, program) = (runner(), env::current_exe().unwrap());
    let words = wrapper.iter().copied().chain(runner.split_whitespace());
    let mut words = words.map(OsStr::new).chain([program.as_os_str()]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).arg(thread::current().name().unwrap());
    command.args(["--exact", "--include-ignored", "--nocapture", "--quiet"]);
    command.env("IR_TEST_TASK", task);
    command
}

/// The emulator that cargo was told to run the tests in, or nothing.
pub fn runner() -> String {
    target_setting("RUNNER").unwrap_or_default()
}

/// The C compiler for the tests' target.
pub fn c_compiler() -> String {
    target_setting("LINKER").unwrap_or("cc".into())
}

/// Cargo's `CARGO_TARGET_<triple>_<key>` for the processor that the tests were built for.
fn target_setting(key: &str) -> Option<String> {
    let start = format!("CARGO_TARGET_{}_", env::consts::ARCH.to_uppercase());
    let found = env::vars().find(|(name, _)| name.starts_with(&start) && name.ends_with(key));
    found.map(|(_, value)| value)
}
