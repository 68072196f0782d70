//! Tests that need a process of their own.

use std::process::Command;
use std::{env, thread};

/// Set in a process that [`rerun`] started, to what it was told.
pub fn child_task() -> Option<String> {
    env::var("IR_TEST_TASK").ok()
}

/// Runs the calling test again, alone in a new process. `wrapper` is a command to run it under.
pub fn rerun(wrapper: &[&str], task: &str) -> Command {
    let program = env::current_exe().unwrap();
    let mut words = wrapper
        .iter()
        .map(Into::into)
        .chain([program.into_os_string()]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).arg(thread::current().name().unwrap());
    command.args(["--exact", "--include-ignored", "--nocapture", "--quiet"]);
    command.env("IR_TEST_TASK", task);
    command
}
