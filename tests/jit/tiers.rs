//! `Opt::Tiered`.

use std::fs;

use ir_runtime::{Code, Format, Jit, Opt, ir};

use crate::{add, call, child_task, compile, jit, namespaces, printed, replace, rerun};

/// `@tier` gives 1 in optimised code, which alone can tell that the load is constant.
const TIER: &str = "define i1 @tier() {
        %slot = alloca i32
        store i32 1, ptr %slot
        %one = load i32, ptr %slot
        %known = call i1 @llvm.is.constant(i32 %one)
        ret i1 %known
    }";

/// A module that takes far longer to optimise than to load.
fn slow_module() -> String {
    let function = |n| {
        format!(
            "define void @f{n}(ptr %p, i64 %n) {{
            br label %loop
         loop:
            %i = phi i64 [0, %0], [%next, %loop]
            %at = getelementptr i32, ptr %p, i64 %i
            %x = load i32, ptr %at  %y = mul i32 %x, {n}  store i32 %y, ptr %at
            %next = add i64 %i, 1  %more = icmp ult i64 %next, %n
            br i1 %more, label %loop, label %end
         end:
            ret void
         }}\n"
        )
    };
    (2..150).map(function).collect()
}

fn is_optimised(code: &Code) -> bool {
    call!(code, "tier", fn() -> bool)
}

/// Runs the calling test in a process of its own, where no other test uses the background threads.
fn is_alone() -> bool {
    child_task().is_some() || {
        printed(&mut rerun(&[], "alone"));
        false
    }
}

#[test]
fn both_tiers_share_state_and_addresses() {
    if !is_alone() {
        return;
    }
    let text = format!(
        r#"@llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 1, ptr @start, ptr null }}]
        @count = internal global i64 0
        @local = internal thread_local global i64 0
        @text = private unnamed_addr constant [2 x i8] c"a\00"
        @methods = internal constant [1 x ptr] [ptr @tier]
        define internal void @start() {{ %n = load i64, ptr @count  %m = add i64 %n, 100  store i64 %m, ptr @count  ret void }}
        define i64 @bump() {{
            %a = load i64, ptr @count  %b = add i64 %a, 1  store i64 %b, ptr @count
            %c = load i64, ptr @local  %d = add i64 %c, 10  store i64 %d, ptr @local
            %r = add i64 %b, %d  ret i64 %r
        }}
        define ptr @string() {{ ret ptr @text }}
        define ptr @method() {{ %p = load ptr, ptr @methods  ret ptr %p }}
        define i1 @through(ptr %p) {{ %r = call i1 %p()  ret i1 %r }}
        {TIER} {}"#,
        slow_module()
    );
    let jit = jit(Opt::Tiered);
    let code = compile(&jit, text).unwrap();
    let addresses = || ["string", "method"].map(|name| call!(code, name, fn() -> *const ()));
    let (early, count) = (addresses(), call!(code, "bump", fn() -> i64));
    assert!(!is_optimised(&code));
    jit.wait();
    assert!(is_optimised(&code));
    assert_eq!([count, call!(code, "bump", fn() -> i64)], [111, 122]);
    assert_eq!(addresses(), early);
    assert_eq!(
        code.get::<fn() -> bool>("tier").unwrap().address(),
        early[1]
    );
    assert!(call!(code, "through", fn(*const ()) -> bool, early[1]));
}

#[test]
fn tail_calls_through_a_pointer_take_no_stack() {
    for ty in ["i64", "{ i64, i64 }"] {
        let text = format!(
            "@next = global ptr @down
             define internal {ty} @down(i64 %n) {{
                 %done = icmp eq i64 %n, 0
                 br i1 %done, label %end, label %on
             on:
                 %m = sub i64 %n, 1  %p = load ptr, ptr @next
                 %r = musttail call {ty} %p(i64 %m)
                 ret {ty} %r
             end:
                 ret {ty} zeroinitializer
             }}
             define i64 @f(i64 %n) {{ call {ty} @down(i64 %n)  ret i64 %n }}"
        );
        let jit = jit(Opt::Tiered);
        let code = compile(&jit, text).unwrap();
        for _ in 0..2 {
            assert_eq!(call!(code, "f", fn(i64) -> i64, 3_000_000), 3_000_000);
            jit.wait();
        }
    }
}

#[test]
fn a_namespace_switches_only_what_has_not_been_replaced() {
    let jit = jit(Opt::Tiered);
    let names = jit.namespace();
    add(
        &names,
        &format!("{TIER} define i32 @f() {{ ret i32 1 }} {}", slow_module()),
    )
    .unwrap();
    add(
        &names,
        "declare i1 @tier()  define i1 @ask() { %r = call i1 @tier()  ret i1 %r }",
    )
    .unwrap();
    replace(&names, "define i32 @f() { ret i32 2 }").unwrap();
    jit.wait();
    assert!(call!(names, "tier", fn() -> bool) && call!(names, "ask", fn() -> bool));
    assert_eq!(call!(names, "f", fn() -> i32), 2);
}

#[test]
fn a_module_that_cannot_be_taken_apart_is_optimised_at_once() {
    let jumps = "@targets = internal constant [1 x ptr] [ptr blockaddress(@jump, %end)]
        define void @jump() { %p = load ptr, ptr @targets  indirectbr ptr %p, [label %end]  end: ret void }";
    let params: Vec<_> = (0..12).map(|n| format!("i64 %p{n}")).collect();
    let every_register = format!(
        "@p = global ptr @f  define preserve_nonecc i64 @f({}) {{ ret i64 %p11 }}",
        params.join(", ")
    );
    let prologue = "@p = global ptr @f  define void @f() prologue i32 0 { ret void }";
    let escape = "define void @f() { %a = alloca i64  call void (...) @llvm.localescape(ptr %a)  ret void }
        define ptr @g(ptr %frame) { %a = call ptr @llvm.localrecover(ptr @f, ptr %frame, i32 0)  ret ptr %a }";
    for text in [jumps, &every_register, prologue, escape] {
        let code = compile(&jit(Opt::Tiered), format!("{TIER} {text}")).unwrap();
        assert!(is_optimised(&code), "{text}");
    }
}

#[test]
fn the_address_of_a_function_keeps_its_alignment_and_its_kcfi_type() {
    let text = r#"@pointers = global [2 x ptr] [ptr @g, ptr @h]
        @typed = global ptr @f
        define i64 @f() !kcfi_type !1 { ret i64 1000 }
        define i64 @g() align 256 { ret i64 0 }
        define i64 @h() align 256 { ret i64 1 }
        define i64 @test() {
            %both = load volatile <2 x ptr>, ptr @pointers, align 8
            %numbers = ptrtoint <2 x ptr> %both to <2 x i8>
            %low = bitcast <2 x i8> %numbers to i16
            %misaligned = zext i16 %low to i64
            %f = load volatile ptr, ptr @typed
            %r = call i64 %f() [ "kcfi"(i32 1234) ]
            %sum = add i64 %r, %misaligned
            ret i64 %sum
        }
        !llvm.module.flags = !{!0}
        !0 = !{i32 4, !"kcfi", i32 1}
        !1 = !{i32 1234}"#;
    for (jit, names) in namespaces() {
        let code = compile(&jit, text).unwrap();
        add(&names, text).unwrap();
        for _before_and_after in 0..2 {
            assert_eq!(call!(code, "test", fn() -> i64), 1000);
            assert_eq!(call!(names, "test", fn() -> i64), 1000);
            jit.wait();
        }
    }
}

#[test]
fn the_first_tier_stays_if_the_second_fails() {
    let text = "declare void @absent()
        define i1 @tier() {
            %slot = alloca i32  store i32 1, ptr %slot  %one = load i32, ptr %slot
            %known = call i1 @llvm.is.constant(i32 %one)
            br i1 %known, label %optimised, label %end
        optimised:
            call void @absent()  br label %end
        end:
            ret i1 %known
        }";
    assert!(compile(&jit(Opt::Default), text).is_err());
    let jit = jit(Opt::Tiered);
    let code = compile(&jit, text).unwrap();
    jit.wait();
    assert!(!is_optimised(&code));
}

#[test]
fn a_hit_in_the_cache_skips_the_first_tier() {
    let counter = "@n = internal global i32 0  define i32 @next() { %a = load i32, ptr @n  %b = add i32 %a, 1  store i32 %b, ptr @n  ret i32 %b }";
    for text in [
        format!("{TIER} define i32 @next() {{ ret i32 1 }}"),
        format!("{TIER} {counter}"),
    ] {
        let folder = tempfile::tempdir().unwrap();
        let cached = || {
            Jit::builder()
                .opt(Opt::Tiered)
                .cache_dir(folder.path())
                .build()
                .unwrap()
        };
        let jit = cached();
        let first = compile(&jit, &text).unwrap();
        assert_eq!(call!(first, "next", fn() -> i32), 1);
        jit.wait();
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        let second = compile(&cached(), &text).unwrap();
        assert!(is_optimised(&second));
        assert_eq!(call!(second, "next", fn() -> i32), 1);
    }
}

#[test]
fn dropping_a_module_cancels_its_work() {
    if !is_alone() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let jit = Jit::builder()
        .opt(Opt::Tiered)
        .cache_dir(folder.path())
        .build()
        .unwrap();
    // These keep every background thread busy.
    let busy =
        Vec::from_iter((0..4).map(|_| compile(&crate::jit(Opt::Tiered), slow_module()).unwrap()));
    drop(compile(&jit, TIER).unwrap());
    jit.wait();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 0);
    // The process exits in the middle of their second tiers.
    std::mem::forget(busy);
}

ir! {
    #[checked]
    mod counter {
        pub fn add(step: i32) -> i32;

        @total = internal global i32 0
        define i32 @add(i32 %step) {
            %old = load i32, ptr @total
            %new = add nsw i32 %old, %step
            store i32 %new, ptr @total
            ret i32 %new
        }
    }
}

#[test]
fn the_process_wide_instances_take_the_global_jit() {
    if !is_alone() {
        return;
    }
    let folder = tempfile::tempdir().unwrap();
    let builder = Jit::builder().opt(Opt::Tiered).cache_dir(folder.path());
    let jit = builder.build_global().unwrap();
    assert!(Jit::builder().build_global().is_err());
    assert_eq!(counter::add(2), 2);
    jit.wait();
    assert_eq!(counter::add(3), 5);
    assert!(std::panic::catch_unwind(|| counter::add(i32::MAX)).is_err());
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
fn the_first_free_function_settles_the_global_jit() {
    if is_alone() {
        counter::add(0);
        let error = Jit::builder().build_global().unwrap_err();
        assert!(error.to_string().contains("exists already"), "{error}");
    }
}

#[test]
fn a_file_gets_the_default_passes() {
    let text = |opt| counter::module().opt(opt).text(Format::Ir).unwrap();
    assert_eq!(text(Opt::Tiered), text(Opt::Default));
}
