//! Finds a shared LLVM 22 and links it, if the `find-llvm` feature is on. See `docs/llvm.md`.

mod find;
mod link;

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build");
    // Without the feature, the user's own inkwell links LLVM. docs.rs links nothing.
    if env::var_os("CARGO_FEATURE_FIND_LLVM").is_none() || env::var_os("DOCS_RS").is_some() {
        return;
    }
    match find::library() {
        Ok(library) => link::shared_library(&library),
        Err(message) => message
            .lines()
            .for_each(|line| println!("cargo::error={line}")),
    }
}
