//! What a build says when there is no LLVM that it can link.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use crate::support::scratch::Scratch;
use crate::support::text::assert_contains;

/// The error of a default build, on a toolchain that ships LLVM 24.
fn error_with(settings: &[(&str, &str)]) -> String {
    let scratch = Scratch::new("no-llvm");
    scratch.write("src/main.rs", "fn main() {}");
    scratch.write("lib/libLLVM.so.24.1-rust", "");
    let script =
        "#!/bin/sh\n[ \"$*\" = '--print sysroot' ] && exec dirname \"$0\"\nexec rustc \"$@\"";
    scratch.write("rustc", script);
    let rustc = scratch.path().join("rustc");
    fs::set_permissions(&rustc, Permissions::from_mode(0o755)).unwrap();
    let mut cargo = scratch.cargo("build");
    cargo.env("RUSTC", rustc).envs(settings.iter().copied());
    let output = cargo.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
#[ignore = "needs Debian's llvm-19-dev and llvm-22-dev"]
fn the_error_names_what_was_found_and_what_to_run() {
    let expected = [
        "there is no shared LLVM 22 or 23 in [\"/usr/lib/llvm-19\"] or in the Rust toolchain",
        "found LLVM 19: /usr/lib/llvm-19/bin/llvm-config",
        "found LLVM 24: ",
        "cargo add ir-runtime --no-default-features --features llvm19-1",
        "apt-get install llvm-22-dev",
    ];
    let error = error_with(&[("LLVM_SYS_231_PREFIX", "/usr/lib/llvm-19")]);
    assert_contains(&error, &expected);

    let error = error_with(&[("IR_LLVM", "toolchain")]);
    assert_contains(&error, &["found LLVM 22: ", "unset IR_LLVM"]);
}

/// Debian's `llvm-22` without `llvm-22-dev`. Cargo stops at the first failure, which must be ours.
#[test]
#[ignore = "needs a build of its own"]
fn missing_headers_are_explained_before_llvm_sys_fails() {
    let scratch = Scratch::new("no-headers");
    scratch.write("src/main.rs", "fn main() {}");
    let script = "#!/bin/sh\n[ $1 = --version ] && echo 22.1.0 || echo /nowhere";
    scratch.write("bin/llvm-config", script);
    let config = scratch.path().join("bin/llvm-config");
    fs::set_permissions(config, Permissions::from_mode(0o755)).unwrap();
    let mut cargo = scratch.cargo("build");
    cargo.env("LLVM_SYS_221_PREFIX", scratch.path());
    let output = cargo.arg("--jobs=1").output().unwrap();
    assert!(!output.status.success());
    let expected = ["/nowhere has no llvm-c/Target.h", "install llvm-22-dev"];
    assert_contains(&String::from_utf8_lossy(&output.stderr), &expected);
}
