//! The `kaleidoscope` example, through its prompt and its file runner.

mod files;
mod language;
mod mistakes;

use std::io::{Seek, Write};

use crate::{Run, example};

fn typed(input: &str) -> Run {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    Run::of(example("kaleidoscope").stdin(file))
}

/// Checks what the prompt answers, and the mistakes that it reports.
#[track_caller]
fn check(input: &str, answers: &[&str], mistakes: &[&str]) {
    let run = typed(input);
    assert_eq!(
        run.stderr
            .replace("<stdin>:", "")
            .lines()
            .collect::<Vec<_>>(),
        mistakes
    );
    assert_eq!(run.stdout.lines().collect::<Vec<_>>(), answers);
    assert_eq!(run.code, Some(0));
}
