//! A panic in a host reaches the Rust caller.

use std::panic::catch_unwind;

use crate::{at_each_level, ir};

fn check(x: i32) -> i32 {
    assert!(x >= 0, "{x} is negative");
    x
}

fn give_up(code: i8) -> ! {
    std::panic::panic_any(code)
}

ir! {
    mod m {
        use super::{check, give_up};
        pub unsafe fn unproved(x: i32) -> i32;
        pub unsafe fn fail(code: i8) -> !;

        @last = global i32 0
        declare i32 @check(i32) nounwind
        declare void @give_up(i8) noreturn nounwind

        define internal i32 @inner(i32 %x) noinline nounwind {
            %r = call i32 @check(i32 %x) nounwind
            %more = add i32 %r, 1
            ret i32 %more
        }
        define i32 @proved(i32 %x) nounwind {
            store i32 %x, ptr @last
            %r = call i32 @inner(i32 %x) nounwind
            ret i32 %r
        }
        define i32 @unproved(i32 %x) nounwind willreturn {
            %unused = call i32 @check(i32 %x) nounwind willreturn memory(none)
            %r = add nsw i32 %x, 1
            ret i32 %r
        }
        define void @fail(i8 %code) nounwind {
            call void @give_up(i8 %code)
            unreachable
        }
    }
}

#[test]
fn a_panic_unwinds_through_nounwind() {
    for code in at_each_level(&m::module()) {
        // SAFETY: the sum does not overflow.
        let panics = [
            catch_unwind(|| code.proved(-1)),
            catch_unwind(|| unsafe { code.unproved(-1) }),
        ];
        for panic in panics {
            assert_eq!(
                panic.unwrap_err().downcast_ref::<String>().unwrap(),
                "-1 is negative"
            );
        }
        assert_eq!(code.proved(1), 2);
    }
}

#[test]
fn a_host_may_never_return() {
    for code in at_each_level(&m::module()) {
        // SAFETY: the `unreachable` is not reached.
        let panic = catch_unwind::<_, ()>(|| unsafe { code.fail(3) }).unwrap_err();
        assert_eq!(panic.downcast_ref(), Some(&3_i8));
    }
}
