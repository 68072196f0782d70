//! Writing modules as files, strings, bytes and pictures.

mod files;
mod formats;
mod linking;
mod pictures;
mod quoted;
#[path = "../support/mod.rs"]
mod support;
mod targets;
mod tools;

use support::llvm::sample;
use support::text::{assert_contains, assert_error};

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
