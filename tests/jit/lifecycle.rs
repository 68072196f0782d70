//! Constructors and destructors.

use std::cell::RefCell;

use ir_runtime::{Code, Jit, Opt};

use crate::support::threads::on_threads;
use crate::{LEVELS, call, child_task, compile, printed, rerun};

thread_local! {
    static EVENTS: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
    static CURRENT: RefCell<Option<Code>> = const { RefCell::new(None) };
}

fn noting(opt: Opt, text: &str) -> Code {
    extern "C" fn note(event: usize) {
        EVENTS.with_borrow_mut(|events| events.push(event));
    }
    extern "C" fn reenter() {
        CURRENT.with_borrow(|code| call!(code.as_ref().unwrap(), "f", fn()));
    }
    // SAFETY: the declarations have these types.
    let jit = unsafe {
        Jit::builder()
            .symbol("note", note as *const ())
            .symbol("reenter", reenter as *const ())
    };
    let text = format!(
        "declare void @note(i64)\ndefine void @f() {{ call void @note(i64 0)  ret void }}\n{text}"
    );
    compile(&jit.opt(opt).build().unwrap(), text).unwrap()
}

const ORDERED: &str = r#"
    %entry = type { i32, ptr, ptr }
    @llvm.global_ctors = appending global [2 x %entry] [%entry { i32 200, ptr @two, ptr null }, %entry { i32 100, ptr @one, ptr null }]
    @llvm.global_dtors = appending global [2 x %entry] [%entry { i32 100, ptr @seven, ptr null }, %entry { i32 200, ptr @six, ptr null }]
    @hook = constant ptr @three, section ".init_array"
    declare i32 @atexit(ptr)
    declare i32 @__cxa_atexit(ptr, ptr, ptr)
    define internal void @one() { call void @note(i64 1)  call i32 @atexit(ptr @five)  ret void }
    define internal void @two() {
        call void @note(i64 2)
        call i32 @__cxa_atexit(ptr @note, ptr inttoptr (i64 4 to ptr), ptr null)
        ret void
    }
    define internal void @three() { call void @note(i64 3)  ret void }
    define internal void @five() { call void @note(i64 5)  ret void }
    define internal void @six() { call void @note(i64 6)  ret void }
    define internal void @seven() { call void @note(i64 7)  ret void }"#;

#[test]
fn constructors_run_before_the_first_call_and_destructors_at_drop() {
    for opt in LEVELS {
        let code = noting(opt, ORDERED);
        code.get::<fn()>("f").unwrap();
        assert_eq!(EVENTS.take(), [0_usize; 0]);
        call!(code, "f", fn());
        call!(code, "f", fn());
        assert_eq!(EVENTS.take(), [1, 2, 3, 0, 0]);
        drop(code);
        assert_eq!(EVENTS.take(), [4, 5, 6, 7]);
    }
}

#[test]
fn a_module_that_is_never_called_runs_nothing() {
    drop(noting(Opt::Default, ORDERED));
    assert_eq!(EVENTS.take(), [0_usize; 0]);
}

#[test]
fn racing_first_calls_wait_for_one_constructor() {
    let code = noting(
        Opt::Default,
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @start, ptr null }]
         @runs = global i32 0
         declare i32 @usleep(i32)
         define internal void @start() { call i32 @usleep(i32 20000)  atomicrmw add ptr @runs, i32 1 seq_cst  ret void }
         define i32 @count() { %r = load atomic i32, ptr @runs seq_cst, align 4  ret i32 %r }",
    );
    on_threads(4, |_| assert_eq!(call!(code, "count", fn() -> i32), 1));
}

#[test]
fn a_constructor_may_call_back_into_its_module() {
    let code = noting(
        Opt::None,
        "@llvm.global_ctors = appending global [1 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 1, ptr @reenter, ptr null }]
         declare void @reenter()",
    );
    CURRENT.set(Some(code.clone()));
    call!(code, "f", fn());
    CURRENT.take();
    assert_eq!(EVENTS.take(), [0, 0]);
}

#[test]
fn exit_runs_the_handlers_of_live_modules_only() {
    if child_task().is_some() {
        let register = |word: &str| {
            let text = format!(
                r#"@word = constant [5 x i8] c"{word}\00"
                   declare i32 @puts(ptr)
                   declare i32 @atexit(ptr)
                   define internal void @last() {{ call i32 @puts(ptr @word)  ret void }}
                   define void @f() {{ call i32 @atexit(ptr @last)  ret void }}"#
            );
            let code = compile(&Jit::new().unwrap(), text).unwrap();
            call!(code, "f", fn());
            code
        };
        let _kept = register("kept");
        drop(register("gone"));
        std::process::exit(0);
    }
    let (output, _) = printed(&mut rerun(&[], "exit"));
    assert!(output.ends_with("\ngone\nkept\n"), "{output}");
}

#[test]
fn a_process_wide_instance_that_fails_is_compiled_once() {
    ir_runtime::ir! {
        mod broken {
            declare void @nowhere()
            define void @f() {
                call void @nowhere()
                ret void
            }
        }
    }
    if child_task().is_some() {
        for _ in 0..3 {
            // SAFETY: it never runs.
            assert!(std::panic::catch_unwind(|| unsafe { broken::f() }).is_err());
        }
        return;
    }
    let (_, errors) = printed(rerun(&[], "fail").env("IR_DUMP", "ir"));
    assert_eq!(errors.matches("IR before optimisation").count(), 1);
    assert_eq!(errors.matches("nothing defines `nowhere`").count(), 3);
}
