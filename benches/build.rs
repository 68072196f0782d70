//! Makes IR of each module for `ir!`, and machine code of it for the peer, both with clang.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

fn main() {
    println!("cargo::rerun-if-changed=modules");
    println!(
        "cargo::rustc-env=BENCH_RUSTFLAGS={}",
        env::var("CARGO_ENCODED_RUSTFLAGS").unwrap()
    );
    let out = PathBuf::from(env::var_os("OUT_DIR").unwrap());
    let mut list = String::new();
    for (folder, is_held_out) in [("modules", false)] {
        for source in sources(folder) {
            let name = source.file_stem().unwrap().to_str().unwrap();
            let object = out.join(name).with_extension("o");
            clang(&source, "-O3 -march=native -c", &object);
            println!("cargo::rustc-link-arg={}", object.display());
            writeln!(
                list,
                "{name}: {:?}, {is_held_out};",
                ir(source.clone(), &object.with_extension("ll"))
            )
            .unwrap();
        }
    }
    fs::write(out.join("modules.rs"), format!("modules! {{\n{list}}}")).unwrap();
}

fn sources(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<_> = fs::read_dir(folder)
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .collect();
    paths.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "c" || extension == "ll")
    });
    paths.sort();
    paths
}

/// No pass has run on this IR, and it lacks the marks by which `-O0` and `-O1` hold passes back.
fn ir(source: PathBuf, output: &Path) -> PathBuf {
    if source.extension() == output.extension() {
        return source;
    }
    clang(
        &source,
        "-O2 -Xclang -disable-llvm-passes -S -emit-llvm",
        output,
    );
    output.to_owned()
}

/// Floats are not fused, so that every side computes the same bits.
fn clang(source: &Path, options: &str, output: &Path) {
    let status = Command::new("clang-22")
        .args(["-Imodules", "-w", "-ffp-contract=off", "-fno-math-errno"])
        .args(options.split(' '))
        .args([source, Path::new("-o"), output])
        .status()
        .expect("the benchmark needs `clang-22` on PATH");
    assert!(
        status.success(),
        "clang cannot compile {}",
        source.display()
    );
}
