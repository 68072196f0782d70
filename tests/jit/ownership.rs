//! Handles own their code.

use std::collections::BTreeMap;
use std::sync::RwLock;
use std::thread;

use ir_runtime::{Code, Error, Function, Jit, Opt};

use crate::support::threads::{keep_checking, on_threads};
use crate::{call, compile, jit};

fn adder(jit: &Jit, amount: i32) -> Function<fn(i32) -> i32> {
    let text = format!("define i32 @inc(i32 %x) {{ %r = add i32 %x, {amount}  ret i32 %r }}");
    compile(jit, text).unwrap().get("inc").unwrap()
}

fn apply(adder: &Function<fn(i32) -> i32>, x: i32) -> i32 {
    // SAFETY: addition is defined for every input.
    unsafe { adder.call(x) }
}

#[test]
fn handles_cross_threads() {
    fn shared<T: Send + Sync + Clone + 'static>() {}
    shared::<(Jit, Code, Function<fn(*mut u8)>, Error)>();
    let inc = adder(&jit(Opt::Default), 1);
    assert_eq!(thread::spawn(move || apply(&inc, 1)).join().unwrap(), 2);
}

#[test]
fn a_function_outlives_its_jit_context_and_code() {
    let inc = adder(&Jit::new().unwrap(), 1);
    let copy = inc.clone();
    drop(inc);
    drop(adder(&Jit::new().unwrap(), 5));
    assert_eq!(apply(&copy, 41), 42);
}

#[test]
fn unrelated_modules_may_use_one_name() {
    let jit = Jit::new().unwrap();
    let adders = [1, 2, 3].map(|amount| adder(&jit, amount));
    assert_eq!(adders.map(|adder| apply(&adder, 10)), [11, 12, 13]);
}

#[test]
fn each_compile_has_its_own_globals() {
    let jit = Jit::new().unwrap();
    let text = "@n = global i32 0
                define i32 @next() { %a = load i32, ptr @n  %b = add i32 %a, 1  store i32 %b, ptr @n  ret i32 %b }";
    let [a, b] = [(); 2].map(|()| compile(&jit, text).unwrap());
    assert_eq!(
        [&a, &a, &b, &a].map(|code| call!(code, "next", fn() -> i32)),
        [1, 2, 1, 3]
    );
}

#[test]
fn threads_call_from_a_static_map_while_others_compile() {
    type Adders = BTreeMap<i32, Function<fn(i32) -> i32>>;
    static ADDERS: RwLock<Adders> = RwLock::new(BTreeMap::new());
    let jit = Jit::new().unwrap();
    let insert = |amount| {
        let adder = adder(&jit, amount);
        ADDERS.write().unwrap().insert(amount, adder);
    };
    let call_all = || {
        let adders = ADDERS.read().unwrap().clone();
        for (amount, adder) in &adders {
            assert_eq!(apply(adder, 1), amount + 1);
        }
    };
    let compile_half = |half| (0..40).skip(half).step_by(2).for_each(insert);
    keep_checking(4, call_all, || on_threads(2, compile_half));
    assert_eq!(ADDERS.read().unwrap().len(), 40);
}
