//! The `kaleidoscope` example, through its prompt and its file runner.

mod debugging;
mod files;
mod language;
mod mistakes;

use std::fs::File;
use std::io::{Seek, Write};

use crate::{Run, example};

fn file_of(input: &str) -> File {
    let mut file = tempfile::tempfile().unwrap();
    file.write_all(input.as_bytes()).unwrap();
    file.rewind().unwrap();
    file
}

/// Checks what the prompt answers, and the mistakes that it reports.
#[track_caller]
fn check(input: &str, answers: &[&str], mistakes: &[&str]) {
    let run = Run::of(example("kaleidoscope").stdin(file_of(input)));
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
