//! The guards on numbers and vectors, held against Rust's checked operations.

#![forbid(unsafe_code)]

use crate::{at_each_level, fault, guarded, ir, outcome};

ir! {
    #[checked]
    mod bytes {
        define i8 @add_nsw(i8 %a, i8 %b) { %r = add nsw i8 %a, %b  ret i8 %r }
        define i8 @add_nuw(i8 %a, i8 %b) { %r = add nuw i8 %a, %b  ret i8 %r }
        define i8 @sub_nsw(i8 %a, i8 %b) { %r = sub nsw i8 %a, %b  ret i8 %r }
        define i8 @sub_nuw(i8 %a, i8 %b) { %r = sub nuw i8 %a, %b  ret i8 %r }
        define i8 @mul_nsw(i8 %a, i8 %b) { %r = mul nsw i8 %a, %b  ret i8 %r }
        define i8 @mul_nuw(i8 %a, i8 %b) { %r = mul nuw i8 %a, %b  ret i8 %r }
        define i8 @sdiv(i8 %a, i8 %b) { %r = sdiv i8 %a, %b  ret i8 %r }
        define i8 @srem(i8 %a, i8 %b) { %r = srem i8 %a, %b  ret i8 %r }
        define i8 @udiv(i8 %a, i8 %b) { %r = udiv i8 %a, %b  ret i8 %r }
        define i8 @urem(i8 %a, i8 %b) { %r = urem i8 %a, %b  ret i8 %r }
        define i8 @sdiv_exact(i8 %a, i8 %b) { %r = sdiv exact i8 %a, %b  ret i8 %r }
        define i8 @udiv_exact(i8 %a, i8 %b) { %r = udiv exact i8 %a, %b  ret i8 %r }
        define i8 @ashr(i8 %a, i8 %b) { %r = ashr i8 %a, %b  ret i8 %r }
        define i8 @lshr_exact(i8 %a, i8 %b) { %r = lshr exact i8 %a, %b  ret i8 %r }
        define i8 @shl_nsw(i8 %a, i8 %b) { %r = shl nsw i8 %a, %b  ret i8 %r }
        define i8 @shl_nuw(i8 %a, i8 %b) { %r = shl nuw i8 %a, %b  ret i8 %r }
        define i8 @or_disjoint(i8 %a, i8 %b) { %r = or disjoint i8 %a, %b  ret i8 %r }
    }
}

#[test]
fn integer_guards_fail_exactly_where_rust_has_no_result() {
    type Case = (
        &'static str,
        fn(&bytes::Compiled, i8, i8) -> i8,
        fn(i8, i8) -> Option<i8>,
    );
    fn unsigned(a: i8, b: i8, operation: fn(u8, u8) -> Option<u8>) -> Option<i8> {
        operation(a as u8, b as u8).map(|result| result as i8)
    }
    macro_rules! cases {
        ($($name:ident: $model:expr,)*) => { [$((stringify!($name), bytes::Compiled::$name, $model)),*] };
    }
    let cases: [Case; 17] = cases! {
        add_nsw: i8::checked_add,
        add_nuw: |a, b| unsigned(a, b, u8::checked_add),
        sub_nsw: i8::checked_sub,
        sub_nuw: |a, b| unsigned(a, b, u8::checked_sub),
        mul_nsw: i8::checked_mul,
        mul_nuw: |a, b| unsigned(a, b, u8::checked_mul),
        sdiv: i8::checked_div,
        srem: i8::checked_rem,
        udiv: |a, b| unsigned(a, b, u8::checked_div),
        urem: |a, b| unsigned(a, b, u8::checked_rem),
        sdiv_exact: |a, b| a.checked_div(b).filter(|_| a % b == 0),
        udiv_exact: |a, b| unsigned(a, b, |a, b| a.checked_div(b).filter(|_| a % b == 0)),
        ashr: |a, b| a.checked_shr(b as u32),
        lshr_exact: |a, b| unsigned(a, b, |a, b| a.checked_shr(b.into()).filter(|r| r << b == a)),
        shl_nsw: |a, b| a.checked_shl(b as u32).filter(|r| r >> b == a),
        shl_nuw: |a, b| unsigned(a, b, |a, b| a.checked_shl(b.into()).filter(|r| r >> b == a)),
        or_disjoint: |a, b| Some(a | b),
    };
    let edges = [-128, -127, -2, -1, 0, 1, 2, 7, 8, 64, 127];
    for code in at_each_level(&bytes::module()) {
        for (name, function, model) in cases {
            for (a, b) in edges.into_iter().flat_map(|a| edges.map(|b| (a, b))) {
                assert_eq!(
                    guarded(|| function(&code, a, b)).ok(),
                    model(a, b),
                    "{name}({a}, {b})"
                );
            }
        }
    }
}

#[test]
fn a_panic_names_the_instruction_and_its_line() {
    let line = line!() + 4;
    ir! {
        #[checked] mod shift {
            define i32 @by(i32 %x, i32 %n) {
                %r = shl i32 %x, %n
                ret i32 %r
            }
        }
    }
    assert_eq!(shift::by(1, 31), i32::MIN);
    let message = format!(
        "shift by the width or more in `%r = shl i32 %x, %n` at {}:{line}",
        file!()
    );
    assert_eq!(outcome(|| shift::by(1, 32)), Err(message));
}

ir! {
    #[checked]
    mod floats {
        define i32 @double_i32(double %x) { %r = fptosi double %x to i32  ret i32 %r }
        define i32 @float_i32(float %x) { %r = fptosi float %x to i32  ret i32 %r }
        define i64 @double_i64(double %x) { %r = fptosi double %x to i64  ret i64 %r }
        define zeroext i8 @float_u8(float %x) { %r = fptoui float %x to i8  ret i8 %r }
        define zeroext i128 @float_u128(float %x) { %r = fptoui float %x to i128  ret i128 %r }
        define i32 @half_i32(float %x) { %h = fptrunc float %x to half  %r = fptosi half %h to i32  ret i32 %r }
        define i1 @is_nan(double %x) { %r = fcmp fast uno double %x, %x  ret i1 %r }
    }
}

#[test]
fn a_float_converts_exactly_when_its_integer_part_fits() {
    for code in at_each_level(&floats::module()) {
        let limit = 2_f64.powi(31);
        let doubles = [-limit - 1.0, -limit - 0.9, limit - 0.1, limit, f64::NAN]
            .map(|x| guarded(|| code.double_i32(x)).ok());
        assert_eq!(doubles, [None, Some(i32::MIN), Some(i32::MAX), None, None]);
        let limit = limit as f32;
        let floats = [(-limit).next_down(), -limit, limit.next_down(), limit]
            .map(|x| guarded(|| code.float_i32(x)).ok());
        assert_eq!(floats, [None, Some(i32::MIN), Some(i32::MAX - 127), None]);
        let least = i64::MIN as f64;
        assert_eq!(
            [least.next_down(), least, -least].map(|x| guarded(|| code.double_i64(x)).ok()),
            [None, Some(i64::MIN), None]
        );
        assert_eq!(
            [-1.0, -0.9, 255.9, 256.0].map(|x| guarded(|| code.float_u8(x)).ok()),
            [None, Some(0), Some(255), None]
        );
        assert_eq!(code.float_u128(f32::MAX), f32::MAX as u128);
        assert_eq!(
            guarded(|| code.float_u128(f32::INFINITY)),
            fault("float out of range")
        );
        assert_eq!(
            [-1e9, -65504.0, 1e9].map(|x| guarded(|| code.half_i32(x)).ok()),
            [None, Some(-65504), None]
        );
        assert!(code.is_nan(f64::NAN));
    }
}

ir! {
    #[checked]
    mod others {
        define <4 x i32> @divide(<4 x i32> %a, <4 x i32> %b) { %r = sdiv <4 x i32> %a, %b  ret <4 x i32> %r }
        define <4 x i32> @offset(<4 x i32> %a, i32 %b) {
            %one = insertelement <4 x i32> poison, i32 %b, i32 0
            %all = shufflevector <4 x i32> %one, <4 x i32> poison, <4 x i32> zeroinitializer
            %r = add nsw <4 x i32> %a, %all
            ret <4 x i32> %r
        }
        define <2 x i8> @round(<2 x float> %x) { %r = fptosi <2 x float> %x to <2 x i8>  ret <2 x i8> %r }
        define i32 @lane(<4 x i32> %v, i64 %i) { %r = extractelement <4 x i32> %v, i64 %i  ret i32 %r }
        define i8 @narrow(i32 %x) { %r = trunc nsw i32 %x to i8  ret i8 %r }
        define i32 @zeros(i32 %x) { %r = call i32 @llvm.ctlz.i32(i32 %x, i1 true)  ret i32 %r }

        define void @stop(i32 %how) nounwind willreturn memory(none) {
            switch i32 %how, label %assume [ i32 0, label %never  i32 1, label %trap ]
        never:
            unreachable
        trap:
            call void @llvm.trap()
            unreachable
        assume:
            %is_small = icmp ult i32 %how, 10
            call void @llvm.assume(i1 %is_small)
            ret void
        }
    }
}

#[test]
fn any_lane_of_a_vector_fails_its_guard() {
    for code in at_each_level(&others::module()) {
        assert_eq!(
            code.divide([8, -9, i32::MIN, 1], [2, 3, 1, -1]),
            [4, -3, i32::MIN, -1]
        );
        assert_eq!(
            guarded(|| code.divide([1; 4], [1, 1, 1, 0])),
            fault("division by zero")
        );
        assert_eq!(
            guarded(|| code.divide([0, i32::MIN, 0, 0], [-1; 4])),
            fault("signed overflow")
        );
        assert_eq!(code.offset([1, 2, 3, 4], 10), [11, 12, 13, 14]);
        assert_eq!(
            guarded(|| code.offset([0, 0, i32::MAX, 0], 1)),
            fault("signed overflow")
        );
        assert_eq!(code.round([-128.5, 127.5]), [-128, 127]);
        assert_eq!(
            guarded(|| code.round([0.0, 128.0])),
            fault("float out of range")
        );
        assert_eq!(code.lane([5, 6, 7, 8], 3), 8);
        assert_eq!(
            guarded(|| code.lane([0; 4], 4)),
            fault("vector index out of bounds")
        );
    }
}

#[test]
fn the_other_ways_to_go_wrong_panic_or_have_a_result() {
    for code in at_each_level(&others::module()) {
        assert_eq!(
            [-128, 128].map(|x| guarded(|| code.narrow(x))),
            [Ok(-128), fault("signed overflow")]
        );
        assert_eq!(code.zeros(0), 32);
        let expected = [
            fault("unreachable code reached"),
            fault("trap"),
            Ok(()),
            fault("false assumption"),
        ];
        assert_eq!(
            [0, 1, 2, 10].map(|how| guarded(|| code.stop(how))),
            expected
        );
    }
}

#[test]
fn a_spliced_divisor_is_guarded() {
    ir! {
        #[checked]
        mod scale(divisor: u32) {
            define i32 @apply(i32 %x) { %r = udiv i32 %x, #divisor  ret i32 %r }
        }
    }
    for (by_seven, by_zero) in at_each_level(&scale::module(7))
        .into_iter()
        .zip(at_each_level(&scale::module(0)))
    {
        assert_eq!(by_seven.apply(21), 3);
        assert_eq!(guarded(|| by_zero.apply(21)), fault("division by zero"));
    }
}
