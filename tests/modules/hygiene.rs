//! Generated code depends on nothing in the user's scope, and sets off no lint.

#![forbid(unsafe_code, missing_docs, dead_code, non_snake_case, unused_imports)]
#![deny(
    clippy::pedantic,
    unreachable_pub,
    unused_qualifications,
    trivial_casts,
    unused_results
)]

#[no_implicit_prelude]
#[allow(non_camel_case_types)]
mod hostile {
    use ::ir_runtime::ir as renamed;

    pub(super) struct i32;
    pub(super) struct bool;
    pub(super) struct usize;
    pub(super) struct u8;
    pub(super) struct Vec;
    mod core {}
    mod std {}
    mod ir_runtime {}

    fn code(pair: (u16, ::core::primitive::bool)) -> u32 {
        let _ = (i32, bool, usize, u8, Vec);
        ::core::convert::From::from(pair.0)
    }

    renamed! {
        use code;
        pub(super) fn function(out: u16) -> [u32; 2];

        include "tests/modules/ir/square.ll"
        declare i32 @code({ i16, i1 })
        define <2 x i32> @function(i16 %x) {
            %pair = insertvalue { i16, i1 } zeroinitializer, i16 %x, 0
            %n = call i32 @code({ i16, i1 } %pair)
            %r = insertelement <2 x i32> <i32 1, i32 2>, i32 %n, i32 0
            ret <2 x i32> %r
        }
        define void @NeverCalled(ptr %P, i1 %flag) {
            store i1 %flag, ptr %P
            ret void
        }
    }

    renamed! {
        pub(super) mod inner {
            define i1 @Odd(i32 %code) { %r = trunc i32 %code to i1  ret i1 %r }
            define ptr @len(ptr %a, i1 %b, i1 %c, i1 %d, i1 %e, i1 %f, i1 %g, i1 %h) { ret ptr %a }
            define void @unused(ptr %p) { store i8 0, ptr %p  ret void }
        }
    }
}

#[allow(non_upper_case_globals)]
mod constants {
    pub(super) const limit: i8 = 3;

    ir_runtime::ir! {
        #[checked]
        define i8 @over(i8 %limit, i8 %__ir_0) { %r = sub nsw i8 %__ir_0, %limit  ret i8 %r }
    }
}

#[test]
fn a_parameter_may_have_any_name() {
    assert_eq!(constants::over(constants::limit, 5), 2);
}

#[test]
fn nothing_in_scope_matters() {
    assert_eq!(hostile::function(9), [9, 2]);
    assert_eq!(hostile::square(3), 9);
    assert!(hostile::inner::Odd(3));
}
