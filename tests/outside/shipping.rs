//! The manual's two ways to ship a program, each run where there is no other LLVM.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::readme::with_example;
use crate::support::command::printed;
use crate::support::scratch::Scratch;
use crate::{by_path, libraries, sysroot};

/// Runs `app` in a root folder that holds only `shipped` and the system's libraries other than LLVM.
pub fn run_elsewhere(shipped: &Path) -> String {
    let root = tempfile::tempdir().unwrap();
    let needed = libraries(&shipped.join("app"));
    let needed = needed.split_whitespace();
    let needed = needed.filter(|word| word.starts_with('/') && !word.contains("LLVM"));
    let mut copy = Command::new("cp");
    copy.args(["--parents", "--dereference"])
        .args(needed.clone());
    printed(copy.arg(root.path()));
    fs::rename(shipped, root.path().join("shipped")).unwrap();

    // With no /proc, the loader knows `$ORIGIN` only if it is started by name.
    let loader = needed.clone().find(|file| file.contains("/ld-")).unwrap();
    let mut run = Command::new("unshare");
    run.args(["--map-root-user", "--root"]).arg(root.path());
    printed(
        run.args([loader, "/shipped/app"])
            .env_remove("LD_LIBRARY_PATH"),
    )
    .0
}

#[test]
#[ignore = "needs LLVM 22's static libraries, and unshare"]
fn static_llvm_wins_over_every_other_feature() {
    let manifest = format!(
        "edition = '2024'
        [dependencies]
        inkwell = {{ version = '0.11', features = ['llvm22-1-force-dynamic'] }}
        ir-runtime = {{ {}, features = ['default', 'static-llvm'] }}",
        by_path()
    );
    let scratch = Scratch::with_manifest("shipped-static", &manifest);
    scratch.write("src/main.rs", include_str!("programs/own_inkwell.rs"));
    let shipped = scratch.path().join("shipped");
    fs::create_dir(&shipped).unwrap();
    fs::copy(scratch.build(), shipped.join("app")).unwrap();
    assert_eq!(run_elsewhere(&shipped), "ORC 42, MCJIT 42, root 3\n");
}

#[test]
#[ignore = "needs a toolchain that ships LLVM, and unshare"]
fn a_shared_llvm_goes_beside_the_binary() {
    let scratch = with_example(Scratch::new("shipped-shared"));
    let settings = [("IR_LLVM", "toolchain"), ("IR_LLVM_RUNTIME_DIR", "$ORIGIN")];
    printed(scratch.cargo("build").envs(settings));
    let line = r#"mkdir shipped && cp "$0" shipped/app && cp "$1"/lib/libLLVM.so.* shipped"#;
    let mut copy = Command::new("sh");
    copy.args(["-c", line]).arg(scratch.program("debug"));
    printed(copy.arg(sysroot()).current_dir(scratch.path()));
    // The example asserts its own results.
    run_elsewhere(&scratch.path().join("shipped"));
}
