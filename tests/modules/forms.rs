//! Bare and `mod` bodies, strings, files, attributes and instances.

use std::panic::catch_unwind;
use std::thread;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{ErrorKind, Format, Jit, ir};

use crate::threads::on_threads;

ir! {
    define i32 @larger(i32 %a, i32 %b) {
        %first = icmp sgt i32 %a, %b
        %r = select i1 %first, i32 %a, i32 %b
        ret i32 %r
    }
}

ir! {
    define i32 @seven() { ret i32 7 }
}

ir! {}

ir! {
    mod counter {
        @count = global i32 0

        define i32 @next() {
            %old = load i32, ptr @count
            %new = add i32 %old, 1
            store i32 %new, ptr @count
            ret i32 %new
        }
    }
}

#[test]
fn bare_calls_share_a_scope() {
    assert_eq!((larger(3, 7), larger(9, -1), seven()), (7, 9, 7));
}

#[test]
fn both_forms_work_in_a_function_body() {
    ir! { define i32 @seven() { ret i32 77 } }
    ir! { mod inner { define i32 @eight() { ret i32 8 } } }
    assert_eq!((seven(), inner::eight(), larger(1, 2)), (77, 8, 2));
}

#[test]
fn tokens_strings_and_files_make_one_module() {
    ir! {
        mod mixed {
            define i32 @all(i32 %x) {
                %a = call i32 @square(i32 %x)
                %b = call i32 @triple(i32 %a)
                %c = call i32 @negate(i32 %b)
                ret i32 %c
            }
            include "tests/modules/ir/square.ll"
            r#"
                @s = constant [4 x i8] c"hi\0A\00" ; anything goes, it's text
                define i32 @negate(i32 %x) {
                    %r = sub i32 0, %x
                    ret i32 %r
                }
            "#
            include "tests/modules/ir/windows.ll";
            pub fn square(x: u32) -> u32;
        }
    }
    assert_eq!(
        (mixed::all(2), mixed::square(5_u32), mixed::triple(2)),
        (-12, 25, 6)
    );
}

#[test]
fn one_call_may_hold_several_modules() {
    ir! {
        /// Documented.
        #[allow(undefined_behavior, clippy::all)]
        pub(crate) mod one {
            define i32 @f() { ret i32 1 }
            define i32 @wrong() { %r = udiv i32 1, 0  ret i32 %r }
        }

        #[cfg(false)]
        mod one { include "no such file" }

        mod two {
            //! Documented from within.
            #![checked]
            define i32 @f(i32 %x) { %r = udiv i32 4, %x  ret i32 %r }
        }
    }
    assert_eq!((one::f(), two::f(2)), (1, 2));
}

#[test]
fn each_instance_has_its_own_globals() {
    let jit = Jit::new().unwrap();
    let blueprint = counter::module();
    let (first, second): (counter::Compiled, _) = (
        blueprint.compile(&jit).unwrap(),
        blueprint.compile(&jit).unwrap(),
    );
    drop(jit);
    assert_eq!([first.next(), first.next(), second.next()], [1, 2, 1]);
    assert_eq!([counter::next(), counter::next()], [1, 2]);
    assert_eq!(format!("{first:?}"), "Compiled { .. }");
}

#[test]
fn threads_do_not_race_on_globals() {
    let code = counter::module().compile(&Jit::new().unwrap()).unwrap();
    on_threads(4, |_| (0..20_000).for_each(|_| _ = code.next()));
    assert_eq!(thread::spawn(move || code.next()).join().unwrap(), 80_001);
}

#[test]
fn building_adds_nothing() {
    let context = Context::create();
    let module = counter::module().build(&context).unwrap();
    assert_eq!(module.get_functions().count(), 1);
    assert!(!module.to_string().contains("target "));
}

#[test]
fn a_blueprint_is_an_output() {
    let assembly = counter::module()
        .target("aarch64-unknown-linux-gnu")
        .text(Format::Assembly);
    assert!(assembly.unwrap().contains("adrp"));
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("counter.ll");
    counter::module().write(&path).unwrap();
    assert!(
        std::fs::read_to_string(path)
            .unwrap()
            .contains("define i32 @next()")
    );
}

#[test]
fn a_failed_compile_is_an_error_or_a_panic_with_it() {
    ir! {
        mod broken {
            declare i32 @nowhere(i32)
            define i32 @f() { %r = call i32 @nowhere(i32 1)  ret i32 %r }
        }
    }
    let error = broken::module().compile(&Jit::new().unwrap()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Link);
    assert!(error.to_string().contains("nowhere"));
    for _ in 0..2 {
        // SAFETY: the function never gets to run.
        let panic = catch_unwind(|| unsafe { broken::f() }).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&error.to_string()));
    }
}

#[test]
fn constructors_run_once_before_the_first_call() {
    ir! {
        mod started {
            @runs = global i32 0
            @llvm.global_ctors = appending global [1 x { i32, ptr, ptr }]
                [{ i32, ptr, ptr } { i32 65535, ptr @start, ptr null }]

            define internal void @start() {
                %old = atomicrmw add ptr @runs, i32 1 monotonic
                ret void
            }
            define i32 @count() { %r = load i32, ptr @runs  ret i32 %r }
        }
    }
    // SAFETY: the module touches only its own global, from one thread.
    assert_eq!(unsafe { [started::count(), started::count()] }, [1, 1]);
}
