//! Links LLVM, together with the C code that stands between it and the bindings.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

use crate::config::{LlvmConfig, run};
use crate::{cargo_variable, has_feature, setting};

/// The functions that `llvm23.c` replaces.
const TRANSLATED: [&str; 4] = [
    "LLVMGetAtomicRMWBinOp",
    "LLVMGetInstructionOpcode",
    "LLVMGetTypeKind",
    "LLVMGetValueKind",
];

/// Links it so that the binaries of dependent crates find it outside cargo too.
/// `translate` says that it is LLVM 23, behind LLVM 22's bindings.
pub fn shared_library(library: &Path, translate: bool) -> Result<(), String> {
    println!("cargo::rerun-if-changed={}", library.display());
    compile_glue(&mut cc::Build::new(), translate)?;
    // A Mach-O library carries its own absolute path.
    if !is_apple() {
        anchor(library)?;
    }
    alias(library).map_err(|error| format!("cannot write to OUT_DIR: {error}"))?;
    println!("cargo::rustc-link-lib=dylib=ir_llvm");
    Ok(())
}

/// Links all of LLVM's static libraries, of which the linker takes what the program uses.
pub fn static_libraries(config: &LlvmConfig, translate: bool) -> Result<(), String> {
    let (folder, headers) = (config.folder("--libdir")?, config.folder("--includedir")?);
    compile_glue(
        cc::Build::new().define("STATIC", None).include(headers),
        translate,
    )?;
    println!("cargo::rustc-link-search=native={}", folder.display());
    for name in (config.ask(&["--link-static", "--libnames"])?).split_whitespace() {
        let archive = folder.join(name);
        if translate && library_name(name) == "LLVMCore" {
            println!("cargo::rerun-if-changed={}", archive.display());
            let copy = name.replace("LLVMCore", "ir_llvm_core");
            rename_translated(config, &archive, &out_dir().join(&copy))?;
            link(&copy);
        } else if archive.exists() {
            // Debian names Polly even where it is not installed. Nothing in the C API needs it.
            println!("cargo::rerun-if-changed={}", archive.display());
            link(name);
        }
    }
    for library in (config.ask(&["--link-static", "--system-libs"])?).split_whitespace() {
        link(library);
    }
    if !cargo_variable("TARGET").contains("windows") {
        // For LLVM's interpreter. `llvm-config` leaves it out.
        link("-lffi");
    }
    match cargo_variable("CARGO_CFG_TARGET_OS").as_str() {
        _ if cargo_variable("CARGO_CFG_TARGET_ENV") == "msvc" => {}
        "macos" | "freebsd" | "openbsd" => link("-lc++"),
        _ => link("-lstdc++"),
    }
    Ok(())
}

/// Links a library as `llvm-config` spells it: `-lz`, `libLLVMCore.a`, `ntdll.lib` or a path.
///
/// It is given no kind. rustc would copy a `static` library into this crate's rlib, and put it on
/// the linker's line before inkwell, which needs it.
fn link(library: &str) {
    let path = Path::new(library);
    if let Some(folder) = path.parent().filter(|_| path.is_absolute()) {
        println!("cargo::rustc-link-search=native={}", folder.display());
    }
    println!("cargo::rustc-link-lib={}", library_name(library));
}

fn library_name(library: &str) -> &str {
    library.strip_prefix("-l").unwrap_or_else(|| {
        let file = library.rsplit(['/', '\\']).next().unwrap_or(library);
        let stem = file.split('.').next().unwrap_or(file);
        match stem.strip_prefix("lib") {
            Some(name) if !file.ends_with(".lib") => name,
            _ => stem,
        }
    })
}

/// Copies an archive with new names for the functions that `llvm23.c` replaces, so that it can call them.
fn rename_translated(config: &LlvmConfig, archive: &Path, copy: &Path) -> Result<(), String> {
    let prefix = if is_apple() { "_" } else { "" };
    let renames =
        TRANSLATED.map(|name| format!("--redefine-sym={prefix}{name}={prefix}real_{name}"));
    let mut objcopy = Command::new(config.folder("--bindir")?.join("llvm-objcopy"));
    run(objcopy.args(renames).args([archive, copy])).map(drop)
}

/// The whole archive goes in because inkwell, which calls it, comes later on the linker's line.
fn compile_glue(build: &mut cc::Build, translate: bool) -> Result<(), String> {
    let native = match cargo_variable("CARGO_CFG_TARGET_ARCH").as_str() {
        "x86" | "x86_64" => "X86",
        "aarch64" => "AArch64",
        "arm" => "ARM",
        "loongarch64" => "LoongArch",
        "powerpc" | "powerpc64" => "PowerPC",
        "riscv32" | "riscv64" => "RISCV",
        "s390x" => "SystemZ",
        _ => "Unknown",
    };
    build
        .file("build/initialisers.c")
        .files(translate.then_some("build/llvm23.c"))
        .define("NATIVE", format!("\"{native}\"").as_str())
        .link_lib_modifier("+whole-archive")
        .try_compile("ir_llvm_glue")
        .map_err(no_compiler)
}

/// Compiles `exit.c` where a program can interpose on glibc, and sets `cfg(interposes_exit)` there.
pub fn exit_interposer() -> Result<(), String> {
    let features = env::var("CARGO_CFG_TARGET_FEATURE").unwrap_or_default();
    if cargo_variable("CARGO_CFG_TARGET_OS") != "linux"
        || cargo_variable("CARGO_CFG_TARGET_ENV") != "gnu"
        || features.contains("crt-static")
    {
        return Ok(());
    }
    println!("cargo::rustc-cfg=interposes_exit");
    cc::Build::new()
        .file("build/exit.c")
        .link_lib_modifier("+whole-archive")
        .try_compile("ir_llvm_exit")
        .map_err(no_compiler)
}

fn no_compiler(error: cc::Error) -> String {
    let target = cargo_variable("TARGET");
    format!("linking LLVM needs a working C compiler for {target}: {error}")
}

/// A dependency cannot give a binary an rpath. But the linker records a library's soname, and the
/// loader takes one with a slash as a path, so link a stub whose soname is the real library's path.
fn anchor(library: &Path) -> Result<(), String> {
    let at_run_time = match (setting("IR_LLVM_RUNTIME_DIR"), library.file_name()) {
        (Some(folder), Some(name)) if !has_feature("AOT") => Path::new(&folder).join(name),
        _ => library.to_owned(),
    };
    let compiler = cc::Build::new().try_get_compiler().map_err(no_compiler)?;
    run(compiler
        .to_command()
        .args(["-shared", "-nostdlib", "build/anchor.c"])
        .args(["-Xlinker", "-soname", "-Xlinker"])
        .arg(at_run_time)
        .arg("-o")
        .arg(out_dir().join("libir_llvm_anchor.so")))?;
    println!("cargo::rustc-link-lib=dylib=ir_llvm_anchor");
    Ok(())
}

/// Lets the linker find the library as `ir_llvm`. If it searched LLVM's own folder instead, the other
/// libraries there would shadow the system's.
fn alias(library: &Path) -> io::Result<()> {
    let name = if is_apple() {
        "libir_llvm.dylib"
    } else {
        "libir_llvm.so"
    };
    let alias = out_dir().join(name);
    // That of an earlier run may lead to another library.
    _ = fs::remove_file(&alias);
    #[cfg(unix)]
    if is_apple() {
        return std::os::unix::fs::symlink(library, alias);
    }
    // Through a symbolic link, GNU ld would miss the libraries that LLVM expects beside itself.
    fs::write(alias, format!("INPUT(\"{}\")", library.display()))
}

/// `cc` puts this folder on the linker's search path.
fn out_dir() -> PathBuf {
    cargo_variable("OUT_DIR").into()
}

fn is_apple() -> bool {
    cargo_variable("CARGO_CFG_TARGET_VENDOR") == "apple"
}
