//! A call through a wrapper, against one through a raw function pointer.

use std::ffi::c_void;
use std::hint::black_box;
use std::mem;

use ir_runtime::{Jit, ir};

use crate::race::race_calls;
use crate::report::{Target, heading, line};

const CALLS: usize = 10_000;

macro_rules! adder {
    ($(#[$attribute:ident])? $name:ident) => {
        ir! {
            $(#[$attribute])?
            mod $name {
                define i64 @add(i64 %a, i64 %b) {
                    %sum = add i64 %a, %b
                    ret i64 %sum
                }

                define ptr @address() {
                    ret ptr @add
                }
            }
        }
    };
}
adder!(tiny);
adder!(
    #[aot]
    linked
);

pub fn run() {
    heading("A call through a wrapper, against a raw pointer to the same code");
    let compiled = tiny::module().compile(&Jit::new().unwrap()).unwrap();
    compare("process-wide", tiny::add, tiny::address());
    compare("`Compiled`", |a, b| compiled.add(a, b), compiled.address());
    compare("`#[aot]`", linked::add, linked::address());
}

fn compare(name: &str, wrapper: impl Fn(i64, i64) -> i64, address: *mut c_void) {
    // SAFETY: `@add` has this type, is defined for all arguments, and outlives this call.
    let raw: extern "C" fn(i64, i64) -> i64 = unsafe { mem::transmute(address) };
    let numbers = || 0..black_box(CALLS as i64);
    let pair = race_calls(
        name,
        || numbers().fold(0, &wrapper),
        || numbers().fold(0, |a, b| raw(a, b)),
    );
    line(name, pair.per(CALLS), Target::Within(1e-9));
}
