//! Choosing an LLVM, and leaving it to the user's own inkwell.

use crate::support::command::printed;
use crate::support::scratch::Scratch;
use crate::support::text::assert_contains;
use crate::{by_path, detached, libraries};

#[test]
#[ignore = "needs LLVM 22's static libraries"]
fn the_users_inkwell_links_statically() {
    let manifest = format!(
        "edition = '2024'
        [dependencies]
        inkwell = {{ version = '0.11', features = ['llvm22-1-force-static'] }}
        ir-runtime = {{ {}, default-features = false, features = ['llvm22-1'] }}",
        by_path()
    );
    let scratch = Scratch::with_manifest("static-llvm", &manifest);
    scratch.write("src/main.rs", include_str!("programs/own_inkwell.rs"));
    let program = scratch.build();
    assert_eq!(
        printed(&mut detached(&program)).0,
        "ORC 42, MCJIT 42, root 3\n"
    );
    assert!(!libraries(&program).contains("libLLVM"));
}

#[test]
#[ignore = "needs a build of its own"]
fn no_version_or_two_is_an_error() {
    for (features, expected) in [
        ("default-features = false", "no LLVM version is chosen"),
        ("features = ['llvm19-1']", "set `default-features = false`"),
    ] {
        let manifest = format!(
            "[dependencies]\nir-runtime = {{ {}, {features} }}",
            by_path()
        );
        let scratch = Scratch::with_manifest("wrong-features", &manifest);
        scratch.write("src/main.rs", "ir_runtime::ir! {} fn main() {}");
        // inkwell refuses them too, and either may come first.
        let output = scratch.cargo("build").arg("--keep-going").output().unwrap();
        assert!(!output.status.success());
        assert_contains(&String::from_utf8_lossy(&output.stderr), &[expected]);
    }
}
