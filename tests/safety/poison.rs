//! Poison is a fault only where it is used.

#![forbid(unsafe_code)]

use crate::{at_each_level, fault, guarded, ir, outcome};

const SHIFT: &str = "shift by the width or more";
const OVERFLOW: &str = "signed overflow";

ir! {
    #[checked]
    mod scalars {
        pub fn speculated(x: u32, n: u32, limit: u32) -> u32;
        pub fn uses(values: &mut [i32], n: i32, how: u32) -> i32;

        define i32 @speculated(i32 %x, i32 %n, i32 %limit) {
            %is_short = icmp ult i32 %n, %limit
            %shifted = shl nuw i32 %x, %n
            %least = call i32 @llvm.umin.i32(i32 %shifted, i32 1000)
            %r = select i1 %is_short, i32 %least, i32 0
            ret i32 %r
        }
        define i32 @to_int(double %x, double %limit) {
            %fits = fcmp olt double %x, %limit
            %int = fptosi double %x to i32
            %r = select i1 %fits, i32 %int, i32 -1
            ret i32 %r
        }
        define i32 @culprit(i32 %a, i32 %b, i1 %first) {
            %sum = add nsw i32 %a, %b
            %product = mul nsw i32 %a, %b
            %either = select i1 %first, i32 %sum, i32 %product
            %later = sub nsw i32 %either, 1
            ret i32 %later
        }
        // The counter overflows after the last turn, when nothing reads it.
        define i8 @last_turn(i8 %last, i1 %gives_next) {
        entry:
            br label %loop
        loop:
            %i = phi i8 [120, %entry], [%next, %loop]
            %next = add nsw i8 %i, 1
            %done = icmp eq i8 %i, %last
            br i1 %done, label %end, label %loop
        end:
            %r = select i1 %gives_next, i8 %next, i8 %i
            ret i8 %r
        }
        define internal void @ignore(i32 %x) { ret void }
        define i32 @uses(ptr %values, i64 %len, i32 %n, i32 %how) {
            %x = shl i32 0, %n
            %p = getelementptr i32, ptr %values, i32 %x
            switch i32 %how, label %unused [
                i32 0, label %branch  i32 1, label %address  i32 2, label %store
                i32 3, label %call  i32 4, label %divisor  i32 5, label %frozen ]
        branch:
            %is_zero = icmp eq i32 %x, 0
            br i1 %is_zero, label %unused, label %unused
        address:
            %loaded = load i32, ptr %p
            ret i32 0
        store:
            store i32 %x, ptr %values
            ret i32 0
        call:
            call void @ignore(i32 %x)
            ret i32 0
        divisor:
            %odd = or i32 %x, 1
            %quotient = udiv i32 1, %odd
            ret i32 0
        frozen:
            %any = freeze i32 %x
            %zero = and i32 %any, 0
            ret i32 %zero
        unused:
            call void @ignore(i32 poison)
            ret i32 0
        }
    }
}

#[test]
fn a_select_discards_poison() {
    for code in at_each_level(&scalars::module()) {
        let shifts = [
            (3, 2, 32),
            (3, 40, 32),
            (3, 31, 31),
            (3, 40, 41),
            (3, 31, 32),
        ];
        assert_eq!(
            shifts.map(|(x, n, limit)| guarded(|| code.speculated(x, n, limit))),
            [
                Ok(12),
                Ok(0),
                Ok(0),
                fault(SHIFT),
                fault("unsigned overflow")
            ]
        );
        assert_eq!(
            [(7.5, 2e9), (3e9, 2e9), (f64::NAN, 2e9), (3e9, 4e9)]
                .map(|(x, limit)| guarded(|| code.to_int(x, limit))),
            [Ok(7), Ok(-1), Ok(-1), fault("float out of range")]
        );
    }
}

#[test]
fn a_panic_names_the_instruction_that_made_the_poison() {
    for code in at_each_level(&scalars::module()) {
        let culprit = |a, b, first| {
            outcome(|| code.culprit(a, b, first))
                .map_err(|message| message.split('`').nth(1).unwrap().to_owned())
        };
        assert_eq!(culprit(1 << 20, 1 << 20, true), Ok((1 << 21) - 1));
        assert_eq!(culprit(i32::MAX, 1, false), Ok(i32::MAX - 1));
        assert_eq!(
            culprit(i32::MAX, 1, true),
            fault("%sum = add nsw i32 %a, %b")
        );
        assert_eq!(
            culprit(1 << 30, 2, false),
            fault("%product = mul nsw i32 %a, %b")
        );
        assert_eq!(
            culprit(i32::MIN, 1, false),
            fault("%later = sub nsw i32 %either, 1")
        );
    }
}

#[test]
fn poison_goes_round_a_loop() {
    for code in at_each_level(&scalars::module()) {
        assert_eq!(
            [(126, true), (127, false), (127, true), (-128, false)]
                .map(|(last, gives_next)| guarded(|| code.last_turn(last, gives_next))),
            [Ok(127), Ok(127), fault(OVERFLOW), fault(OVERFLOW)]
        );
    }
}

#[test]
fn only_a_path_that_uses_poison_panics() {
    for code in at_each_level(&scalars::module()) {
        for how in 0..7 {
            assert_eq!(guarded(|| code.uses(&mut [1], 31, how)), Ok(0));
            let expected = if how < 5 { fault(SHIFT) } else { Ok(0) };
            assert_eq!(guarded(|| code.uses(&mut [1], 32, how)), expected, "{how}");
        }
    }
}

ir! {
    #[checked]
    mod parts {
        define <4 x i32> @by_lane(<4 x i32> %n, <4 x i32> %limit) {
            %shifted = shl <4 x i32> splat (i32 1), %n
            %is_short = icmp ult <4 x i32> %n, %limit
            %r = select <4 x i1> %is_short, <4 x i32> %shifted, <4 x i32> zeroinitializer
            ret <4 x i32> %r
        }
        define i64 @half(<4 x i32> %n, i32 %which) {
            %shifted = shl <4 x i32> splat (i32 1), %n
            %swapped = shufflevector <4 x i32> %shifted, <4 x i32> poison, <4 x i32> <i32 2, i32 3, i32 0, i32 1>
            %halves = bitcast <4 x i32> %swapped to <2 x i64>
            %r = extractelement <2 x i64> %halves, i32 %which
            ret i64 %r
        }
        define i32 @total(<4 x i32> %n, i32 %replaced) {
            %shifted = shl <4 x i32> splat (i32 1), %n
            %mended = insertelement <4 x i32> %shifted, i32 0, i32 %replaced
            %r = call i32 @llvm.vector.reduce.add.v4i32(<4 x i32> %mended)
            ret i32 %r
        }
        define i32 @field(i32 %m, i32 %n, i1 %first) {
            %a = shl i32 1, %m
            %b = shl i32 1, %n
            %sum = call { i32, i1 } @llvm.uadd.with.overflow.i32(i32 %b, i32 1)
            %half = insertvalue { i32, { i32, i1 } } poison, i32 %a, 0
            %both = insertvalue { i32, { i32, i1 } } %half, { i32, i1 } %sum, 1
            %x = extractvalue { i32, { i32, i1 } } %both, 0
            %y = extractvalue { i32, { i32, i1 } } %both, 1, 0
            %r = select i1 %first, i32 %x, i32 %y
            ret i32 %r
        }
    }
}

#[test]
fn poison_stays_in_its_lane_or_field() {
    for code in at_each_level(&parts::module()) {
        let n = [0, 1, 2, 40];
        assert_eq!(
            [32, 41].map(|limit| guarded(|| code.by_lane(n, [limit; 4]))),
            [Ok([1, 2, 4, 0]), fault(SHIFT)]
        );
        assert_eq!(
            [0, 1, 2].map(|which| guarded(|| code.half(n, which))),
            [
                fault(SHIFT),
                Ok(1 + (2 << 32)),
                fault("vector index out of bounds")
            ]
        );
        assert_eq!(
            [3, 2].map(|lane| guarded(|| code.total(n, lane))),
            [Ok(7), fault(SHIFT)]
        );
        assert_eq!(
            [(3, 40, true), (40, 3, false), (40, 3, true), (3, 40, false)]
                .map(|(m, n, first)| guarded(|| code.field(m, n, first))),
            [Ok(8), Ok(9), fault(SHIFT), fault(SHIFT)]
        );
    }
}

ir! {
    #[checked]
    mod lanes_that_move {
        define i32 @last_active(i32 %shift, i8 %bits) {
            %on = trunc i8 %bits to i4
            %poison = shl i32 1, %shift
            %lanes = insertelement <4 x i32> <i32 10, i32 0, i32 12, i32 13>, i32 %poison, i32 1
            %mask = bitcast i4 %on to <4 x i1>
            %r = call i32 @llvm.experimental.vector.extract.last.active(<4 x i32> %lanes, <4 x i1> %mask, i32 -1)
            ret i32 %r
        }
    }
}

#[test]
#[cfg_attr(feature = "llvm19-1", ignore = "needs LLVM 20")]
fn only_the_last_active_lane_is_used() {
    for code in at_each_level(&lanes_that_move::module()) {
        let got = [0b0000, 0b0001, 0b0011, 0b0110].map(|on| guarded(|| code.last_active(32, on)));
        assert_eq!(got, [Ok(-1), Ok(10), fault(SHIFT), Ok(12)]);
    }
}
