//! Prints what the `IR_DUMP` environment variable asks for to standard error.

use std::io::{self, Write};
use std::sync::LazyLock;
use std::time::Instant;
use std::{env, fmt};

use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

use super::generate;

/// The words that ask for the IR before and after optimisation, the assembly, and the timings.
const TOPICS: [&str; 4] = ["ir", "opt", "asm", "time"];

fn wants(topic: &str) -> bool {
    static WANTED: LazyLock<Vec<&str>> = LazyLock::new(|| {
        let mut wanted = Vec::new();
        for word in env::var("IR_DUMP").unwrap_or_default().split(',') {
            match word.trim() {
                "" | "0" => {}
                "1" | "all" => wanted.extend(TOPICS),
                word => match TOPICS.into_iter().find(|&topic| topic == word) {
                    Some(topic) => wanted.push(topic),
                    None => print(format_args!(
                        "IR_DUMP: `{word}` is none of `ir`, `opt`, `asm`, `time` and `all`"
                    )),
                },
            }
        }
        wanted
    });
    WANTED.contains(&topic)
}

/// Whether there is anything to print that a cached module could not show.
pub(crate) fn wants_code() -> bool {
    wants("ir") || wants("opt") || wants("asm")
}

pub(super) fn input(module: &Module<'_>) {
    if wants("ir") {
        section(
            module,
            "IR before optimisation",
            module.print_to_string().to_string_lossy(),
        );
    }
}

pub(super) fn output(module: &Module<'_>, machine: &TargetMachine) {
    if wants("opt") {
        section(
            module,
            "IR after optimisation",
            module.print_to_string().to_string_lossy(),
        );
    }
    // The real code generation reports any error.
    if wants("asm")
        && let Ok(assembly) = generate(&module.clone(), machine, FileType::Assembly)
    {
        section(module, "assembly", String::from_utf8_lossy(&assembly));
    }
}

/// Runs a stage on a module, and prints how long it took.
pub(super) fn timed<T>(module: &Module<'_>, stage: &str, run: impl FnOnce() -> T) -> T {
    timed_by_name(&module.get_name().to_string_lossy(), stage, run)
}

/// The same, for a module that may not have been built.
pub(crate) fn timed_by_name<T>(module: &str, stage: &str, run: impl FnOnce() -> T) -> T {
    let start = wants("time").then(Instant::now);
    let result = run();
    if let Some(milliseconds) = start.map(|start| start.elapsed().as_secs_f64() * 1e3) {
        print(format_args!(
            "; === {module}: {stage} took {milliseconds:.3} ms"
        ));
    }
    result
}

fn section(module: &Module<'_>, title: &str, text: impl fmt::Display) {
    let name = module.get_name().to_string_lossy();
    print(format_args!("; === {name}: {title}\n{text}"));
}

/// One write keeps threads apart. A closed pipe must not make a compile panic.
fn print(text: fmt::Arguments<'_>) {
    _ = io::stderr().write_all(format!("{text}\n").as_bytes());
}
