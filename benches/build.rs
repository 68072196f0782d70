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
    let (mut list, mut all) = (String::new(), Vec::new());
    for (folder, is_held_out) in [("modules", false), ("modules/held_out", true)] {
        for source in sources(folder) {
            let name = source.file_stem().unwrap().to_str().unwrap();
            writeln!(list, "{name}: {:?}, {is_held_out};", ir(&source, &out)).unwrap();
            all.push(source);
        }
    }
    fs::write(out.join("modules.rs"), format!("modules! {{\n{list}}}")).unwrap();

    // A shared library is as far from its caller as the JIT's code is, which costs a few cycles a call.
    let library = out.join("by_clang.so");
    clang(
        &all,
        "-O3 -march=native -shared -fPIC -fno-semantic-interposition",
        &library,
    );
    println!("cargo::rustc-link-arg={}", library.display());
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
fn ir(source: &Path, out: &Path) -> PathBuf {
    let output = out.join(source.file_name().unwrap()).with_extension("ll");
    if source.extension() == output.extension() {
        // The package in `aot/` includes it too.
        return std::path::absolute(source).unwrap();
    }
    clang(
        &[source.to_owned()],
        "-O2 -Xclang -disable-llvm-passes -S -emit-llvm",
        &output,
    );
    output
}

/// Floats are not fused, so that every side computes the same bits.
fn clang(sources: &[PathBuf], options: &str, output: &Path) {
    let status = Command::new("clang-22")
        .args(["-Imodules", "-w", "-ffp-contract=off", "-fno-math-errno"])
        .args(options.split(' '))
        .args(sources)
        .arg("-o")
        .arg(output)
        .status()
        .expect("the benchmark needs `clang-22` on PATH");
    assert!(status.success(), "clang cannot make {}", output.display());
}
