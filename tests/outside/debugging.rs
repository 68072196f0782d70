//! gdb, perf and `IR_DUMP` on a program that uses the macro.

use std::path::PathBuf;
use std::process::Command;

use crate::support::command::printed;
use crate::support::gdb;
use crate::support::scratch::Scratch;
use crate::support::text::assert_contains;
use crate::{by_path, detached};

/// In a member of a workspace, the names of Rust files and of included files start from different folders.
fn build(name: &str) -> (Scratch, PathBuf) {
    let scratch = Scratch::with_manifest(name, "[workspace]\nmembers = ['member']");
    let manifest = format!(
        "[package]\nname = 'member'\nedition = '2024'\n[[bin]]\nname = {name:?}\npath = 'src/main.rs'
        [dependencies]\nir-runtime = {{ {} }}",
        by_path()
    );
    scratch.write("src/lib.rs", "");
    scratch.write("member/Cargo.toml", manifest);
    scratch.write("member/src/main.rs", include_str!("programs/debugged.rs"));
    scratch.write("member/ir/inner.ll", include_str!("programs/inner.ll"));
    printed(scratch.cargo("build").arg("--package=member"));
    let program = scratch.program("debug");
    (scratch, program)
}

#[test]
#[ignore = "needs gdb"]
fn gdb_steps_through_a_rust_file_and_an_included_one() {
    let (_scratch, program) = build("under-gdb");
    let script = [
        ("break main.rs:6", "pending"),
        ("run 1", "6\t            %more = add i64 %turns, 1"),
        ("next", "7\t            %mixed = call i64 @inner(i64 %more)"),
        ("step", "ir/inner.ll:"),
        ("tbreak inner.ll:7", "inner.ll, line 7"),
        ("continue", "7\t  %scaled = mul i64 %state, 31"),
        ("next", "8\t  %next = xor i64 %scaled, %left"),
        ("backtrace", "in outer () at member/src/main.rs:7"),
        ("backtrace", "in under_gdb::main"),
        ("finish", "8\t            %r = lshr i64 %mixed, 1"),
        ("tbreak main.rs:16", "main.rs, line 16"),
        ("continue", "16\t                if i1 %odd {"),
        ("next", "14\t            for i64 %i = 0 to %turns {"),
        ("tbreak main.rs:16", "main.rs, line 16"),
        ("continue", "16\t"),
        ("next", "17\t                    %sum = add"),
        ("continue", "exited normally"),
    ];
    gdb::assert_session("/".as_ref(), program.as_ref(), &[], &script);
}

#[test]
#[ignore = "needs perf"]
fn perf_names_the_hot_function() {
    let (scratch, program) = build("under-perf");
    let perf = |arguments: &[&str]| {
        printed(
            Command::new("perf")
                .args(arguments)
                .current_dir(scratch.path()),
        )
        .0
    };
    let program = program.to_str().unwrap();
    perf(&[
        "record",
        "--output=perf.data",
        "--no-buildid-cache",
        "--event=cpu-clock:u",
        program,
        "200000000",
    ]);
    let report = perf(&[
        "report",
        "--input=perf.data",
        "--stdio",
        "--quiet",
        "--sort=symbol",
    ]);
    assert_contains(report.lines().next().unwrap(), &["[.] inner"]);
}

#[test]
#[ignore = "needs a build of its own"]
fn the_dump_shows_a_quoted_module() {
    let (_scratch, program) = build("dumped");
    let (result, dump) = printed(detached(program).arg("1").env("IR_DUMP", "all"));
    assert_eq!(result, "449\n");
    let titles = [
        "IR before optimisation",
        "IR after optimisation",
        "assembly",
        "generate code took",
    ];
    for title in titles {
        assert_contains(&dump, &[&format!("; === kernels: {title}")]);
    }
    assert_contains(&dump, &["%scaled = mul i64 %state, 31", "inner:"]);
}

#[test]
#[ignore = "needs a build of its own"]
fn a_remapped_folder_is_not_in_a_debug_build() {
    let scratch = Scratch::new("remapped");
    let main = "ir_runtime::ir! { define i32 @one() { ret i32 1 } } fn main() { one(); }";
    scratch.write("src/main.rs", main);
    let folder = scratch.path().to_str().unwrap();
    let remap = format!("--remap-path-prefix={folder}=/elsewhere");
    printed(scratch.cargo("rustc").args(["--", &remap]));
    let program = std::fs::read(scratch.program("debug")).unwrap();
    assert!(!String::from_utf8_lossy(&program).contains(folder));
}

#[test]
#[ignore = "needs a build of its own"]
fn an_example_on_a_signature_runs_once_at_its_own_line() {
    let scratch = Scratch::new("documented");
    let library = "ir_runtime::ir! { pub mod m {
        /// ```
        /// assert_eq!(documented::m::one(), 1);
        /// ```
        pub fn one() -> i32;
        define i32 @one() { ret i32 1 }
    } }";
    scratch.write("src/lib.rs", library);
    let (output, _) = printed(scratch.cargo("test").args(["--doc", "--", "--list"]));
    let tests: Vec<_> = output
        .lines()
        .filter(|line| line.ends_with(": test"))
        .collect();
    assert_eq!(tests, ["src/lib.rs - m::one (line 2): test"]);
}
