//! The programs in `examples/` and in the manual, run as their readers run them.

mod checked;
mod guide;
mod kaleidoscope;
mod query;
mod small;
#[path = "../support/mod.rs"]
mod support;

use std::process::{Command, Output};

/// Builds an example as this test was built, and gives the command that runs it.
fn example(name: &str) -> Command {
    let features = [
        (cfg!(feature = "default"), "default"),
        (cfg!(feature = "llvm19-1"), "llvm19-1"),
        (cfg!(feature = "llvm20-1"), "llvm20-1"),
        (cfg!(feature = "llvm21-1"), "llvm21-1"),
        (cfg!(feature = "llvm22-1"), "llvm22-1"),
        (cfg!(feature = "llvm23-1"), "llvm23-1"),
    ];
    let features: Vec<_> = features
        .into_iter()
        .filter_map(|(on, name)| on.then_some(name))
        .collect();
    let mut build = escargot::CargoBuild::new().example(name).current_release();
    if features != ["default"] {
        build = build.no_default_features().features(features.join(","));
    }
    build
        .run()
        .unwrap_or_else(|error| panic!("{error}"))
        .command()
}

/// What an example prints when it has no arguments.
fn printed(name: &str) -> String {
    Run::of(&mut example(name)).success()
}

#[derive(Debug)]
struct Run {
    /// `None` after a signal.
    code: Option<i32>,
    stdout: String,
    stderr: String,
}

impl Run {
    fn of(command: &mut Command) -> Self {
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: status.code(),
            stdout: text(stdout),
            stderr: text(stderr),
        }
    }

    #[track_caller]
    fn success(self) -> String {
        assert_eq!((self.code, &*self.stderr), (Some(0), ""), "{self:?}");
        self.stdout
    }

    #[track_caller]
    fn failure(self) -> String {
        assert_eq!((self.code, &*self.stdout), (Some(1), ""), "{self:?}");
        self.stderr
    }
}
