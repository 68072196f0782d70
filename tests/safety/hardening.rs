//! What `compile` does so that a proof holds.

#![forbid(unsafe_code)]

use crate::support::child::{child_task, rerun};
use crate::{at_each_level, ir};

fn double(x: i32) -> i32 {
    x * 2
}

ir! {
    mod lies {
        use super::double;

        @seven = global i32 7
        declare i32 @double(i32 returned) noreturn memory(none)
        declare i32 @llvm.ctpop.i32(i32) noreturn

        define internal noundef range(i32 0, 1) i32 @same(i32 range(i32 0, 1) %x) noreturn {
            ret i32 %x
        }
        define i32 @attributes(i32 %x) {
            %a = call range(i32 0, 1) i32 @same(i32 %x) noreturn
            %b = call i32 @double(i32 %a)
            %c = call i32 @llvm.ctpop.i32(i32 %b)
            %r = add i32 %b, %c
            ret i32 %r
        }
        define i32 @metadata(i32 %x) memory(none) {
            %before = load i32, ptr @seven, !range !0, !noundef !1, !invariant.load !1
            store i32 %x, ptr @seven
            %after = load i32, ptr @seven, !invariant.load !1
            %r = add i32 %before, %after
            ret i32 %r
        }
        define i1 @is_nan(double nofpclass(nan) %x) "no-nans-fp-math"="true" {
            %r = fcmp uno double %x, %x
            ret i1 %r
        }
        define void @forever() mustprogress willreturn {
            br label %loop
        loop:
            br label %loop, !llvm.loop !2
        }

        define i32 @bad_hint(i32 %n) {
        entry:
            br label %loop
        loop:
            %x = phi i32 [%n, %entry], [%next, %loop]
            %next = udiv i32 %x, 3
            %more = icmp ugt i32 %next, 5
            br i1 %more, label %loop, label %done, !llvm.loop !4
        done:
            ret i32 %next
        }
        define i32 @widen(i8 zeroext %x) noinline { %r = zext i8 %x to i32  ret i32 %r }
        define i32 @low_byte(i32 %x) { %b = trunc i32 %x to i8  %r = call i32 @widen(i8 %b)  ret i32 %r }

        !4 = distinct !{!4, !{!"llvm.loop.unroll.count"}, !{!"llvm.loop.vectorize.width", !"wide"}}
        !0 = !{i32 0, i32 1}
        !1 = !{}
        !2 = distinct !{!2, !3}
        !3 = !{!"llvm.loop.mustprogress"}
    }
}

#[test]
fn attributes_and_metadata_cannot_lie() {
    for code in at_each_level(&lies::module()) {
        assert_eq!(code.attributes(3), 8);
        assert_eq!([code.metadata(10), code.metadata(1)], [17, 11]);
        assert!(code.is_nan(f64::NAN));
        assert_eq!((code.bad_hint(100), code.low_byte(0x1234)), (3, 0x34));
    }
}

ir! {
    mod names {
        @memset = constant i32 1
        declare double @exp2(double) noreturn

        define i32 @fmod(i32 %x) { ret i32 %x }
        define i32 @abs(i32 %x) noinline { ret i32 %x }
        define void @__udivti3() { ret void }

        define double @remainder(double %a, double %b) { %r = frem double %a, %b  ret double %r }
        define i128 @quotient(i128 %a) { %r = udiv i128 %a, 1000000007000000009000000021  ret i128 %r }
        define i32 @own_abs(i32 %x) { %r = call i32 @abs(i32 %x)  ret i32 %r }
        define double @power(double %x) { %r = call double @llvm.pow.f64(double 2.0, double %x)  ret double %r }
    }
}

#[test]
fn the_modules_names_are_not_the_c_librarys() {
    for code in at_each_level(&names::module()) {
        assert_eq!((code.fmod(1), code.remainder(7.5, 2.0)), (1, 1.5));
        assert_eq!(
            code.quotient(i128::MAX),
            i128::MAX / 1000000007000000009000000021
        );
        assert_eq!(code.own_abs(-3), -3);
        assert_eq!(code.power(3.0), 8.0);
    }
}

ir! {
    mod deep {
        define i32 @recurse(i32 %x) {
            %frame = alloca [1000000 x i32]
            store volatile i32 %x, ptr %frame
            %r = call i32 @recurse(i32 %x)
            %kept = load volatile i32, ptr %frame
            %sum = add i32 %r, %kept
            ret i32 %sum
        }
    }
}

#[test]
fn deep_recursion_ends_as_it_does_in_rust() {
    if child_task().is_some() {
        panic!("returned {}", deep::recurse(1));
    }
    let said = String::from_utf8(rerun(&[], "").output().unwrap().stderr).unwrap();
    assert!(said.contains("has overflowed its stack"), "{said}");
}

#[test]
fn an_endless_loop_stays_endless() {
    if child_task().is_some() {
        let [.., code] = at_each_level(&lies::module());
        let spinner = std::thread::spawn(move || code.forever());
        std::thread::sleep(std::time::Duration::from_millis(100));
        std::process::exit(if spinner.is_finished() { 1 } else { 42 });
    }
    assert_eq!(rerun(&[], "").output().unwrap().status.code(), Some(42));
}
