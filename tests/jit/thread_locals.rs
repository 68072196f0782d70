//! `thread_local` variables.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc;
use std::thread;

use ir_runtime::{ErrorKind, Opt};

use crate::{add, at_each_level, call, compile, jit, namespaces, replace};

const COUNTER: &str = "
    @t = thread_local global i32 7
    declare ptr @llvm.threadlocal.address.p0(ptr)
    define i32 @next() {
        %old = load i32, ptr @t
        %new = add i32 %old, 1
        %p = call ptr @llvm.threadlocal.address.p0(ptr @t)
        store i32 %new, ptr %p
        ret i32 %old
    }";

#[test]
fn each_thread_and_each_module_starts_from_the_initial_value() {
    for code in [at_each_level(COUNTER), at_each_level(COUNTER)].as_flattened() {
        let twice = || [(); 2].map(|()| call!(code, "next", fn() -> i32));
        assert_eq!(twice(), [7, 8]);
        assert_eq!(
            thread::scope(|scope| scope.spawn(twice).join().unwrap()),
            [7, 8]
        );
        assert_eq!(twice(), [9, 10]);
    }
}

#[test]
fn addresses_work_in_constant_expressions_and_phis() {
    for code in at_each_level(
        "@a = internal thread_local(localexec) global [3 x i32] [i32 1, i32 2, i32 3], align 256
         @b = internal thread_local unnamed_addr global [3 x i32] [i32 1, i32 2, i32 3]
         define i32 @pick(i1 %c) {
         entry:
             store i32 20, ptr getelementptr (i32, ptr @a, i64 1)
             br i1 %c, label %other, label %join
         other:
             br label %join
         join:
             %p = phi ptr [getelementptr (i32, ptr @a, i64 1), %entry], [getelementptr (i32, ptr @b, i64 1), %other]
             %r = load i32, ptr %p
             ret i32 %r
         }
         define ptr @address() { ret ptr @b }
         define ptr @other() { ret ptr @a }
         define i64 @distance() { ret i64 sub (i64 ptrtoint (ptr @a to i64), i64 ptrtoint (ptr @b to i64)) }",
    ) {
        assert_eq!([false, true].map(|c| call!(code, "pick", fn(bool) -> i32, c)), [20, 2]);
        let [a, b] = ["other", "address"].map(|name| call!(code, name, fn() -> *const u8).addr());
        assert_eq!(a % 256, 0);
        assert_eq!(call!(code, "distance", fn() -> usize), a.wrapping_sub(b));
    }
}

#[test]
fn destructors_run_when_the_thread_ends_unless_the_module_has_gone() {
    static DESTROYED: AtomicI32 = AtomicI32::new(0);
    let text = "declare i32 @__cxa_thread_atexit(ptr, ptr, ptr)
                define internal void @destroy(ptr %p) { atomicrmw add ptr %p, i32 1 seq_cst  ret void }
                define void @f(ptr %p) { call i32 @__cxa_thread_atexit(ptr @destroy, ptr %p, ptr null)  ret void }";
    let code = compile(&jit(Opt::Default), text).unwrap();
    let register = |code: ir_runtime::Code| call!(code, "f", fn(*mut i32), DESTROYED.as_ptr());

    let copy = code.clone();
    thread::spawn(move || register(copy)).join().unwrap();
    assert_eq!(DESTROYED.load(Ordering::SeqCst), 1);

    let (copy, (sender, receiver)) = (code.clone(), mpsc::sync_channel(0));
    let late = thread::spawn(move || {
        register(copy);
        (0..2).for_each(|_| sender.send(()).unwrap());
    });
    receiver.recv().unwrap();
    register(code);
    assert_eq!(DESTROYED.load(Ordering::SeqCst), 2);
    receiver.recv().unwrap();
    late.join().unwrap();
    assert_eq!(DESTROYED.load(Ordering::SeqCst), 2);
}

#[test]
fn what_cannot_be_lowered_is_an_error() {
    for text in [
        "@t = external thread_local global i32  define i32 @f() { %r = load i32, ptr @t  ret i32 %r }",
        "@t = thread_local global i32 0  @p = global ptr @t",
    ] {
        let error = compile(&jit(Opt::Default), text).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Unsupported);
        assert!(
            error.to_string().contains("the thread-local `@t`"),
            "{error}"
        );
    }
}

#[test]
fn a_namespace_keeps_one_that_is_defined_again() {
    for (jit, names) in namespaces() {
        add(&names, COUNTER).unwrap();
        let first = call!(names, "next", fn() -> i32);
        replace(&names, COUNTER).unwrap();
        assert_eq!(call!(names, "next", fn() -> i32), first + 1);
        let weak = (COUNTER.replace("@next", "@other"))
            .replace("= thread_local", "= linkonce_odr thread_local");
        add(&names, &weak).unwrap();
        jit.wait();
        let other = || call!(names, "other", fn() -> i32);
        assert_eq!(other(), first + 2);
        assert_eq!(
            thread::scope(|scope| scope.spawn(other).join().unwrap()),
            first
        );
    }
}
