//! Calls each wrapper and its native twin with the same seeded arguments, and prints its name.

#![allow(improper_ctypes, dead_code, unused)]

use std::ffi::{CStr, CString};
use std::fmt::Debug;
use std::sync::atomic::AtomicU32;

const ROUNDS: u64 = 300;

macro_rules! compare {
    ($name:ident($($param:ident: $ty:ty),*) $(-> $result:ty)?) => {{
        unsafe extern "C" {
            fn $name($($param: <$ty as Argument>::Native),*) $(-> $result)?;
        }
        for seed in 0..ROUNDS {
            let [native, ours] = [true, false].map(|is_native| {
                fastrand::seed(seed);
                // All the slices of one call have the same length.
                let len = fastrand::usize(..70);
                $(let mut $param = <$ty as Argument>::make(len);)*
                let result = match is_native {
                    true => format!("{:?}", unsafe { $name($(<$ty as Argument>::native(&mut $param)),*) }),
                    false => format!("{:?}", code::$name($(<$ty as Argument>::lend(&mut $param)),*)),
                };
                format!("{result} {:?}", ($($param,)*))
            });
            assert_eq!(ours, native, "{}::{}, seed {seed}", module_path!(), stringify!($name));
        }
        println!("{}::{}", module_path!(), stringify!($name));
    }};
}

mod no_passes;
mod o1;
mod o2;
mod unguarded;

fn main() {
    o1::check();
    o2::check();
    no_passes::check();
    unguarded::check();
}

pub trait Random: Debug {
    fn random() -> Self;
}

macro_rules! random {
    ($($($ty:ty),* => $value:expr;)*) => {$($(
        impl Random for $ty {
            fn random() -> Self {
                $value as Self
            }
        }

        impl Argument for $ty {
            type Owner = Self;
            type Native = Self;
            type Lent<'a> = Self;

            fn make(_: usize) -> Self { Self::random() }
            fn lend(owner: &mut Self) -> Self { *owner }
            fn native(owner: &mut Self) -> Self { *owner }
        }
    )*)*};
}

random! {
    // Half are tiny, and the rest of any magnitude.
    u8, u16, i16, u32, i32, u64, i64, usize => fastrand::u64(..) >> [61, fastrand::u32(..64)][fastrand::usize(..2)];
    // Sums and products of these are exact, so fusing changes no result.
    f32, f64 => f64::from(fastrand::i32(-1200..1200)) / 4.0;
    bool => fastrand::bool();
}

impl<T: Random, const N: usize> Random for [T; N] {
    fn random() -> Self {
        std::array::from_fn(|_| T::random())
    }
}

impl Random for AtomicU32 {
    fn random() -> Self {
        Self::new(u32::random())
    }
}

macro_rules! plain {
    ($($name:ident($fields:ty);)*) => {$(
        #[derive(Clone, Copy, Debug)]
        #[repr(C)]
        pub struct $name($fields);

        unsafe impl bytemuck::Zeroable for $name {}
        unsafe impl bytemuck::Pod for $name {}

        impl Random for $name {
            fn random() -> Self {
                Self(Random::random())
            }
        }
    )*};
}

plain! {
    Point([f64; 2]);
    Pixel([u8; 4]);
    Rng(u64);
    Entry([u32; 3]);
}

pub type Sample = f32;
pub const BUCKETS: usize = 32;

/// The type of a parameter.
pub trait Argument {
    type Owner: Debug;
    type Native;
    type Lent<'a>;

    fn make(len: usize) -> Self::Owner;
    fn lend(owner: &mut Self::Owner) -> Self::Lent<'_>;
    fn native(owner: &mut Self::Owner) -> Self::Native;
}

/// C passes this as it does two parameters, while two registers are left.
#[repr(C)]
pub struct Span<T>(*mut T, usize);

macro_rules! borrowed {
    ($($mutable:ident)?) => {
        impl<T: Random + 'static> Argument for &$($mutable)? T {
            type Owner = T;
            type Native = *mut T;
            type Lent<'a> = &'a $($mutable)? T;

            fn make(_: usize) -> T { T::random() }
            fn lend(owner: &mut T) -> Self::Lent<'_> { owner }
            fn native(owner: &mut T) -> *mut T { owner }
        }

        impl<T: Random + 'static> Argument for &$($mutable)? [T] {
            type Owner = Vec<T>;
            type Native = Span<T>;
            type Lent<'a> = &'a $($mutable)? [T];

            fn make(len: usize) -> Vec<T> { (0..len).map(|_| T::random()).collect() }
            fn lend(owner: &mut Vec<T>) -> Self::Lent<'_> { owner }
            fn native(owner: &mut Vec<T>) -> Span<T> { Span(owner.as_mut_ptr(), owner.len()) }
        }
    };
}

borrowed!();
borrowed!(mut);

impl Argument for &CStr {
    type Owner = CString;
    type Native = *const i8;
    type Lent<'a> = &'a CStr;

    fn make(len: usize) -> CString { CString::new((0..len).map(|_| fastrand::alphanumeric()).collect::<String>()).unwrap() }
    fn lend(owner: &mut CString) -> Self::Lent<'_> { owner }
    fn native(owner: &mut CString) -> *const i8 { owner.as_ptr() }
}
