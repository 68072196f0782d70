//! What clang prints runs as the program that it builds does.

use std::path::Path;
use std::process::Command;

use crate::corpus::{run_program, serve_as_program};
use crate::{LEVELS, printed};

fn agrees_with(compiler: &str, source: &str) {
    serve_as_program();
    let source = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/jit/programs")
        .join(source);
    let folder = tempfile::tempdir().unwrap();
    let (program, ir) = (
        folder.path().join("program"),
        folder.path().join("program.ll"),
    );
    printed(
        Command::new(compiler)
            .arg(&source)
            .args(["-lm", "-o"])
            .arg(&program),
    );
    let native = Command::new(program).output().unwrap();
    let expected = (
        native.status.code(),
        String::from_utf8(native.stdout).unwrap(),
    );
    for flags in [
        &["-O0"][..],
        &["-O2", "-fno-pic"],
        &["-O3", "-march=native", "-g"],
    ] {
        printed(
            Command::new(compiler)
                .arg(&source)
                .args(flags)
                .args(["-S", "-emit-llvm", "-o"])
                .arg(&ir),
        );
        for (level, opt) in LEVELS.iter().enumerate() {
            assert_eq!(run_program(&ir, level), expected, "{flags:?} at {opt:?}");
        }
    }
}

#[test]
#[ignore = "needs clang"]
fn c() {
    agrees_with("clang", "features.c");
}

#[test]
#[ignore = "needs clang++"]
fn cpp() {
    agrees_with("clang++", "objects.cpp");
}
