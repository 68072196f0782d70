//! Modules that see each other.

use std::mem::transmute;
use std::sync::Mutex;
use std::sync::atomic::{AtomicI64, Ordering};
use std::thread;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{ErrorKind, Jit, Namespace};

use crate::support::text::assert_contains;
use crate::{add, at_each_level, call, namespaces, panic_of, replace, sample};

fn constant(name: &str, value: i64) -> String {
    format!("define i64 @{name}() {{ ret i64 {value} }}")
}

const CALLS_F: &str = "declare i64 @f()  define i64 @g() { %r = call i64 @f()  ret i64 %r }";

#[test]
fn a_replacement_reaches_every_old_caller() {
    for (jit, names) in namespaces() {
        let first = "@pointer = global ptr @f
            @alias = alias i64 (), ptr @beside
            define i64 @f() { ret i64 1 }
            define i64 @beside() { %r = call i64 @f()  ret i64 %r }
            define i64 @indirect() { %p = load ptr, ptr @pointer  %r = call i64 %p()  ret i64 %r }";
        add(&names, first).unwrap();
        add(&names, CALLS_F).unwrap();
        let once = names.compile(sample(&Context::create(), CALLS_F)).unwrap();
        let f = names.get::<fn() -> i64>("f").unwrap();
        // SAFETY: the variable is a pointer.
        let stored: *const () = unsafe { *names.global("pointer").unwrap() };
        // SAFETY: `@f` has this type.
        let raw: extern "C" fn() -> i64 = unsafe { transmute(f.address()) };
        assert_eq!(stored, f.address());
        for value in 1..4 {
            let by_name = ["f", "g", "beside", "alias", "indirect"]
                .map(|name| call!(names, name, fn() -> i64));
            assert_eq!(by_name, [value; 5]);
            // SAFETY: it returns a constant.
            assert_eq!(
                [unsafe { f.call() }, raw(), call!(once, "g", fn() -> i64)],
                [value; 3]
            );
            replace(&names, &constant("f", value + 1)).unwrap();
            jit.wait();
            // SAFETY: nothing is running.
            unsafe { names.collect() };
        }
    }
}

#[test]
fn variables_are_shared_and_outlive_their_code() {
    let counter = |step| {
        format!(
        "@hits = global i64 100
         define void @hit() {{ %n = load i64, ptr @hits  %m = add i64 %n, {step}  store i64 %m, ptr @hits  ret void }}"
    )
    };
    for (jit, names) in namespaces() {
        add(&names, &counter(1)).unwrap();
        add(&names, "@hits = external dso_local constant i64  define i64 @read() { %n = load i64, ptr @hits  ret i64 %n }").unwrap();
        let hits: *mut i64 = names.global("hits").unwrap();
        call!(names, "hit", fn());
        replace(&names, &counter(10)).unwrap();
        jit.wait();
        // SAFETY: nothing is running.
        unsafe { names.collect() };
        call!(names, "hit", fn());
        // SAFETY: the namespace is alive.
        assert_eq!(
            [unsafe { *hits }, call!(names, "read", fn() -> i64)],
            [111; 2]
        );
    }
}

#[test]
fn global_checks_size_and_alignment() {
    let text = "@wide = global i64 7  @bytes = global [8 x i8] zeroinitializer, align 1
        @own = internal global i64 0  @local = thread_local global i64 0  define void @f() { ret void }";
    let ([_, code], [(_, names), ..]) = (at_each_level(text), namespaces());
    add(&names, text).unwrap();
    for (name, expected) in [
        ("bytes", "aligned to 1 bytes, not 8"),
        ("local", "thread-local"),
        ("own", "no variable `own`"),
        ("f", "no variable `f`"),
    ] {
        for error in [code.global::<i64>(name), names.global(name)].map(Result::unwrap_err) {
            assert_contains(&error.to_string(), &[expected]);
        }
    }
    let error = code.global::<i32>("wide").unwrap_err();
    assert_eq!(
        error.to_string(),
        "`@wide` cannot be used as `i32`: it takes 8 bytes, not 4"
    );
    // SAFETY: the code is alive.
    assert_eq!(unsafe { *code.global::<u64>("wide").unwrap() }, 7);
}

#[test]
fn each_thread_has_one_copy_of_a_shared_thread_local() {
    for (jit, names) in namespaces() {
        let bump = |name| {
            format!(
                "define i32 @{name}() {{ %n = load i32, ptr @t  %m = add i32 %n, 1  store i32 %m, ptr @t  ret i32 %m }}"
            )
        };
        add(
            &names,
            &format!("@t = thread_local global i32 5  {}", bump("a")),
        )
        .unwrap();
        add(
            &names,
            &format!("@t = external thread_local global i32  {}", bump("b")),
        )
        .unwrap();
        let both = || ["b", "a"].map(|name| call!(names, name, fn() -> i32));
        assert_eq!(both(), [6, 7]);
        jit.wait();
        assert_eq!(
            thread::scope(|scope| scope.spawn(both).join().unwrap()),
            [6, 7]
        );
        assert_eq!(both(), [8, 9]);
    }
}

#[test]
fn a_conflict_is_an_error_that_changes_nothing() {
    use ErrorKind::{Link, Signature};
    let names = Jit::new().unwrap().namespace();
    let first =
        "%S = type { i32, i64 }  @v = global %S zeroinitializer, align 8  @c = constant i8 1
        define i64 @f() { ret i64 1 }  define void @copy(ptr byval(%S) %s) { ret void }";
    add(&names, first).unwrap();
    type Step = fn(&Namespace, &str) -> Result<(), ir_runtime::Error>;
    let cases: [(Step, &str, ErrorKind, &str); 14] = [
        (
            add,
            "define i64 @f() { ret i64 2 }",
            Link,
            "`@f` is already defined",
        ),
        (
            add,
            "@v = global { i32, i64 } zeroinitializer",
            Link,
            "`@v` is already defined",
        ),
        (
            add,
            "declare i32 @f()",
            Signature,
            "`@f` is `i32 ()` here, but `i64 ()` in the namespace",
        ),
        (add, "declare fastcc i64 @f()", Signature, "with `fastcc`"),
        (
            add,
            "declare void @copy(ptr)",
            Signature,
            "`byval` on parameter 1",
        ),
        (
            add,
            "declare void @copy(ptr byval(i8))",
            Signature,
            "`@copy`",
        ),
        (
            add,
            "@f = external global i64",
            Signature,
            "`@f` is `i64` here",
        ),
        (
            add,
            "%S = type { i32, i32 }  @v = external global %S",
            Signature,
            "`@v`",
        ),
        (
            add,
            "@v = external global { i32, i64 }, align 64",
            Signature,
            "aligned to 8",
        ),
        (
            add,
            "@v = external thread_local global { i32, i64 }",
            Signature,
            "`thread_local`",
        ),
        (
            replace,
            "define i32 @f() { ret i32 2 }",
            Signature,
            "`i32 ()` here",
        ),
        (
            replace,
            "define fastcc i64 @f() { ret i64 2 }",
            Signature,
            "`fastcc`",
        ),
        (replace, "@c = constant i8 2", Link, "cannot be replaced"),
        (
            replace,
            "declare i64 @absent()  define i64 @f() { %r = call i64 @absent()  ret i64 %r }",
            Link,
            "`absent`",
        ),
    ];
    for (step, text, kind, expected) in cases {
        let error = step(&names, &format!("{}\n{text}", constant("new", 0))).unwrap_err();
        assert_contains(&error.to_string(), &[expected]);
        assert_eq!(error.kind(), kind, "{text}");
        assert!(names.get::<fn() -> i64>("new").is_err());
        assert_eq!(call!(names, "f", fn() -> i64), 1);
    }
    assert!(names.lazy("f", |_| unreachable!()).is_err());
    add(&names, "%T = type { i32, i64 }  @v = external global %T  @c = external global [0 x i8]  declare void @copy(ptr byval(%T))").unwrap();
}

#[test]
fn weak_definitions_give_way_and_local_ones_stay_apart() {
    let text = |n| {
        format!(
            "@shared = linkonce_odr constant i64 {n}
         define weak i64 @weak() {{ ret i64 {n}0 }}
         define internal i64 @own() {{ ret i64 {n}00 }}
         define i64 @sum{n}() {{
             %a = load i64, ptr @shared  %b = call i64 @weak()  %c = call i64 @own()
             %d = add i64 %a, %b  %e = add i64 %d, %c  ret i64 %e
         }}"
        )
    };
    for (_, names) in namespaces() {
        (1..3).for_each(|n| add(&names, &text(n)).unwrap());
        assert_eq!(call!(names, "sum2", fn() -> i64), 211);
    }
}

#[test]
fn a_module_calls_its_own_copy_of_an_inline_function() {
    let names = Jit::new().unwrap().namespace();
    for n in 1..3 {
        let text = format!(
            "define linkonce_odr i64 @f() {{ ret i64 {n} }}  define i64 @g{n}() {{ %r = call i64 @f()  ret i64 %r }}"
        );
        add(&names, &text).unwrap();
    }
    assert_eq!(
        ["f", "g1", "g2"].map(|name| call!(names, name, fn() -> i64)),
        [1, 1, 2]
    );
}

#[test]
fn a_failed_guard_panics() {
    ir_runtime::ir! {
        #[checked]
        mod guarded {
            define i64 @divide(i64 %a, i64 %b) {
                %r = udiv i64 %a, %b
                ret i64 %r
            }
        }
    }
    let expected = panic_of(|| guarded::divide(1, 0));
    for (jit, names) in namespaces() {
        let context = Context::create();
        names
            .add(guarded::module().build(&context).unwrap())
            .unwrap();
        let divide = |by| call!(names, "divide", fn(i64, i64) -> i64, 6, by);
        assert_eq!(panic_of(|| divide(0)), expected);
        jit.wait();
        assert_eq!(panic_of(|| divide(0)), expected);
        assert_eq!(divide(3), 2);
    }
}

#[test]
fn modules_need_not_agree_on_extension() {
    for (_, names) in namespaces() {
        add(
            &names,
            "define i32 @widen(i8 signext %x) { %r = sext i8 %x to i32  ret i32 %r }",
        )
        .unwrap();
        add(&names, "declare i32 @widen(i8)  define i32 @f(i32 %x) { %n = trunc i32 %x to i8  %r = call i32 @widen(i8 %n)  ret i32 %r }").unwrap();
        assert_eq!(call!(names, "f", fn(i32) -> i32, 0x12ff), -1);
    }
}

#[test]
fn a_namespace_comes_before_the_process_and_compile_adds_nothing() {
    for (_, names) in namespaces() {
        add(&names, "define i32 @abs(i32 %x) { ret i32 9 }").unwrap();
        let text =
            "declare i32 @abs(i32)  define i32 @f() { %r = call i32 @abs(i32 -1)  ret i32 %r }";
        let once = names.compile(sample(&Context::create(), text)).unwrap();
        assert!(names.get::<fn() -> i32>("f").is_err());
        drop(names);
        assert_eq!(call!(once, "f", fn() -> i32), 9);
    }
}

/// A module whose constructor notes `n`, whose destructor notes `-n`, and whose function notes `10 * n`.
fn noting(function: &str, n: i64) -> String {
    format!(
        "@llvm.global_ctors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 1, ptr @start, ptr null }}]
         @llvm.global_dtors = appending global [1 x {{ i32, ptr, ptr }}] [{{ i32, ptr, ptr }} {{ i32 1, ptr @end, ptr null }}]
         declare void @relay(i64)
         define internal void @start() {{ call void @relay(i64 {n})  ret void }}
         define internal void @end() {{ call void @relay(i64 -{n})  ret void }}
         define void @{function}() {{ call void @relay(i64 {n}0)  ret void }}"
    )
}

#[test]
fn constructors_run_in_order_before_a_call_and_destructors_in_reverse() {
    static NOTES: Mutex<Vec<i64>> = Mutex::new(Vec::new());
    extern "C" fn note(n: i64) {
        NOTES.lock().unwrap().push(n);
    }
    let taken = || std::mem::take(&mut *NOTES.lock().unwrap());
    // SAFETY: the declaration has this type.
    let jit = unsafe { Jit::builder().symbol("note", note as *const ()) };
    let names = jit.build().unwrap().namespace();
    add(
        &names,
        "declare void @note(i64)  define void @relay(i64 %n) { call void @note(i64 %n)  ret void }",
    )
    .unwrap();
    add(&names, &noting("a", 1)).unwrap();
    add(&names, &noting("b", 2)).unwrap();
    let a = names.get::<fn()>("a").unwrap();
    // SAFETY: it has this type.
    let raw: extern "C" fn() = unsafe { transmute(a.address()) };
    assert_eq!(taken(), []);
    raw();
    assert_eq!(taken(), [1, 2, 10]);

    replace(&names, &noting("a", 3)).unwrap();
    let once = names
        .compile(sample(&Context::create(), noting("c", 4)))
        .unwrap();
    // SAFETY: it has this type.
    unsafe { transmute::<*const (), extern "C" fn()>(once.get::<fn()>("c").unwrap().address())() };
    raw();
    assert_eq!(taken(), [3, 4, 40, 30]);
    drop(once);
    // SAFETY: nothing is running.
    unsafe { names.collect() };
    assert_eq!(taken(), [-4, -1]);
    drop(names);
    assert_eq!(taken(), []);
    drop(a);
    assert_eq!(taken(), [-3, -2]);
}

#[test]
fn a_constructor_that_panics_disables_only_its_module() {
    let names = Jit::new().unwrap().namespace();
    names
        .lazy("relay", |context| Ok(sample(context, "")))
        .unwrap();
    add(&names, &noting("a", 1)).unwrap();
    add(&names, &constant("f", 5)).unwrap();
    assert_contains(&panic_of(|| call!(names, "a", fn())), &["`@relay`"]);
    assert_contains(
        &panic_of(|| call!(names, "a", fn())),
        &["a constructor of its module"],
    );
    assert_eq!(call!(names, "f", fn() -> i64), 5);
    replace(&names, "define void @relay(i64 %n) { ret void }").unwrap();
}

#[test]
fn a_running_thread_sees_a_replacement() {
    for (_, names) in namespaces() {
        add(&names, &constant("f", 0)).unwrap();
        let spin = "@turns = global i64 0
            declare i64 @f() readnone willreturn
            define i64 @spin() {
                br label %again
            again:
                atomicrmw add ptr @turns, i64 1 seq_cst
                %r = call i64 @f()
                %done = icmp ne i64 %r, 0
                br i1 %done, label %end, label %again
            end:
                ret i64 %r
            }";
        add(&names, spin).unwrap();
        // SAFETY: the namespace outlives the reference, and the IR accesses it atomically.
        let turns: &AtomicI64 = unsafe { &*names.global("turns").unwrap() };
        thread::scope(|scope| {
            let spinner = scope.spawn(|| call!(names, "spin", fn() -> i64));
            while turns.load(Ordering::SeqCst) < 2 {
                thread::yield_now();
            }
            replace(&names, &constant("f", 7)).unwrap();
            assert_eq!(spinner.join().unwrap(), 7);
        });
    }
}
