//! The compiler of `#[aot]` modules is this crate's build script, because stable Cargo has no other way
//! to depend on a program. A build script is also told the target, which a procedural macro is not.
//!
//! The library only says how to run it. It is an implementation detail; depend on `ir-runtime` instead.

#![no_std]

include!(concat!(env!("OUT_DIR"), "/command.rs"));
