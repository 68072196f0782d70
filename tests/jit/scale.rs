//! Large modules and many modules, on the systems where they share regions of memory.
#![cfg(all(target_os = "linux", target_env = "gnu"))]

use std::{fs, panic};

use ir_runtime::{Code, Jit, Opt};
use tempfile::tempdir;

use crate::support::threads::keep_checking;
use crate::{call, child_task, compile, jit, printed, rerun};

type Callback = extern "C-unwind" fn();

/// Functions `f0`, `f1` and so on. Each calls its argument, and then counts the call.
fn callers(count: usize) -> String {
    let function = |k| {
        format!(
            "define i32 @f{k}(ptr %callback) uwtable {{
                 call void %callback()
                 %old = atomicrmw add ptr @calls, i32 1 monotonic
                 ret i32 %old
             }}\n"
        )
    };
    (0..count).map(function).collect::<String>() + "@calls = global i32 0"
}

fn run(code: &Code, name: &str, callback: Callback) -> i32 {
    call!(code, name, fn(*const ()) -> i32, callback as *const ())
}

extern "C-unwind" fn nothing() {}

fn assert_unwinds(code: &Code, name: &str) {
    extern "C-unwind" fn throw() {
        panic::resume_unwind(Box::new(7));
    }
    let caught = panic::catch_unwind(panic::AssertUnwindSafe(|| run(code, name, throw)));
    assert_eq!(caught.unwrap_err().downcast_ref(), Some(&7));
}

fn mappings() -> Vec<String> {
    let maps = fs::read_to_string("/proc/self/maps").unwrap();
    maps.lines().map(str::to_owned).collect()
}

#[test]
fn each_of_thousands_of_functions_runs_and_unwinds() {
    let code = compile(&jit(Opt::None), callers(3000)).unwrap();
    for k in 0..3000 {
        assert_eq!(run(&code, &format!("f{k}"), nothing), k);
        assert_unwinds(&code, &format!("f{k}"));
    }
}

#[test]
fn live_modules_share_mappings_and_none_is_writable_code() {
    if child_task().is_none() {
        return drop(printed(&mut rerun(&[], "mappings")));
    }
    let folder = tempdir().unwrap();
    let jit = Jit::builder().cache_dir(folder.path()).build().unwrap();
    let load = || compile(&jit, callers(1)).unwrap();
    let mut live = vec![load()];
    let before = mappings().len();
    let check = |live: &[Code]| {
        let now = mappings();
        assert!(now.len() < before + 20, "{before}, then {}", now.len());
        assert!(!now.iter().any(|mapping| mapping.contains(" rwx")));
        live.iter().for_each(|code| assert_unwinds(code, "f0"));
    };
    live.extend((0..400).map(|_| load()));
    check(&live);
    live = live.into_iter().step_by(2).collect();
    check(&live);
    live.extend((0..200).map(|_| load()));
    check(&live);
    assert!(live.iter().all(|code| run(code, "f0", nothing) == 0));
}

#[test]
fn panics_unwind_while_neighbouring_modules_come_and_go() {
    let jit = jit(Opt::None);
    let load = |functions| compile(&jit, callers(functions)).unwrap();
    let (kept, gaps): (Vec<_>, Vec<_>) = (0..8).map(|_| (load(3), load(40))).unzip();
    drop(gaps);
    keep_checking(
        1,
        || kept.iter().for_each(|code| assert_unwinds(code, "f2")),
        || (1..30).for_each(|n| assert_unwinds(&load(n), "f0")),
    );
}

#[test]
fn a_module_may_be_larger_than_the_usual_region() {
    let text = "@big = global [70000000 x i8] zeroinitializer
                define i8 @swap(i64 %at) { %p = getelementptr i8, ptr @big, i64 %at  %r = atomicrmw xchg ptr %p, i8 5 monotonic  ret i8 %r }";
    for _ in 0..2 {
        let code = compile(&jit(Opt::None), text).unwrap();
        let swap = || call!(code, "swap", fn(i64) -> i8, 69_999_999);
        assert_eq!([swap(), swap()], [0, 5]);
    }
}
