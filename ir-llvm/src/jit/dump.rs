//! Prints what the `IR_DUMP` environment variable asks for to standard error.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Instant;
use std::{env, fmt};

use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

use crate::codegen::generate;

#[derive(Default)]
struct Wanted {
    input: bool,
    optimised: bool,
    assembly: bool,
    time: bool,
}

static WANTED: LazyLock<Wanted> = LazyLock::new(|| {
    let mut wanted = Wanted::default();
    for word in env::var("IR_DUMP").unwrap_or_default().split(',') {
        match word.trim() {
            "" | "0" => {}
            "ir" => wanted.input = true,
            "opt" => wanted.optimised = true,
            "asm" => wanted.assembly = true,
            "time" => wanted.time = true,
            "1" | "all" => {
                (wanted.input, wanted.optimised, wanted.assembly, wanted.time) =
                    (true, true, true, true)
            }
            other => print(format_args!(
                "IR_DUMP: `{other}` is none of `ir`, `opt`, `asm`, `time` and `all`"
            )),
        }
    }
    wanted
});

/// Whether there is anything to print that a cached module could not show.
pub(super) fn wants_code() -> bool {
    WANTED.input || WANTED.optimised || WANTED.assembly
}

pub(super) fn input(module: &Module<'_>) {
    if WANTED.input {
        section(
            module,
            "IR before optimisation",
            module.print_to_string().to_bytes(),
        );
    }
}

pub(super) fn output(module: &Module<'_>, machine: &TargetMachine) {
    if WANTED.optimised {
        section(
            module,
            "IR after optimisation",
            module.print_to_string().to_bytes(),
        );
    }
    // The real code generation reports any error.
    if WANTED.assembly
        && let Ok(assembly) = generate(&module.clone(), machine, FileType::Assembly)
    {
        section(module, "assembly", &assembly);
    }
}

/// Prints how long a stage took when it is dropped.
pub(super) struct Stopwatch {
    module: String,
    stage: &'static str,
    start: Instant,
}

impl Stopwatch {
    pub(super) fn start(module: &str, stage: &'static str) -> Option<Self> {
        WANTED.time.then(|| Self {
            module: module.to_owned(),
            stage,
            start: Instant::now(),
        })
    }

    pub(super) fn of(module: &Module<'_>, stage: &'static str) -> Option<Self> {
        Self::start(&module.get_name().to_string_lossy(), stage)
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        let milliseconds = self.start.elapsed().as_secs_f64() * 1e3;
        print(format_args!(
            "; === {}: {} took {milliseconds:.3} ms",
            self.module, self.stage
        ));
    }
}

fn section(module: &Module<'_>, title: &str, text: &[u8]) {
    let (name, text) = (
        module.get_name().to_string_lossy(),
        String::from_utf8_lossy(text),
    );
    print(format_args!("; === {name}: {title}\n{text}"));
}

/// One write keeps threads apart. A closed pipe must not make a compile panic.
fn print(text: fmt::Arguments<'_>) {
    _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
