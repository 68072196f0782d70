//! Tells the code which LLVM it is for and, unless that is left to inkwell, finds and links it.

mod advice;
mod config;
mod digest;
mod find;
mod link;
mod version;

use std::env;

use find::{Library, Search};

fn main() {
    println!("cargo::rerun-if-changed=build");
    if let Err(message) = configure() {
        for line in message.lines() {
            println!("cargo::error={line}");
        }
    }
}

fn configure() -> Result<(), String> {
    digest::declare()?;
    let bindings = version::of_bindings()?;
    let linked = match Search::from_environment(bindings)? {
        None => bindings,
        Some(search) => {
            let llvm = search.find().ok_or_else(|| advice::not_found(&search))?;
            let translate = llvm.major != bindings;
            match &llvm.library {
                Library::Shared(file) => link::shared_library(file, translate)?,
                Library::Static(config) => link::static_libraries(config, translate)?,
            }
            llvm.major
        }
    };
    version::declare(linked);
    println!("cargo::rustc-check-cfg=cfg(interposes_exit, links_nothing)");
    if is_check_only() {
        println!("cargo::rustc-cfg=links_nothing");
    } else {
        link::exit_interposer()?;
    }
    Ok(())
}

/// Whether the build links nothing, and so needs neither LLVM nor a C compiler.
fn is_check_only() -> bool {
    setting("DOCS_RS").is_some() || setting("IR_LLVM").as_deref() == Some("none")
}

/// Whether a Cargo feature is on, by the name that Cargo's variable gives it.
fn has_feature(name: &str) -> bool {
    env::var_os(format!("CARGO_FEATURE_{name}")).is_some()
}

/// A variable of the user's. An empty one counts as unset.
fn setting(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok().filter(|value| !value.is_empty())
}

/// A variable that Cargo sets for every build script.
fn cargo_variable(name: &str) -> String {
    env::var(name).unwrap_or_else(|_| panic!("Cargo sets {name}"))
}

fn is_cross_build() -> bool {
    cargo_variable("HOST") != cargo_variable("TARGET")
}
