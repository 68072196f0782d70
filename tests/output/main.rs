//! Writing modules as files, strings, bytes and pictures.

mod files;
mod formats;
mod linking;
mod pictures;
mod quoted;
mod targets;
mod tools;

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::memory_buffer::MemoryBuffer;
use ir_runtime::inkwell::module::Module;
use ir_runtime::{Error, ErrorKind};

const X86_64: &str = "x86_64-unknown-linux-gnu";
const AARCH64: &str = "aarch64-unknown-linux-gnu";

const GCD: &str = "
define i32 @gcd(i32 %a, i32 %b) {
entry:
  %finished = icmp eq i32 %b, 0
  br i1 %finished, label %done, label %recurse
done:
  ret i32 %a
recurse:
  %rest = urem i32 %a, %b
  %result = call i32 @gcd(i32 %b, i32 %rest)
  ret i32 %result
}";

fn parse<'ctx>(context: &'ctx Context, text: &str) -> Module<'ctx> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(text.as_bytes(), "sample");
    context.create_module_from_ir(buffer).unwrap()
}

#[track_caller]
fn assert_contains(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected `{part}` in:\n{text}");
    }
}

#[track_caller]
fn assert_error<T>(result: Result<T, Error>, kind: ErrorKind, parts: &[&str]) {
    let error = result.err().expect("expected an error");
    assert_contains(&error.to_string(), parts);
    assert_eq!(error.kind(), kind, "{error}");
}
