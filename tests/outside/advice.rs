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
