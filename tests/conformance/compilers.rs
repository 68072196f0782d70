//! What clang and rustc print today is accepted as it is, with no `allow`.

use std::path::{Path, PathBuf};
use std::process::Command;

use ir_runtime::inkwell::support::get_llvm_version;

use crate::batch::{Batch, Case, Ending, LEVELS, Outcome};
use crate::support::command::printed;
use crate::support::scratch::CHECKOUT;

/// A release of clang, and how to run it.
struct Clang {
    /// What follows `clang` or `clang++` in the program's name.
    suffix: &'static str,
    /// The first LLVM that can read its output.
    version: u32,
    /// The flags of every run.
    common: &'static [&'static str],
    /// Each set of flags to test.
    variants: &'static [&'static [&'static str]],
}

const CLANG: Clang = Clang {
    suffix: "",
    version: 22,
    common: &[],
    // Without PIC, clang marks what other libraries define as `dso_local`.
    variants: &[
        &["-O0"],
        &["-O2"],
        &["-O2", "-fno-pic"],
        &["-O3", "-march=native", "-g"],
    ],
};
const CLANG_23: Clang = Clang {
    suffix: "-23",
    version: 23,
    // conda-forge's build does not look for the system's headers by itself.
    common: &["--gcc-toolchain=/usr", "--sysroot=/"],
    variants: &[&["-O0"], &["-O2"], &["-O3", "-ffast-math"]],
};
const RUSTC_FLAGS: [&[&str]; 3] = [
    &["-Copt-level=0"],
    &["-Copt-level=3", "-Ctarget-cpu=native"],
    &["-Copt-level=2", "-g"],
];

#[test]
#[ignore = "needs clang"]
fn c_runs_as_the_compiled_program_does() {
    runs_as_compiled(&CLANG, "features.c", "code.main(1, argv)");
}

#[test]
#[ignore = "needs clang++"]
fn cpp_runs_as_the_compiled_program_does() {
    runs_as_compiled(&CLANG, "objects.cpp", "code.main()");
}

#[test]
#[ignore = "needs clang-23"]
fn c_from_clang_23_runs_as_the_compiled_program_does() {
    for source in ["floats.c", "features.c"] {
        runs_as_compiled(&CLANG_23, source, "code.main(1, argv)");
    }
}

#[test]
#[ignore = "needs clang++-23"]
fn cpp_from_clang_23_runs_as_the_compiled_program_does() {
    for source in ["floats.cpp", "objects.cpp"] {
        runs_as_compiled(&CLANG_23, source, "code.main()");
    }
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
    build("from_rustc", &files, "", true);
}

fn runs_as_compiled(clang: &Clang, source: &str, script: &str) {
    let folder = tempfile::tempdir().unwrap();
    let language = if source.ends_with(".cpp") { "++" } else { "" };
    let compiler = format!("clang{language}{}", clang.suffix);
    let compile = |flags: &[&str]| {
        translate(
            &compiler,
            source,
            &[clang.common, flags].concat(),
            folder.path(),
        )
    };
    let expected = Ending::of(&mut Command::new(compile(&["-lm"])));
    assert!(!expected.output.is_empty(), "{source} printed nothing");
    let files: Vec<_> = clang
        .variants
        .iter()
        .map(|flags| compile(&[*flags, &["-S", "-emit-llvm"]].concat()))
        .collect();
    let name = format!("{}_{}", source.replace('.', "_"), clang.version);
    let batch = build(&name, &files, script, get_llvm_version().0 >= clang.version);
    for (index, flags) in clang.variants.iter().enumerate() {
        for opt in LEVELS {
            assert_eq!(
                batch.run(index, opt),
                expected,
                "{source} with {flags:?} at {opt:?}"
            );
        }
    }
}

/// Has a compiler write one of `programs/` to a file in `folder`.
fn translate(compiler: &str, source: &str, flags: &[&str], folder: &Path) -> PathBuf {
    let (source, output) = (
        Path::new(CHECKOUT)
            .join("tests/conformance/programs")
            .join(source),
        folder.join(flags.concat().replace('/', "_")),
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

/// Builds each file. If the linked LLVM can read them, each must print as its parse does.
fn build(name: &str, files: &[PathBuf], script: &str, is_readable: bool) -> Batch {
    let cases: Vec<_> = files
        .iter()
        .map(|file| Case::including(file).running(script))
        .collect();
    let batch = Batch::compile(name, &cases);
    for (index, outcome) in batch.build_all() {
        match is_readable {
            true => outcome.assert_identical_to(&files[index]),
            false => assert!(matches!(outcome, Outcome::Built(_)), "{outcome:?}"),
        }
    }
    batch
}
