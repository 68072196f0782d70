//! The ends of threads and of the process.

use std::sync::atomic::{AtomicI32, Ordering};
use std::thread;

use ir_runtime::{Code, Opt, ir};

use crate::{call, compile, jit};

#[test]
fn a_thread_locals_destructor_may_make_a_first_call() {
    ir! { mod early { define i32 @f() { ret i32 1 } } }
    ir! { mod late { define i32 @f() { ret i32 2 } } }
    static RESULT: AtomicI32 = AtomicI32::new(0);
    struct Last;
    impl Drop for Last {
        fn drop(&mut self) {
            RESULT.store(late::f(), Ordering::SeqCst);
        }
    }
    thread_local!(static LAST: Last = const { Last });
    let worker = thread::spawn(|| LAST.with(|_| early::f()));
    assert_eq!(worker.join().unwrap(), 1);
    assert_eq!(RESULT.load(Ordering::SeqCst), 2);
}

#[test]
#[cfg(unix)]
fn a_thread_locals_destructor_finds_compiled_thread_locals_as_they_were() {
    static SEEN: AtomicI32 = AtomicI32::new(0);
    struct Counter(Code);
    impl Counter {
        fn next(&self) -> i32 {
            call!(self.0, "next", fn() -> i32)
        }
    }
    impl Drop for Counter {
        fn drop(&mut self) {
            SEEN.store(self.next(), Ordering::SeqCst);
        }
    }
    const TEXT: &str = "@n = thread_local global i32 10
                        define i32 @next() { %r = atomicrmw add ptr @n, i32 1 monotonic  ret i32 %r }";
    thread_local!(static COUNTER: Counter = Counter(compile(&jit(Opt::None), TEXT).unwrap()));
    let worker = thread::spawn(|| COUNTER.with(Counter::next));
    assert_eq!(worker.join().unwrap(), 10);
    assert_eq!(SEEN.load(Ordering::SeqCst), 11);
}

#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod glibc {
    use std::sync::Mutex;
    use std::sync::mpsc::{self, Receiver};
    use std::{process, thread};

    use ir_runtime::{Code, Opt};

    use crate::{call, child_task, compile, jit, printed, rerun};

    unsafe extern "C" {
        safe fn atexit(handler: extern "C" fn()) -> i32;
        safe fn quick_exit(status: i32) -> !;
    }

    #[test]
    #[cfg_attr(not(feature = "default"), ignore = "needs a shared LLVM")]
    fn llvm_works_until_the_last_exit_handler() {
        fn sum(opt: Opt) -> i32 {
            let text = "define i32 @f(i32 %n) {
                        entry: br label %loop
                        loop:  %i = phi i32 [0, %entry], [%next, %loop]
                               %sum = phi i32 [0, %entry], [%more, %loop]
                               %more = add i32 %sum, %i  %next = add i32 %i, 1
                               %again = icmp slt i32 %next, %n
                               br i1 %again, label %loop, label %end
                        end:   ret i32 %more }";
            call!(compile(&jit(opt), text).unwrap(), "f", fn(i32) -> i32, 5)
        }
        static RESULTS: Mutex<Option<Receiver<i32>>> = Mutex::new(None);
        extern "C" fn last() {
            let results = RESULTS.lock().unwrap().take().unwrap();
            let others: i32 = results.iter().take(5).sum();
            println!("{others} and {}", sum(Opt::Full));
        }
        if child_task().is_some() {
            // It is registered before all that LLVM creates on first use, so it runs after that.
            atexit(last);
            let (sender, results) = mpsc::sync_channel(0);
            thread::spawn(move || {
                loop {
                    _ = sender.send(sum(Opt::Default));
                }
            });
            results.recv().unwrap();
            *RESULTS.lock().unwrap() = Some(results);
            process::exit(0);
        }
        let (output, _) = printed(rerun(&[], "exit").env("MALLOC_PERTURB_", "165"));
        assert!(output.ends_with("\n50 and 10\n"), "{output}");
    }

    /// A module that has made `registration` of `@hook`, which prints `word`.
    fn hooked(word: &str, registration: &str) -> Code {
        let text = format!(
            r#"@word = constant [5 x i8] c"{word}\0A"
               declare i64 @write(i32, ptr, i64)
               declare i32 @pthread_atfork(ptr, ptr, ptr)
               declare i32 @at_quick_exit(ptr)
               declare i32 @fork()
               declare void @_exit(i32)
               define internal void @hook() {{ call i64 @write(i32 1, ptr @word, i64 5)  ret void }}
               define i32 @install() {{ %r = call i32 {registration}  ret i32 %r }}
               define void @spawn() {{
                   %id = call i32 @fork()
                   %is_child = icmp eq i32 %id, 0
                   br i1 %is_child, label %child, label %parent
               child:  call void @_exit(i32 0)  unreachable
               parent: ret void
               }}"#
        );
        let code = compile(&jit(Opt::Default), text).unwrap();
        assert_eq!(call!(code, "install", fn() -> i32), 0);
        code
    }

    #[test]
    fn fork_and_quick_exit_call_the_hooks_of_live_modules_only() {
        if child_task().is_some() {
            let at_fork = "@pthread_atfork(ptr null, ptr @hook, ptr null)";
            let at_quick_exit = "@at_quick_exit(ptr @hook)";
            let kept = [hooked("fork", at_fork), hooked("exit", at_quick_exit)];
            drop([hooked("gone", at_fork), hooked("gone", at_quick_exit)]);
            call!(kept[0], "spawn", fn());
            quick_exit(0);
        }
        let (output, _) = printed(&mut rerun(&[], "hooks"));
        assert!(
            output.ends_with("\nfork\nexit\n") && !output.contains("gone"),
            "{output}"
        );
    }

    #[test]
    fn what_glibc_links_statically_is_defined() {
        for name in ["__stack_chk_fail_local", "stat", "fstatat64", "mknod"] {
            let text = format!("declare void @{name}()  define ptr @f() {{ ret ptr @{name} }}");
            let code = compile(&jit(Opt::None), text).unwrap();
            assert!(!call!(code, "f", fn() -> *const u8).is_null());
        }
    }
}
