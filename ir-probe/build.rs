//! Fails with advice if llvm-sys is about to compile its C wrappers against an LLVM that has no headers.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const PREFIX: &str = "LLVM_SYS_221_PREFIX";
const HEADER: &str = "llvm-c/Target.h";
/// The programs that llvm-sys tries, in its order.
const NAMES: [&str; 6] = [
    "llvm-config-22",
    "llvm-config22",
    "llvm22-config",
    "llvm-config-22.1",
    "llvm-config221",
    "llvm-config",
];

fn main() {
    println!("cargo::rerun-if-env-changed={PREFIX}");
    let Some((config, headers)) = without_headers() else {
        return;
    };
    let (config, headers) = (config.display(), headers.display());
    let advice = format!(
        "found LLVM 22 through `{config}`, but {headers} has no {HEADER}, which llvm-sys needs\n\
         to install the headers on Debian or Ubuntu, run: apt-get install llvm-22-dev\n\
         to use the Rust toolchain's LLVM instead, run: export {PREFIX}=\"$(rustc --print sysroot)\""
    );
    for line in advice.lines() {
        println!("cargo::error={line}");
    }
}

/// The `llvm-config` that llvm-sys will take and its folder of headers, if the one it needs is missing.
fn without_headers() -> Option<(PathBuf, PathBuf)> {
    // The empty folder stands for `PATH`.
    let folder = env::var_os(PREFIX).map_or_else(PathBuf::new, |root| Path::new(&root).join("bin"));
    let config = (NAMES.iter().map(|name| folder.join(name)))
        .find(|config| ask(config, "--version").is_some_and(|found| found.starts_with("22.1")))?;
    let headers = PathBuf::from(ask(&config, "--includedir")?);
    // The C compiler also looks in the system's folder.
    let has_header = |folder: &Path| folder.join(HEADER).exists();
    let is_present = has_header(&headers) || has_header(Path::new("/usr/include"));
    (!is_present).then_some((config, headers))
}

fn ask(config: &Path, option: &str) -> Option<String> {
    let output = Command::new(config).arg(option).output().ok()?;
    Some(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
