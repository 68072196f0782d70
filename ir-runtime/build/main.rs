//! Tells the code which LLVM it is for and, with the `find-llvm` feature, finds and links it.

mod digest;
mod find;
mod link;
mod version;

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build");
    println!("cargo::rerun-if-env-changed=DOCS_RS");
    if let Err(message) = configure() {
        for line in message.lines() {
            println!("cargo::error={line}");
        }
    }
}

fn configure() -> Result<(), String> {
    version::declare()?;
    digest::declare()?;
    // Without the feature, the user's own inkwell links LLVM. docs.rs links nothing.
    if env::var_os("CARGO_FEATURE_FIND_LLVM").is_some() && env::var_os("DOCS_RS").is_none() {
        link::shared_library(&find::library()?);
    }
    Ok(())
}
