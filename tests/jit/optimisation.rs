//! The pipelines, and modules that are large enough to be split.

use std::fmt::Write;

use ir_runtime::{Opt, ir};

use crate::{at_each_level, call, child_task, compile, jit, printed, rerun};

/// A sum as a front end writes it: in stack slots, through a helper.
const SUM: &str = "
    define internal i32 @at(ptr %p, i64 %i) { %q = getelementptr inbounds i32, ptr %p, i64 %i  %r = load i32, ptr %q  ret i32 %r }
    define i32 @sum(ptr %p, i64 %n) {
        %index = alloca i64
        %total = alloca i32
        store i64 0, ptr %index
        store i32 0, ptr %total
        br label %test
    test:
        %i = load i64, ptr %index
        %t = load i32, ptr %total
        %more = icmp slt i64 %i, %n
        br i1 %more, label %body, label %done
    body:
        %x = call i32 @at(ptr %p, i64 %i)
        %s = add i32 %t, %x
        store i32 %s, ptr %total
        %next = add nsw i64 %i, 1
        store i64 %next, ptr %index
        br label %test
    done:
        ret i32 %t
    }";

fn check_sum(opt: Opt) {
    let values: Vec<i32> = (1..=100).collect();
    let code = compile(&jit(opt), SUM).unwrap();
    assert_eq!(
        call!(
            code,
            "sum",
            fn(*const i32, i64) -> i32,
            values.as_ptr(),
            100
        ),
        5050
    );
}

#[test]
fn each_level_does_what_it_says() {
    let levels = [
        Opt::None,
        // SAFETY: `sroa` is an optimisation.
        unsafe { Opt::custom("function(sroa)") },
        Opt::Default,
        Opt::Full,
    ];
    if let Some(level) = child_task() {
        return check_sum(levels[level.parse::<usize>().unwrap()]);
    }
    let features = ["0", "1", "2", "3"].map(|level| {
        let (_, ir) = printed(rerun(&[], level).env("IR_DUMP", "opt"));
        ["alloca", "@at(", "x i32>"].map(|feature| ir.contains(feature))
    });
    assert_eq!(
        features,
        [
            [true, true, false],
            [false, true, false],
            [false, false, true],
            [false, false, true]
        ]
    );
}

#[test]
fn the_parts_of_a_large_module_share_its_globals() {
    if child_task().is_none() {
        let (_, timings) = printed(rerun(&[], "split").env("IR_DUMP", "time"));
        let cores = std::thread::available_parallelism().unwrap().get();
        // One object unoptimised, and one for each core optimised.
        return assert_eq!(timings.matches("generate code").count(), 1 + cores.min(8));
    }
    const FUNCTIONS: u32 = 300;
    let mut text = "@0 = private global i32 0
                    @.steps = private unnamed_addr constant [2 x i32] [i32 3, i32 5]
                    @llvm.used = appending global [1 x ptr] [ptr @f0]
                    define internal i32 @f0(i32 %x) noinline { %r = load i32, ptr @0  ret i32 %r }\n"
        .to_owned();
    for n in 1..=FUNCTIONS {
        let linkage = if n == FUNCTIONS {
            ""
        } else {
            ["internal", "private", "dso_local"][n as usize % 3]
        };
        let previous = n - 1;
        writeln!(
            text,
            "define {linkage} i32 @f{n}(i32 %x) noinline {{
                 %i = and i32 %x, 1
                 %p = getelementptr i32, ptr @.steps, i32 %i
                 %step = load i32, ptr %p
                 %old = load i32, ptr @0
                 %new = add i32 %old, %step
                 store i32 %new, ptr @0
                 %y = add i32 %x, 1
                 %r = call i32 @f{previous}(i32 %y)
                 ret i32 %r
             }}"
        )
        .unwrap();
    }
    for code in at_each_level(&text) {
        let totals = [0, 1].map(|x| call!(code, &format!("f{FUNCTIONS}"), fn(u32) -> u32, x));
        assert_eq!(totals, [FUNCTIONS * 4, FUNCTIONS * 8]);
    }
}

#[test]
fn a_tiny_loop_is_unrolled_unless_its_author_says_no() {
    if let Some(property) = child_task() {
        // Each iteration needs the last, so this loop cannot be vectorised.
        let text = format!(
            r#"define i64 @bits(ptr %p, i64 %n) {{
               entry:
                   br label %loop
               loop:
                   %i = phi i64 [0, %entry], [%next, %loop]
                   %old = phi i64 [0, %entry], [%new, %loop]
                   %slot = getelementptr i64, ptr %p, i64 %i
                   %bit = load i64, ptr %slot
                   %moved = shl i64 %old, 1
                   %new = or i64 %moved, %bit
                   %next = add nuw i64 %i, 1
                   %done = icmp eq i64 %next, %n
                   br i1 %done, label %exit, label %loop, !llvm.loop !0
               exit:
                   ret i64 %new
               }}
               !0 = distinct !{{!0, !{{!"{property}"}}}}"#
        );
        let code = compile(&jit(Opt::Default), text).unwrap();
        let ones = [1_i64; 20];
        return (1..20).for_each(|n| {
            assert_eq!(
                call!(code, "bits", fn(*const i64, i64) -> i64, ones.as_ptr(), n),
                (1 << n) - 1
            )
        });
    }
    let loads = |property| {
        printed(rerun(&[], property).env("IR_DUMP", "opt"))
            .1
            .matches(" = load ")
            .count()
    };
    assert!(loads("llvm.loop.mustprogress") > 1);
    assert_eq!(loads("llvm.loop.unroll.disable"), 1);
}

#[test]
fn a_tiny_loop_that_stores_is_unrolled() {
    if child_task().is_some() {
        let text = "define void @tally(ptr %bytes, i64 %n, ptr %counts) {
                    entry:
                        br label %loop
                    loop:
                        %i = phi i64 [0, %entry], [%next, %loop]
                        %from = getelementptr i8, ptr %bytes, i64 %i
                        %byte = load i8, ptr %from
                        %index = zext i8 %byte to i64
                        %to = getelementptr i32, ptr %counts, i64 %index
                        %old = load i32, ptr %to
                        %new = add i32 %old, 1
                        store i32 %new, ptr %to
                        %next = add nuw i64 %i, 1
                        %done = icmp eq i64 %next, %n
                        br i1 %done, label %exit, label %loop
                    exit:
                        ret void
                    }";
        return drop(compile(&jit(Opt::Default), text).unwrap());
    }
    let (_, optimised) = printed(rerun(&[], "tally").env("IR_DUMP", "opt"));
    assert!(optimised.matches("store i32").count() > 1, "{optimised}");
}

#[test]
fn optimised_functions_and_their_short_loops_start_on_a_cache_line() {
    if child_task().is_some() {
        let text = "define i64 @hash(i64 %n) {
                    entry:
                        br label %loop
                    loop:
                        %i = phi i64 [0, %entry], [%next, %loop]
                        %old = phi i64 [1, %entry], [%new, %loop]
                        %mixed = xor i64 %old, %i
                        %new = mul i64 %mixed, %n
                        %next = add i64 %i, 1
                        %done = icmp eq i64 %next, %n
                        br i1 %done, label %exit, label %loop
                    exit:
                        ret i64 %new
                    }";
        let code = compile(&jit(Opt::Default), text).unwrap();
        return assert_eq!(call!(code, "hash", fn(i64) -> i64, 3), 12);
    }
    let (_, assembly) = printed(rerun(&[], "align").env("IR_DUMP", "asm"));
    assert_eq!(assembly.matches(".p2align\t6").count(), 2, "{assembly}");
}

ir! {
    mod exclusive {
        #[unsafe(trusted)]
        pub fn alone(x: &mut u32, y: &u32);
        #[unsafe(trusted)]
        pub fn called(x: &mut u32, y: &u32);
        #[unsafe(trusted)]
        pub fn renamed(x: &mut u32, y: &u32);
        #[link_name = "renamed"]
        pub unsafe fn raw(x: *mut u32, y: *const u32);

        define void @alone(ptr %x, ptr %y) { call void @called(ptr %x, ptr %y)  ret void }
        define void @called(ptr %x, ptr %y) { store i32 1, ptr %x  ret void }
        define void @renamed(ptr %x, ptr %y) { store i32 2, ptr %x  ret void }
    }
}

#[test]
fn a_mutable_borrow_marks_a_function_noalias_only_if_it_has_no_other_caller() {
    if child_task().is_some() {
        let mut x = 0;
        exclusive::alone(&mut x, &0);
        return assert_eq!(x, 1);
    }
    let (_, dump) = printed(rerun(&[], "noalias").env("IR_DUMP", "ir"));
    let marked: Vec<_> = (dump.lines())
        .filter_map(|line| Some(line.split_once("(ptr noalias")?.0.split_once('@')?.1))
        .collect();
    assert_eq!(
        marked,
        ["alone", "ir.from_rust.called", "ir.from_rust.renamed"]
    );
}

#[test]
fn a_long_chain_needs_little_of_the_callers_stack() {
    let step = |n: u32| {
        format!(
            "b{n}: %v{} = xor i32 %v{n}, {n}  br label %b{}\n",
            n + 1,
            n + 1
        )
    };
    let body: String = (0..10_000).map(step).collect();
    let text = format!("define i32 @f(i32 %v0) {{ br label %b0\n{body} b10000: ret i32 %v10000 }}");
    let thread = std::thread::Builder::new().stack_size(256 << 10);
    for code in thread
        .spawn(move || at_each_level(&text))
        .unwrap()
        .join()
        .unwrap()
    {
        assert_eq!(
            call!(code, "f", fn(u32) -> u32, 1),
            (0..10_000).fold(1, |v, n| v ^ n)
        );
    }
}

#[test]
fn intrinsics_that_need_a_pass_get_it() {
    for code in at_each_level(
        "declare <4 x i32> @llvm.matrix.transpose.v4i32(<4 x i32>, i32, i32)
         define i32 @f(i32 %x) {
             %m = insertelement <4 x i32> zeroinitializer, i32 %x, i32 1
             %t = call <4 x i32> @llvm.matrix.transpose.v4i32(<4 x i32> %m, i32 2, i32 2)
             %r = extractelement <4 x i32> %t, i32 2
             ret i32 %r
         }",
    ) {
        assert_eq!(call!(code, "f", fn(i32) -> i32, 9), 9);
    }
}
