//! What clang and rustc print today is accepted as it is, with no `allow`.

use std::path::{Path, PathBuf};
use std::process::Command;

use crate::batch::{Batch, Case, Ending, LEVELS};
use crate::support::command::printed;
use crate::support::scratch::CHECKOUT;

/// Without PIC, clang marks what other libraries define as `dso_local`.
const CLANG_FLAGS: [&[&str]; 4] = [
    &["-O0"],
    &["-O2"],
    &["-O2", "-fno-pic"],
    &["-O3", "-march=native", "-g"],
];
const RUSTC_FLAGS: [&[&str]; 3] = [
    &["-Copt-level=0"],
    &["-Copt-level=3", "-Ctarget-cpu=native"],
    &["-Copt-level=2", "-g"],
];

#[test]
#[ignore = "needs clang"]
fn c_runs_as_the_compiled_program_does() {
    runs_as_compiled("clang", "features.c", "code.main(1, argv)");
}

#[test]
#[ignore = "needs clang++"]
fn cpp_runs_as_the_compiled_program_does() {
    runs_as_compiled("clang++", "objects.cpp", "code.main()");
}

#[test]
#[ignore = "needs a rustc whose LLVM is no newer than the one that is linked"]
fn rust_builds() {
    let folder = tempfile::tempdir().unwrap();
    let common = ["--edition=2024", "--crate-type=lib", "--emit=llvm-ir"];
    let files = RUSTC_FLAGS.map(|flags| {
        translate(
            "rustc",
            "library.rs",
            &[&common, flags].concat(),
            folder.path(),
        )
    });
    compile_identically("from_rustc", &files, "");
}

fn runs_as_compiled(compiler: &str, source: &str, script: &str) {
    let folder = tempfile::tempdir().unwrap();
    let expected = Ending::of(&mut Command::new(translate(
        compiler,
        source,
        &["-lm"],
        folder.path(),
    )));
    let files = CLANG_FLAGS.map(|flags| {
        translate(
            compiler,
            source,
            &[flags, &["-S", "-emit-llvm"]].concat(),
            folder.path(),
        )
    });
    let batch = compile_identically(&source.replace('.', "_"), &files, script);
    for (index, flags) in CLANG_FLAGS.iter().enumerate() {
        for opt in LEVELS {
            assert_eq!(batch.run(index, opt), expected, "{flags:?} at {opt:?}");
        }
    }
}

/// Has a compiler write one of `programs/` to a file in `folder`.
fn translate(compiler: &str, source: &str, flags: &[&str], folder: &Path) -> PathBuf {
    let (source, output) = (
        Path::new(CHECKOUT)
            .join("tests/conformance/programs")
            .join(source),
        folder.join(flags.concat()),
    );
    printed(
        Command::new(compiler)
            .arg(source)
            .args(flags)
            .arg("-o")
            .arg(&output),
    );
    output
}

fn compile_identically(name: &str, files: &[PathBuf], script: &str) -> Batch {
    let cases: Vec<_> = files
        .iter()
        .map(|file| Case::including(file).running(script))
        .collect();
    let batch = Batch::compile(name, &cases);
    for (index, outcome) in batch.build_all() {
        outcome.assert_identical_to(&files[index]);
    }
    batch
}
