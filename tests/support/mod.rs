//! What several test binaries need. Each takes it with `#[path = "../support/mod.rs"] mod support;`.

#![allow(dead_code, reason = "each test binary uses a different part")]

pub mod child;
pub mod command;
pub mod corpus;
pub mod direct;
pub mod gdb;
pub mod jit;
pub mod llvm;
pub mod panics;
pub mod scratch;
pub mod text;
pub mod threads;
