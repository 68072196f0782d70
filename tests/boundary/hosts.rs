//! Rust functions behind a `declare`.

use std::sync::Mutex;

use crate::{at_each_level, ir};

fn twice(x: i32) -> i32 {
    x * 2
}

fn widen(byte: u8) -> u32 {
    byte.into()
}

#[test]
fn a_plain_function_stands_behind_a_declaration() {
    ir! {
        use twice;
        declare i32 @twice(i32)
        define i32 @four_times(i32 %x) {
            %a = call i32 @twice(i32 %x)
            %b = call i32 @twice(i32 %a)
            ret i32 %b
        }
    }
    ir! {
        use self::twice as my_double;
        declare fastcc i32 @my.double(i32)
        define i32 @doubled(i32 %x) { %r = call fastcc i32 @my.double(i32 %x)  ret i32 %r }
    }
    assert_eq!((four_times(3), doubled(3)), (12, 6));
}

extern "C" fn halve(x: f32, by: u8) -> f32 {
    x / f32::from(by)
}

extern "C-unwind" fn refuse() {
    panic!("refused")
}

unsafe extern "C" {
    fn strlen(text: *const std::ffi::c_char) -> usize;
}

#[test]
fn a_host_may_have_any_abi() {
    ir! {
        use {halve, refuse, strlen};
        pub unsafe fn length(text: *const u8) -> usize;

        declare float @halve(float, i8)
        declare void @refuse()
        declare i64 @strlen(ptr)
        define float @half(float %x) { %r = call float @halve(float %x, i8 2)  ret float %r }
        define void @fail() { call void @refuse()  ret void }
        define i64 @length(ptr %text) { %r = call i64 @strlen(ptr %text)  ret i64 %r }
    }
    assert_eq!(half(5.0), 2.5);
    assert!(std::panic::catch_unwind(fail).is_err());
    // SAFETY: the text ends in a NUL.
    assert_eq!(unsafe { length(c"four".as_ptr().cast()) }, 4);
}

#[test]
fn a_narrow_argument_is_extended() {
    ir! {
        mod m {
            use super::widen;
            declare i32 @widen(i8)
            define i32 @low(i32 %x) {
                %byte = trunc i32 %x to i8
                %r = call i32 @widen(i8 %byte)
                ret i32 %r
            }
        }
    }
    for code in at_each_level(&m::module()) {
        assert_eq!(code.low(31360), 128);
    }
}

#[test]
fn a_host_is_not_taken_for_the_c_library() {
    ir! {
        mod m {
            use {f64::abs as log, super::count as exp};
            declare double @log(double)
            declare i8 @exp(i8)
            define double @sum(double %x) {
                %ours = call double @log(double -3.0)
                %narrow = call i8 @exp(i8 7)
                %count = uitofp i8 %narrow to double
                %one = call double @llvm.exp.f64(double %x)
                %zero = call double @llvm.log.f64(double %one)
                %a = fadd double %ours, %count
                %r = fadd double %a, %zero
                ret double %r
            }
            #[unsafe(trusted)]
            pub fn sum(x: f64) -> f64;
        }
    }
    for code in at_each_level(&m::module()) {
        assert_eq!(code.sum(0.0), 6.0);
    }
}

fn count(bits: u8) -> u8 {
    bits.count_ones() as u8
}

static SEEN: Mutex<Vec<String>> = Mutex::new(Vec::new());

fn say(before: u8, text: &str, after: &mut i32) {
    SEEN.lock()
        .unwrap()
        .push(format!("{before} {text} {after}"));
    *after += 1;
}

unsafe fn first(bytes: *const u8, _len: usize) -> u8 {
    // SAFETY: the IR passes a string that is not empty.
    unsafe { *bytes }
}

#[test]
fn unproved_code_may_call_any_function_that_matches() {
    ir! {
        mod m {
            use super::{first, say};
            pub unsafe fn run() -> i32;

            @text = constant [2 x i8] c"hi"
            declare void @say(i8, ptr, i64, ptr)
            declare i8 @first(ptr, i64)
            define i32 @run() {
                %slot = alloca i32
                store i32 5, ptr %slot
                %h = call i8 @first(ptr @text, i64 2)
                call void @say(i8 %h, ptr @text, i64 2, ptr %slot)
                call void @say(i8 0, ptr null, i64 0, ptr %slot)
                %r = load i32, ptr %slot
                ret i32 %r
            }
        }
    }
    // SAFETY: the IR gives both functions what they ask for.
    assert_eq!(unsafe { m::run() }, 7);
    assert_eq!(*SEEN.lock().unwrap(), ["104 hi 5", "0  6"]);
}

fn again(depth: i32) -> i32 {
    match depth {
        0 => 0,
        _ => std::thread::spawn(move || reentrant::descend(depth - 1))
            .join()
            .unwrap(),
    }
}

ir! {
    mod reentrant {
        use super::again;
        @calls = global i32 0
        declare i32 @again(i32)
        define i32 @descend(i32 %depth) {
            %old = load i32, ptr @calls
            %new = add i32 %old, 1
            store i32 %new, ptr @calls
            %ignored = call i32 @again(i32 %depth)
            %r = load i32, ptr @calls
            ret i32 %r
        }
    }
}

#[test]
fn a_host_may_call_back_from_any_thread() {
    assert_eq!(reentrant::descend(3), 4);
}
