//! This crate is only its build script, which explains a missing LLVM header before llvm-sys fails on it.
//!
//! Cargo starts no job after one has failed, and starts first the job that most others wait for. So
//! the check needs a crate of its own: one with no dependencies, which `ir-llvm`'s build script waits
//! for. That script must not wait for llvm-sys's too, so only `ir-runtime` names llvm-sys.
