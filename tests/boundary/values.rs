//! IR types with their default Rust types.

use std::ffi::c_void;

use crate::{at_each_level, ir};

#[test]
fn a_struct_crosses_by_value() {
    ir! {
        mod m {
            define { i64, i64, i64 } @rotate({ i64, i64, i64 } %s) {
                %a = extractvalue { i64, i64, i64 } %s, 0
                %b = extractvalue { i64, i64, i64 } %s, 1
                %c = extractvalue { i64, i64, i64 } %s, 2
                %r0 = insertvalue { i64, i64, i64 } %s, i64 %b, 0
                %r1 = insertvalue { i64, i64, i64 } %r0, i64 %c, 1
                %r2 = insertvalue { i64, i64, i64 } %r1, i64 %a, 2
                ret { i64, i64, i64 } %r2
            }
        }
    }
    for code in at_each_level(&m::module()) {
        assert_eq!(code.rotate((10, 20, 30)), (20, 30, 10));
    }
}

#[test]
fn a_bool_is_zero_or_one() {
    ir! { mod m { define i1 @odd(i32 %n) { %r = trunc i32 %n to i1  ret i1 %r } } }
    for code in at_each_level(&m::module()) {
        // SAFETY: a `bool` is one byte.
        let bytes = [254, 255].map(|n| unsafe {
            std::ptr::from_ref(&code.odd(n))
                .cast::<u8>()
                .read_volatile()
        });
        assert_eq!(bytes, [0, 1]);
    }
}

#[test]
fn narrow_integers_follow_their_attributes() {
    ir! {
        mod m {
            define i32 @unsigned(i8 zeroext %x) { %r = zext i8 %x to i32  ret i32 %r }
            define i32 @signed(i8 signext %x) { %r = sext i8 %x to i32  ret i32 %r }
            define zeroext i16 @low(i32 %x) { %r = trunc i32 %x to i16  ret i16 %r }
            define i8 @lowest(i32 %x) { %r = trunc i32 %x to i8  ret i8 %r }
        }
    }
    for code in at_each_level(&m::module()) {
        assert_eq!((code.unsigned(200_u8), code.signed(-56_i8)), (200, -56));
        assert_eq!((code.low(0x1_ffff), code.lowest(0x1ff)), (u16::MAX, -1_i8));
    }
}

#[test]
fn members_keep_their_places() {
    ir! {
        mod m {
            %Packed = type <{ i8, i64, [2 x i1] }>
            define i64 @packed(%Packed %s) { %r = extractvalue %Packed %s, 1  ret i64 %r }
            define <3 x i1> @positive(<3 x float> %v) { %r = fcmp ogt <3 x float> %v, zeroinitializer  ret <3 x i1> %r }
            define i128 @high(i8 %pad, i128 %x) { %r = lshr i128 %x, 64  ret i128 %r }
            define { {}, [0 x i8], ptr } @empty(ptr %p) {
                %r = insertvalue { {}, [0 x i8], ptr } zeroinitializer, ptr %p, 2
                ret { {}, [0 x i8], ptr } %r
            }
        }
    }
    for code in at_each_level(&m::module()) {
        assert_eq!(code.packed((1, -2, [true, false])), -2);
        assert_eq!(code.positive([1.0, -1.0, 2.0]), [true, false, true]);
        assert_eq!(code.high(0, 5 << 64 | 9), 5);
        let pointer = std::ptr::dangling_mut::<c_void>();
        assert_eq!(code.empty(pointer), ((), [], pointer));
    }
}

#[test]
fn a_vector_needs_only_the_alignment_of_its_array() {
    ir! {
        mod m {
            define <8 x float> @twice(<8 x float> %v) { %r = fadd <8 x float> %v, %v  ret <8 x float> %r }
            define { i8, <8 x float> } @same({ i8, <8 x float> } %s) { ret { i8, <8 x float> } %s }
        }
    }
    let data: Vec<f32> = (0..16_u8).map(f32::from).collect();
    for code in at_each_level(&m::module()) {
        for &lanes in data.array_windows::<8>() {
            assert_eq!(code.twice(lanes), lanes.map(|lane| lane * 2.0));
            assert_eq!(code.same((1, lanes)), (1, lanes));
        }
    }
}

#[test]
fn attributes_that_move_a_parameter_are_honoured() {
    ir! {
        mod m {
            pub unsafe fn swap(result: &mut [i64; 4], copy: &[i64; 4], add: i64);
            define void @swap(ptr sret([4 x i64]) %result, ptr byval([4 x i64]) %copy, i64 inreg %add) {
                store i64 %add, ptr %copy
                %all = load [4 x i64], ptr %copy
                store [4 x i64] %all, ptr %result
                ret void
            }
        }
    }
    for code in at_each_level(&m::module()) {
        let (mut result, original) = ([0; 4], [1, 2, 3, 4]);
        // SAFETY: both arrays have the size that the IR assumes, and it writes only to its copy.
        unsafe { code.swap(&mut result, &original, 9) };
        assert_eq!((result, original), ([9, 2, 3, 4], [1, 2, 3, 4]));
    }
}
