//! Crates outside the checkout that use `ir-runtime`, built by cargo as a user's are.

#![cfg(target_os = "linux")]

mod advice;
mod aot;
mod copies;
mod debugging;
mod features;
mod fields;
mod lints;
mod readme;
mod shipping;
mod signatures;
#[path = "../support/mod.rs"]
mod support;
mod tutorial;

use std::path::Path;
use std::process::Command;

use support::command::printed;
use support::scratch::CHECKOUT;

/// A dependency on `ir-runtime` by path, to be put between braces.
fn by_path() -> String {
    format!("path = {:?}", Path::new(CHECKOUT).join("ir-runtime"))
}

/// A command that has neither cargo's variables nor the crate's folder to lean on.
fn detached(program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.env_clear().current_dir("/");
    command
}

/// The shared libraries that a program loads.
fn libraries(program: &Path) -> String {
    printed(detached("/usr/bin/ldd").arg(program)).0
}

/// The folder of the Rust toolchain.
fn sysroot() -> String {
    let (folder, _) = printed(Command::new("rustc").args(["--print", "sysroot"]));
    folder.trim().to_owned()
}
