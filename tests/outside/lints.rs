//! Generated code under clippy, in each edition, with `ir-runtime` under another name.

use crate::support::command::printed;
use crate::support::scratch::Scratch;
use crate::{by_path, detached};

#[test]
#[ignore = "needs clippy"]
fn expansions_are_clean_when_renamed() {
    for edition in ["2021", "2024"] {
        let manifest = format!(
            "edition = '{edition}'
            [dependencies]
            quoted = {{ package = 'ir-runtime', {} }}
            [lints.rust]
            missing_docs = 'deny'
            unsafe_code = 'forbid'
            warnings = 'deny'
            [lints.clippy]
            pedantic = 'deny'",
            by_path()
        );
        let scratch = Scratch::with_manifest("pedantic", &manifest);
        scratch.write("src/lib.rs", include_str!("programs/pedantic.rs"));
        scratch.write(
            "src/main.rs",
            "//! Runs it.\nfn main() { pedantic::run().unwrap(); }",
        );
        // `cargo clippy` would check all the dependencies again, where a build can use them as they are.
        let mut build = scratch.cargo("build");
        printed(build.env("RUSTC_WORKSPACE_WRAPPER", "clippy-driver"));
        printed(&mut detached(scratch.program("debug")));
    }
}
