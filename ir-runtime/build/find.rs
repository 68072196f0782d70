//! Looks for a shared LLVM: the system's first, then the Rust toolchain's.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

/// Attribute encodings and intrinsics differ between major versions, so no other one will do.
const MAJOR: u32 = 22;

/// The path of the library, or advice on how to get one.
pub fn library() -> Result<PathBuf, String> {
    let found = match setting("IR_LLVM").as_deref() {
        None => system().or_else(toolchain),
        Some("system") => system(),
        Some("toolchain") => toolchain(),
        Some(other) => {
            return Err(format!(
                "IR_LLVM is `{other}`, but must be `system`, `toolchain` or unset"
            ));
        }
    };
    found.ok_or_else(advice)
}

fn system() -> Option<PathBuf> {
    // As in llvm-sys, a prefix replaces the search of `PATH`.
    let folders = match setting("LLVM_SYS_221_PREFIX") {
        Some(prefix) => vec![Path::new(&prefix).join("bin")],
        None if is_cross_build() => vec![],
        None => vec![
            PathBuf::new(),
            format!("/opt/homebrew/opt/llvm@{MAJOR}/bin").into(),
            format!("/usr/local/opt/llvm@{MAJOR}/bin").into(),
        ],
    };
    let names = [
        format!("llvm-config-{MAJOR}"),
        format!("llvm-config{MAJOR}"),
        format!("llvm{MAJOR}-config"),
        "llvm-config".to_owned(),
    ];
    folders
        .iter()
        .flat_map(|folder| names.iter().map(|name| folder.join(name)))
        .find_map(|llvm_config| configured_library(&llvm_config))
}

fn configured_library(llvm_config: &Path) -> Option<PathBuf> {
    if !output(llvm_config, &["--version"])?.starts_with(&format!("{MAJOR}.")) {
        return None;
    }
    fs::canonicalize(output(llvm_config, &["--link-shared", "--libfiles"])?).ok()
}

fn toolchain() -> Option<PathBuf> {
    if is_cross_build() {
        return None;
    }
    let sysroot = output(env::var_os("RUSTC")?, &["--print", "sysroot"])?;
    let prefix = format!("libLLVM.so.{MAJOR}.");
    fs::read_dir(Path::new(&sysroot).join("lib"))
        .ok()?
        .flatten()
        .find(|entry| entry.file_name().to_string_lossy().starts_with(&prefix))
        .map(|entry| entry.path())
}

fn advice() -> String {
    let searched = match setting("IR_LLVM").as_deref() {
        Some("system") => "on this system (IR_LLVM=system)",
        Some(_) => "in the Rust toolchain (IR_LLVM=toolchain)",
        None => "on this system or in the Rust toolchain",
    };
    format!(
        "there is no shared LLVM {MAJOR} {searched}\n\
         install it with: {}\n\
         if its `llvm-config` is not on PATH, set LLVM_SYS_221_PREFIX to the folder that holds `bin`\n\
         or link LLVM through your own inkwell: `default-features = false, features = [\"llvm22-1\"]`",
        install_command()
    )
}

fn install_command() -> String {
    let has = |program| Path::new("/usr/bin").join(program).exists();
    match env::consts::OS {
        "macos" => format!("brew install llvm@{MAJOR}"),
        "freebsd" => format!("pkg install llvm{MAJOR}"),
        _ if has("apt-get") => format!("apt-get install llvm-{MAJOR}-dev"),
        _ if has("dnf") => format!("dnf install llvm{MAJOR}-devel"),
        _ if has("zypper") => format!("zypper install llvm{MAJOR}-devel"),
        _ => format!("conda install -c conda-forge llvmdev={MAJOR}"),
    }
}

fn is_cross_build() -> bool {
    env::var_os("HOST") != env::var_os("TARGET")
}

fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// What a program prints, if it exists and succeeds.
fn output(program: impl AsRef<OsStr>, arguments: &[&str]) -> Option<String> {
    let output = Command::new(program).args(arguments).output().ok()?;
    let text = String::from_utf8(output.stdout).ok()?;
    output.status.success().then(|| text.trim().to_owned())
}
