//! Links a shared LLVM so that the binaries of dependent crates find it outside cargo too.

use std::path::{Path, PathBuf};
use std::{env, fs};

pub fn shared_library(library: &Path) {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets OUT_DIR"));
    println!("cargo::rerun-if-changed={}", library.display());
    println!("cargo::rustc-link-search=native={}", out.display());
    initialisers();
    if env::var("CARGO_CFG_TARGET_VENDOR").is_ok_and(|vendor| vendor == "apple") {
        // A Mach-O library carries its own absolute path.
        alias(library, &out.join("libir_llvm.dylib"));
    } else {
        anchor(library, &out);
        alias(library, &out.join("libir_llvm.so"));
    }
    println!("cargo::rustc-link-lib=dylib=ir_llvm");
}

/// The whole archive goes in because inkwell, which calls these, comes later on the linker's line.
fn initialisers() {
    let native = match env::var("CARGO_CFG_TARGET_ARCH").as_deref() {
        Ok("x86" | "x86_64") => "X86",
        Ok("aarch64") => "AArch64",
        Ok("arm") => "ARM",
        Ok("loongarch64") => "LoongArch",
        Ok("powerpc" | "powerpc64") => "PowerPC",
        Ok("riscv32" | "riscv64") => "RISCV",
        Ok("s390x") => "SystemZ",
        _ => "Unknown",
    };
    cc::Build::new()
        .file("build/initialisers.c")
        .define("NATIVE", format!("\"{native}\"").as_str())
        .link_lib_modifier("+whole-archive")
        .compile("ir_llvm_initialisers");
}

/// A dependency cannot give a binary an rpath. But the linker records a library's soname, and the
/// loader takes one with a slash as a path, so link a stub whose soname is the real library's path.
fn anchor(library: &Path, out: &Path) {
    let status = cc::Build::new()
        .get_compiler()
        .to_command()
        .args(["-shared", "-nostdlib", "build/anchor.c"])
        .args(["-Xlinker", "-soname", "-Xlinker"])
        .arg(library)
        .arg("-o")
        .arg(out.join("libir_llvm_anchor.so"))
        .status()
        .expect("the C compiler starts");
    assert!(status.success(), "the C compiler could not link anchor.c");
    println!("cargo::rustc-link-lib=dylib=ir_llvm_anchor");
}

/// Searching LLVM's own folder instead would let its other libraries shadow the system's.
fn alias(library: &Path, link: &Path) {
    // A link from an earlier run may point at another library.
    _ = fs::remove_file(link);
    #[cfg(unix)]
    let made = std::os::unix::fs::symlink(library, link);
    #[cfg(not(unix))]
    let made = fs::copy(library, link);
    made.expect("OUT_DIR is writable");
}
