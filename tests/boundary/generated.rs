//! Signatures of 1 to 16 parameters, made from lists of types, carry random values from Rust to IR to
//! Rust and back.

#![allow(clippy::too_many_arguments, clippy::type_complexity)]

use std::cell::RefCell;
use std::ffi::c_void;

use fastrand::Rng;

use crate::at_each_level;

trait Random {
    fn random(rng: &mut Rng) -> Self;
}

macro_rules! random {
    ($([$($generics:tt)*] $ty:ty = |$rng:ident| $value:expr;)*) => {$(
        impl<$($generics)*> Random for $ty {
            fn random($rng: &mut Rng) -> Self {
                $value
            }
        }
    )*};
}

random! {
    [] bool = |rng| rng.bool();
    [] i8 = |rng| rng.i8(..);
    [] u8 = |rng| rng.u8(..);
    [] i16 = |rng| rng.i16(..);
    [] u16 = |rng| rng.u16(..);
    [] i32 = |rng| rng.i32(..);
    [] u64 = |rng| rng.u64(..);
    [] i128 = |rng| rng.i128(..);
    [] f32 = |rng| rng.f32() - 0.5;
    [] f64 = |rng| rng.f64() - 0.5;
    [] *mut c_void = |rng| std::ptr::without_provenance_mut(rng.usize(..));
    [T: Random, const N: usize] [T; N] = |rng| std::array::from_fn(|_| T::random(rng));
    [A: Random] (A,) = |rng| (A::random(rng),);
    [A: Random, B: Random] (A, B) = |rng| (A::random(rng), B::random(rng));
    [A: Random, B: Random, C: Random] (A, B, C) = |rng| (A::random(rng), B::random(rng), C::random(rng));
}

thread_local! {
    /// What the host was given, so that a fault on the way in cannot cancel one on the way out.
    static SEEN: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Tries the whole list as one signature, then the list less its first type, and so on. The first type is
/// also a result by itself, and all of them together are one as a struct.
macro_rules! round_trips {
    ($convention:ident;) => {};
    ($convention:ident; $first:ident: $first_rust:ty = [$($first_ir:tt)*], $($name:ident: $rust:ty = [$($ir:tt)*],)*) => {
        {
            mod host {
                pub fn all($first: $first_rust, $($name: $rust),*) -> ($first_rust, $($rust),*) {
                    super::SEEN.set(vec![format!("{:?}", $first), $(format!("{:?}", $name)),*]);
                    ($first, $($name),*)
                }

                pub fn one($first: $first_rust) -> $first_rust {
                    $first
                }

                ir_runtime::ir! {
                    pub mod m {
                        use super::{all, one};
                        #[unsafe(trusted)]
                        pub fn via_all($first: $first_rust, $($name: $rust),*) -> ($first_rust, $($rust),*);
                        #[unsafe(trusted)]
                        pub fn via_one($first: $first_rust, $($name: $rust),*) -> $first_rust;

                        %All = type { $($first_ir)* $(, $($ir)*)* }
                        declare $convention %All @all($($first_ir)* $(, $($ir)*)*)
                        declare $convention $($first_ir)* @one($($first_ir)*)

                        define $convention %All @via_all($($first_ir)* %$first $(, $($ir)* %$name)*) noinline {
                            %result = call $convention %All @all($($first_ir)* %$first $(, $($ir)* %$name)*)
                            ret %All %result
                        }
                        define $convention $($first_ir)* @via_one($($first_ir)* %$first $(, $($ir)* %$name)*) {
                            %result = call $convention $($first_ir)* @one($($first_ir)* %$first)
                            ret $($first_ir)* %result
                        }
                    }
                }
            }

            let rng = &mut Rng::with_seed(22);
            for code in at_each_level(&host::m::module()) {
                for _ in 0..20 {
                    let ($first, $($name),*) = (<$first_rust>::random(rng), $(<$rust>::random(rng)),*);
                    let sent = [format!("{:?}", $first), $(format!("{:?}", $name)),*];
                    assert_eq!(code.via_one($first, $($name),*), $first);
                    let ($first, $($name),*) = code.via_all($first, $($name),*);
                    assert_eq!(SEEN.take(), sent);
                    assert_eq!([format!("{:?}", $first), $(format!("{:?}", $name)),*], sent);
                }
            }
        }
        round_trips!($convention; $($name: $rust = [$($ir)*],)*);
    };
}

#[test]
fn scalars_fill_the_registers_and_the_stack() {
    round_trips!(ccc;
        a: bool = [i1], b: u8 = [i8], c: i128 = [i128], d: i16 = [i16], e: f32 = [float], f: f64 = [double],
        g: i32 = [i32], h: u64 = [i64], i: *mut std::ffi::c_void = [ptr], j: i32 = [i32], k: f32 = [float],
        l: u64 = [i64], m: i32 = [i32], n: u64 = [i64], o: f64 = [double], p: i32 = [i32],
    );
}

#[test]
fn aggregates_nest() {
    round_trips!(fastcc;
        a: (u8, (f64, bool), [i16; 3]) = [{ i8, { double, i1 }, [3 x i16] }],
        b: [(bool, i128); 2] = [[2 x { i1, i128 }]],
        c: (i8, u64, f32) = [<{ i8, i64, float }>],
        d: [f32; 8] = [<8 x float>],
        e: u16 = [i16],
        f: [[u8; 3]; 2] = [[2 x <3 x i8>]],
        g: [bool; 5] = [<5 x i1>],
        h: (f32,) = [{ float }],
        i: [*mut std::ffi::c_void; 2] = [<2 x ptr>],
        j: i128 = [i128],
        k: ([f64; 3], i8) = [{ <3 x double>, i8 }],
        l: bool = [i1],
        m: [i32; 16] = [<16 x i32>],
        n: f64 = [double],
        o: (f32, f32) = [{ float, float }],
        p: [u64; 9] = [[9 x i64]],
    );
}

macro_rules! conventions {
    ($($(#[$attribute:meta])* $convention:ident)*) => {$(
        #[test]
        $(#[$attribute])*
        fn $convention() {
            round_trips!($convention; a: (i8, f64) = [{ i8, double }], b: [i32; 4] = [<4 x i32>], c: u8 = [i8],);
        }
    )*};
}

conventions!(coldcc tailcc swiftcc preserve_mostcc #[cfg(target_arch = "x86_64")] win64cc);
