//! Everyday C functions, compiled by clang, under the safe signatures in their `// fn` comments.

#![cfg(all(target_os = "linux", target_arch = "x86_64"))]

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::command::printed;
use crate::support::corpus;
use crate::support::scratch::{CHECKOUT, Scratch};

/// A name, the attribute of the `mod`, and clang's options.
const BUILDS: [(&str, &str, &str); 4] = [
    ("o1", "#[checked]", "-O1"),
    ("o2", "#[checked]", "-O2 -g"),
    (
        "no_passes",
        "#[checked]",
        "-O2 -Xclang -disable-llvm-passes",
    ),
    ("unguarded", "", "-O2"),
];

#[test]
#[ignore = "needs clang, and everyday.c beside the corpus"]
fn everyday_functions_are_safe_and_give_the_native_answers() {
    let [o1, o2, no_passes, unguarded] = run("everyday", &corpus::root().join("../everyday.c"));
    assert!([o1, o2, no_passes].iter().all(|&safe| safe >= 37) && unguarded >= 12);
}

#[test]
#[ignore = "needs clang"]
fn further_kernels_are_too() {
    let source = Path::new(CHECKOUT).join("tests/safety/everyday/kernels.c");
    let all = signatures(&fs::read_to_string(&source).unwrap()).len();
    assert_eq!(run("further_kernels", &source)[..3], [all; 3]);
}

/// Compares each safe wrapper with the native function, and gives their number in each build.
fn run(name: &str, source: &Path) -> [usize; 4] {
    let dependencies = format!(
        "bytemuck = \"1\"\nfastrand = \"2\"\nir-runtime.path = {:?}",
        Path::new(CHECKOUT).join("ir-runtime")
    );
    let scratch = Scratch::with_manifest(
        name,
        &format!("edition = \"2024\"\n[dependencies]\n{dependencies}"),
    );
    let clang = |options: &str, output: &str| {
        let mut clang = Command::new("clang");
        clang.arg("-msse4.2").args(options.split(' ')).arg(source);
        printed(clang.arg("-o").arg(scratch.path().join(output)));
    };
    clang("-c -fPIC", "native.o");
    let link = format!(
        "cargo::rustc-link-arg={}",
        scratch.path().join("native.o").display()
    );
    scratch.write(
        "build.rs",
        format!("fn main() {{ println!({link:?}); println!(\"cargo::rustc-link-arg=-lm\"); }}"),
    );
    scratch.write("src/main.rs", include_str!("driver.rs"));
    let text = fs::read_to_string(source).unwrap();
    let mut safe = BUILDS.map(|(build, _, options)| {
        clang(&format!("-S -emit-llvm {options}"), &format!("{build}.ll"));
        signatures(&text)
    });

    // Each round drops the signatures that the macro or rustc refuses.
    loop {
        for ((build, attribute, _), safe) in BUILDS.iter().zip(&safe) {
            scratch.write(format!("src/{build}.rs"), module(build, attribute, safe));
        }
        let output = scratch
            .cargo("build")
            .arg("--message-format=short")
            .output()
            .unwrap();
        if output.status.success() {
            break;
        }
        let (errors, before) = (String::from_utf8(output.stderr).unwrap(), safe.clone());
        for ((build, ..), safe) in BUILDS.iter().zip(&mut safe) {
            let mut lines = 2..;
            safe.retain(|signature| {
                let (file, line) = (format!("src/{build}.rs:"), lines.next().unwrap());
                let refusal = format!("`{}` has a safe signature", name_of(signature));
                let error = errors
                    .lines()
                    .filter_map(|error| error.strip_prefix(&file))
                    .find(|error| {
                        error.contains(": error")
                            && (error.starts_with(&format!("{line}:")) || error.contains(&refusal))
                    });
                error
                    .inspect(|error| println!("{build}: {}: {error}", name_of(signature)))
                    .is_none()
            });
        }
        assert_ne!(safe, before, "{errors}");
    }
    let counts = safe.map(|safe| safe.len());
    println!("safe at -O1, at -O2, without passes and without guards: {counts:?}");
    let (compared, _) = printed(&mut scratch.cargo("run"));
    assert_eq!(compared.lines().count(), counts.iter().sum::<usize>());
    counts
}

/// Each is what follows `fn`.
fn signatures(source: &str) -> Vec<&str> {
    (source
        .lines()
        .filter_map(|line| line.strip_prefix("// fn ")))
    .collect()
}

fn name_of(signature: &str) -> &str {
    signature.split_once('(').unwrap().0
}

/// A file with one signature on each line from the second, and a `check` that tries them all.
fn module(build: &str, attribute: &str, signatures: &[&str]) -> String {
    let each =
        |write: fn(&str) -> String| signatures.iter().map(|it| write(it)).collect::<String>();
    format!(
        "ir_runtime::ir! {{ {attribute} mod code {{ use crate::*;\n{}include \"{build}.ll\" }} }}\n\
         use crate::*;\npub fn check() {{\n{}}}\n",
        each(|signature| format!("pub fn {signature};\n")),
        each(|signature| format!("compare!({signature});\n")),
    )
}
