//! Functions that are compiled on their first call.

use std::mem::transmute;
use std::sync::atomic::{AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Barrier};
use std::thread;

use ir_runtime::{Jit, Namespace};

use crate::support::text::assert_contains;
use crate::support::threads::on_threads;
use crate::{add, call, namespaces, panic_of, replace, sample};

/// Makes `name` lazy. Each attempt takes the next of `texts`, and the result counts the attempts.
fn lazy(names: &Namespace, name: &str, texts: &[&str]) -> Arc<AtomicUsize> {
    let texts: Vec<_> = texts.iter().map(|&text| text.to_owned()).collect();
    let attempts = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&attempts);
    names
        .lazy(name, move |context| {
            Ok(sample(context, &texts[counter.fetch_add(1, SeqCst)]))
        })
        .unwrap();
    attempts
}

const F: &str = "define i64 @f(i64 %x) { %r = add i64 %x, 1  ret i64 %r }";
const G: &str =
    "declare i64 @f(i64)  define i64 @g(i64 %x) { %r = call i64 @f(i64 %x)  ret i64 %r }";

#[test]
fn many_threads_compile_it_once() {
    for (_, names) in namespaces() {
        let attempts = lazy(&names, "f", &[F]);
        add(&names, G).unwrap();
        names.get::<fn(i64) -> i64>("f").unwrap().address();
        assert_eq!(attempts.load(SeqCst), 0);
        let barrier = Barrier::new(8);
        on_threads(8, |n| {
            barrier.wait();
            assert_eq!(call!(names, ["f", "g"][n % 2], fn(i64) -> i64, 4), 5);
        });
        assert_eq!(attempts.load(SeqCst), 1);
    }
}

#[test]
fn functions_may_need_each_other() {
    let parity = |own, other, at_zero| {
        format!(
            "declare i1 @{other}(i32)
         define i1 @{own}(i32 %n) {{
             %zero = icmp eq i32 %n, 0
             br i1 %zero, label %end, label %on
         end:
             ret i1 {at_zero}
         on:
             %m = sub i32 %n, 1
             %r = musttail call i1 @{other}(i32 %m)
             ret i1 %r
         }}"
        )
    };
    for (_, names) in namespaces() {
        lazy(&names, "even", &[&parity("even", "odd", true)]);
        let odd = lazy(&names, "odd", &[&parity("odd", "even", false)]);
        assert!(call!(names, "even", fn(i32) -> bool, 0));
        assert_eq!(odd.load(SeqCst), 0);
        assert!(!call!(names, "even", fn(i32) -> bool, 1_000_001));
    }
}

#[test]
fn a_failure_panics_and_may_be_tried_again() {
    let missing =
        "declare i64 @absent()  define i64 @f(i64 %x) { %r = call i64 @absent()  ret i64 %r }";
    for (_, names) in namespaces() {
        lazy(
            &names,
            "f",
            &[
                missing,
                "define i32 @f() { ret i32 0 }",
                "define void @other() { ret void }",
                F,
            ],
        );
        add(&names, &G.replace("@g(i64 %x)", "@g(i64 %x) nounwind")).unwrap();
        for expected in [
            "nothing defines `absent`",
            "is `i32 ()` here",
            "does not export a function `@f`",
        ] {
            let message = panic_of(|| call!(names, "g", fn(i64) -> i64, 1));
            assert_contains(&message, &["the lazy function `@f`", expected]);
        }
        assert!(names.get::<fn()>("other").is_err());
        assert_eq!(call!(names, "g", fn(i64) -> i64, 1), 2);
    }
}

#[test]
fn a_handle_of_the_wrong_type_panics() {
    let names = Jit::new().unwrap().namespace();
    lazy(&names, "f", &[F]);
    let wrong = names.get::<fn(f64) -> f64>("f").unwrap();
    assert_eq!(call!(names, "f", fn(i64) -> i64, 1), 2);
    // SAFETY: it panics before any code runs.
    assert_contains(
        &panic_of(|| unsafe { wrong.call(1.0) }),
        &["cannot be called as"],
    );
}

#[test]
fn a_closure_may_use_the_namespace_but_not_its_own_function() {
    let names = Jit::new().unwrap().namespace();
    let (inner, mut is_first) = (names.clone(), true);
    names
        .lazy("g", move |context| {
            if std::mem::take(&mut is_first) {
                call!(inner, "g", fn(i64) -> i64, 0);
            }
            add(&inner, F)?;
            Ok(sample(context, G))
        })
        .unwrap();
    assert_contains(
        &panic_of(|| call!(names, "g", fn(i64) -> i64, 1)),
        &["the closure that builds it"],
    );
    assert_eq!(call!(names, "g", fn(i64) -> i64, 1), 2);
}

#[test]
fn closures_that_call_each_other_from_two_threads_do_not_deadlock() {
    let names = Jit::new().unwrap().namespace();
    let barrier = Arc::new(Barrier::new(2));
    for (own, other) in [("a", "b"), ("b", "a")] {
        let mut first_attempt = Some((names.clone(), Arc::clone(&barrier)));
        let text = F.replace("@f", &format!("@{own}"));
        names
            .lazy(own, move |context| {
                if let Some((names, barrier)) = first_attempt.take() {
                    barrier.wait();
                    call!(names, other, fn(i64) -> i64, 0);
                }
                Ok(sample(context, &text))
            })
            .unwrap();
    }
    let threads = ["a", "b"].map(|name| {
        let names = names.clone();
        thread::spawn(move || call!(names, name, fn(i64) -> i64, 1))
    });
    let mut results = threads.map(|thread| thread.join().ok());
    results.sort_unstable();
    assert_eq!(results, [None, Some(2)]);
}

#[test]
fn a_vector_passes_a_stub_that_preserves_its_register() {
    let names = Jit::new().unwrap().namespace();
    let callee = "define preserve_allcc i64 @f(<8 x i64> %v) { %r = extractelement <8 x i64> %v, i32 7  ret i64 %r }";
    lazy(&names, "f", &[callee]);
    let caller = "declare preserve_allcc i64 @f(<8 x i64>)
        define i64 @g() { %r = call preserve_allcc i64 @f(<8 x i64> splat (i64 3))  ret i64 %r }";
    add(&names, caller).unwrap();
    assert_eq!(call!(names, "g", fn() -> i64), 3);
}

#[test]
fn a_replacement_spares_the_build() {
    let names = Jit::new().unwrap().namespace();
    let attempts = lazy(&names, "f", &[]);
    add(&names, G).unwrap();
    assert!(add(&names, F).is_err());
    replace(&names, F).unwrap();
    assert_eq!(call!(names, "g", fn(i64) -> i64, 1), 2);
    assert_eq!(Arc::strong_count(&attempts), 1, "the closure is dropped");
}

#[test]
fn arguments_of_every_type_arrive() {
    // Each has a value, and the instruction that reads 3 out of it.
    let kinds = [
        ("i8 signext", "3", "sext i8 % to i64"),
        ("i128", "3", "trunc i128 % to i64"),
        ("double", "3.0", "fptosi double % to i64"),
        (
            "<4 x i64>",
            "<i64 0, i64 0, i64 0, i64 3>",
            "extractelement <4 x i64> %, i32 3",
        ),
        (
            "<8 x i64>",
            "splat (i64 3)",
            "extractelement <8 x i64> %, i32 7",
        ),
        (
            "{ float, i64 }",
            "{ float 0.0, i64 3 }",
            "extractvalue { float, i64 } %, 1",
        ),
        ("ptr byval([5 x i64])", "@three", "load i64, ptr %"),
        ("i64", "3", "add i64 %, 0"),
    ];
    for convention in ["ccc", "fastcc", "tailcc", "swiftcc", "preserve_mostcc"] {
        let kinds = kinds.repeat(3);
        let list = |item: &dyn Fn(usize, &str, &str) -> String| {
            let items = kinds
                .iter()
                .enumerate()
                .map(|(n, (ty, value, _))| item(n, ty, value));
            items.collect::<Vec<_>>().join(", ")
        };
        let step = |(n, (_, _, read)): (usize, &(_, _, &str))| {
            format!(
                "%v{n} = {}  %s{} = add i64 %s{n}, %v{n}\n",
                read.replace('%', &format!("%p{n}")),
                n + 1
            )
        };
        let body: String = kinds.iter().enumerate().map(step).collect();
        let (params, arguments) = (
            list(&|n, ty, _| format!("{ty} %p{n}")),
            list(&|_, ty, value| format!("{ty} {value}")),
        );
        let callee = format!(
            "define {convention} i64 @f({params}) {{ %s0 = add i64 0, 0\n{body} ret i64 %s24 }}"
        );
        let caller = format!(
            "@three = private constant [5 x i64] [i64 3, i64 0, i64 0, i64 0, i64 0]
             declare {convention} i64 @f({params})
             define i64 @g() {{ %r = call {convention} i64 @f({arguments})  ret i64 %r }}"
        );
        let names = Jit::new().unwrap().namespace();
        lazy(&names, "f", &[&callee]);
        add(&names, &caller).unwrap();
        assert_eq!(
            [(); 2].map(|()| call!(names, "g", fn() -> i64)),
            [72; 2],
            "{convention}"
        );
    }
}

#[test]
fn results_of_every_type_come_back() {
    let kinds = [
        (
            "[9 x i64]",
            "insertvalue [9 x i64] zeroinitializer, i64 3, 8",
            "extractvalue [9 x i64] %r, 8",
        ),
        (
            "{ i64, double }",
            "insertvalue { i64, double } zeroinitializer, i64 3, 0",
            "extractvalue { i64, double } %r, 0",
        ),
        (
            "<64 x i64>",
            "insertelement <64 x i64> zeroinitializer, i64 3, i32 63",
            "extractelement <64 x i64> %r, i32 63",
        ),
        ("i512", "add i512 1, 2", "trunc i512 %r to i64"),
        ("i128", "add i128 1, 2", "trunc i128 %r to i64"),
    ];
    for (ty, make, read) in kinds {
        for (jit, names) in namespaces() {
            // The internal function gets a stub for its tiers.
            let callee = format!(
                "@pointer = global ptr @make
                 define internal {ty} @make() {{ %r = {make}  ret {ty} %r }}
                 define {ty} @f() {{ %p = load ptr, ptr @pointer  %r = call {ty} %p()  ret {ty} %r }}"
            );
            lazy(&names, "f", &[&callee]);
            add(&names, &format!("declare {ty} @f()  define i64 @g() {{ %r = call {ty} @f()  %n = {read}  ret i64 %n }}")).unwrap();
            assert_eq!(call!(names, "g", fn() -> i64), 3, "{ty}");
            jit.wait();
            assert_eq!(call!(names, "g", fn() -> i64), 3, "{ty}");
        }
    }
}

#[test]
fn variadic_arguments_arrive() {
    let names = Jit::new().unwrap().namespace();
    let print = "declare i32 @vsnprintf(ptr, i64, ptr, ptr)
        define void @print(ptr %to, ptr %format, ...) {
            %list = alloca [4 x i64]
            call void @llvm.va_start(ptr %list)
            call i32 @vsnprintf(ptr %to, i64 16, ptr %format, ptr %list)
            call void @llvm.va_end(ptr %list)
            ret void
        }";
    lazy(&names, "print", &[print]);
    let caller = r#"@format = private constant [8 x i8] c"%d %.1f\00"
        declare void @print(ptr, ptr, ...)
        define void @f(ptr %to) { call void (ptr, ptr, ...) @print(ptr %to, ptr @format, i32 7, double 2.5)  ret void }"#;
    add(&names, caller).unwrap();
    let mut text = [0_u8; 16];
    call!(names, "f", fn(*mut u8), text.as_mut_ptr());
    assert!(text.starts_with(b"7 2.5\0"), "{text:?}");
}

#[test]
fn its_address_can_be_called_before_it_is_built() {
    type Wide = fn(i64, f64, i64, i64, i64, i64, i64, i64, i64, i64, f32) -> f64;
    let text =
        "define double @f(i64 %a, double %x, i64, i64, i64, i64, i64, i64, i64, i64 %z, float %y) {
            %n = sub i64 %z, %a  %m = sitofp i64 %n to double  %w = fpext float %y to double
            %s = fadd double %m, %x  %r = fmul double %s, %w  ret double %r
        }";
    let names = Jit::new().unwrap().namespace();
    lazy(&names, "f", &[text]);
    // SAFETY: it has this type.
    let raw: extern "C" fn(i64, f64, i64, i64, i64, i64, i64, i64, i64, i64, f32) -> f64 =
        unsafe { transmute(names.get::<Wide>("f").unwrap().address()) };
    assert_eq!(
        [(); 2].map(|()| raw(1, 0.5, 0, 0, 0, 0, 0, 0, 0, 10, 2.0)),
        [19.0; 2]
    );
}
