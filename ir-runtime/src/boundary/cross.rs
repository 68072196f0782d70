//! The Rust types that may stand for each IR type.

use std::ffi::{CStr, c_void};
use std::mem;
use std::ptr::{self, NonNull};

use super::form::{Form, for_each_length, in_memory};

/// A Rust type that stands for the IR type with the form `F`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not match the IR, which has the equivalent of `{F}` here",
    label = "expected `{F}`, or a type of the same width and kind"
)]
pub trait Crosses<F: Form>: Sized {
    /// The value, for IR to read.
    fn lower(self) -> F::Packed;

    /// A value that IR has made.
    ///
    /// # Safety
    /// It must be valid for this type, as every value is if the type is `AlwaysValid`.
    unsafe fn raise(packed: F::Packed) -> Self;
}

/// A type that may enter Rust from proved code.
///
/// # Safety
/// [`Crosses::raise`] must be sound for every packed value.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot enter Rust from a safe function, as nothing proves that the value is valid",
    label = "expected a number, `bool`, `char`, a raw pointer, or a tuple or an array of these",
    note = "use one of those types, or give the wrapper an `unsafe fn` or `#[unsafe(trusted)]` signature"
)]
pub unsafe trait AlwaysValid {
    /// Compiles only for such a type.
    #[inline(always)]
    fn assert() {}
}

/// Stops the build on a target where a borrowed number is smaller or less aligned than the proof assumed.
pub const fn assert_width<T>(bytes: usize) {
    assert!(
        size_of::<T>() == bytes && align_of::<T>() == bytes,
        "on this target, pass a raw pointer in place of this reference"
    );
}

/// The size and the alignment of a static, for the expansion to check against the IR's.
pub const fn layout_of<T>(_: *const T) -> (u64, u64) {
    (size_of::<T>() as u64, align_of::<T>() as u64)
}

/// A type that is two parameters in IR: a `ptr`, and an `i64` that counts elements.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a slice, so it cannot stand for both a `ptr` and an `i64`",
    label = "the signature has fewer parameters than the IR function"
)]
pub trait Slice: Sized {
    /// The address and the length.
    fn split(self) -> (*mut c_void, i64);

    /// A slice that IR has made.
    ///
    /// # Safety
    /// It must be valid for this type, except that an empty one may have any address.
    unsafe fn join(address: *mut c_void, len: i64) -> Self;
}

/// The form of no IR type.
#[derive(Clone, Copy)]
pub struct NoForm;

impl Form for NoForm {
    in_memory!(());
}

/// If a type has only one `impl Crosses`, rustc quotes it in a mismatch, despite `do_not_recommend`.
macro_rules! no_hint {
    ($rust:ty) => {
        #[diagnostic::do_not_recommend]
        impl Crosses<NoForm> for $rust {
            fn lower(self) {}

            unsafe fn raise((): ()) -> Self {
                unreachable!()
            }
        }
    };
}

no_hint!(bool);

macro_rules! numbers {
    ($($form:ty: $($number:ty)*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl Crosses<$form> for $number {
            #[inline(always)]
            fn lower(self) -> $form {
                self as $form
            }

            #[inline(always)]
            unsafe fn raise(packed: $form) -> Self {
                packed as Self
            }
        }

        no_hint!($number);

        // SAFETY: all bits are a number.
        #[diagnostic::do_not_recommend]
        unsafe impl AlwaysValid for $number {}
    )*)*};
}

numbers! {
    i8: i8 u8;
    i16: i16 u16;
    i32: i32 u32;
    i64: i64 u64;
    i128: i128 u128;
    f32: f32;
    f64: f64;
}
#[cfg(target_pointer_width = "64")]
numbers!(i64: isize usize;);
#[cfg(target_pointer_width = "32")]
numbers!(i32: isize usize;);

/// Implements [`Crosses`] from a pair of conversions.
macro_rules! crosses {
    ($([$($generics:tt)*] $rust:ty: $form:ty, |$value:pat_param| $lower:expr, |$packed:pat_param| $raise:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Crosses<$form> for $rust {
            #[inline(always)]
            fn lower(self) -> <$form as Form>::Packed {
                let $value = self;
                $lower
            }

            #[inline(always)]
            #[allow(unused_unsafe)]
            unsafe fn raise($packed: <$form as Form>::Packed) -> Self {
                // SAFETY: the caller says that the value is valid for this type.
                unsafe { $raise }
            }
        }
    )*};
}

type Pointer = *mut c_void;

crosses! {
    [] (): (), |()| (), |()| ();
    [] bool: bool, |value| value.into(), |byte| byte != 0;
    [] char: i32, |value| value as i32, |code| to_char(code as u32);
    [T] *mut T: Pointer, |value| value.cast(), |address| address.cast();
    [T] *const T: Pointer, |value| value.cast_mut().cast(), |address| address.cast();
    [T] NonNull<T>: Pointer, |value| value.as_ptr().cast(), |address| NonNull::new_unchecked(address.cast());
    [T] &T: Pointer, |value| ptr::from_ref(value).lower(), |address| &*address.cast();
    [T] &mut T: Pointer, |value| ptr::from_mut(value).cast(), |address| &mut *address.cast();
    [] &CStr: Pointer, |value| value.as_ptr().lower(), |address| CStr::from_ptr(address.cast());
    [T] Option<NonNull<T>>: Pointer, |value| or_null(value), |address| NonNull::new(address.cast());
    [T] Option<&T>: Pointer, |value| or_null(value), |address| address.cast::<T>().as_ref();
    [T] Option<&mut T>: Pointer, |value| or_null(value), |address| address.cast::<T>().as_mut();
    [T: Crosses<F>, F: Form, const N: usize] [T; N]: [F; N],
        |values| values.map(T::lower), |packed| packed.map(|element| T::raise(element));
}

#[inline]
fn to_char(code: u32) -> char {
    char::from_u32(code).unwrap_or_else(|| panic!("the IR gave {code:#x}, which is not a `char`"))
}

#[inline(always)]
fn or_null(pointer: Option<impl Crosses<Pointer>>) -> Pointer {
    pointer.map_or(ptr::null_mut(), Crosses::lower)
}

macro_rules! plain {
    ($([$($generics:tt)*] $rust:ty;)*) => {$(
        // SAFETY: `raise` panics, or makes a valid value of anything, or of parts that are plain themselves.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> AlwaysValid for $rust {}
    )*};
}

plain! {
    [] ();
    [] Never;
    [] bool;
    [] char;
    [T] *mut T;
    [T] *const T;
    [T] Option<NonNull<T>>;
    [T: AlwaysValid, const N: usize] [T; N];
}

macro_rules! tuple {
    ($($value:ident $ty:ident $form:ident,)*) => {
        const _: () = {
            #[derive(Clone, Copy)]
            #[repr(C, packed)]
            pub struct Fields<$($ty),*>($($ty),*);

            impl<$($form: Form),*> Form for ($($form,)*) {
                in_memory!(Fields<$($form::Packed),*>);
            }

            crosses! {
                [$($ty: Crosses<$form>, $form: Form),*] ($($ty,)*): ($($form,)*),
                    |($($value,)*)| Fields($($value.lower()),*), |Fields($($value),*)| ($($ty::raise($value),)*);
            }
            plain!([$($ty: AlwaysValid),*] ($($ty,)*););
        };
    };
}
for_each_length!(tuple);

/// Pointers to C functions, for IR that takes a callback.
macro_rules! callback {
    ($($value:ident $ty:ident $form:ident,)*) => {
        callback!(extern "C" fn($($ty),*) -> R, $($ty)*);
        callback!(extern "C-unwind" fn($($ty),*) -> R, $($ty)*);
        callback!(unsafe extern "C" fn($($ty),*) -> R, $($ty)*);
        callback!(unsafe extern "C-unwind" fn($($ty),*) -> R, $($ty)*);
    };
    ($pointer:ty, $($ty:ident)*) => {
        crosses!([R, $($ty),*] $pointer: Pointer, |value| value as Pointer, |address| mem::transmute::<Pointer, Self>(address););
    };
}
callback!();
for_each_length!(callback: a A FA, b B FB, c C FC, d D FD, e E FE, f F FF,);

macro_rules! slices {
    ($([$($generics:tt)*] $rust:ty, $element:ty, |$elements:ident| $join:expr;)*) => {$(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> Slice for $rust {
            #[inline(always)]
            fn split(self) -> (Pointer, i64) {
                let len = self.len() as i64;
                (NonNull::from(self).as_ptr().cast(), len)
            }

            #[inline(always)]
            unsafe fn join(address: Pointer, len: i64) -> Self {
                // IR and C say "no elements" with a null pointer, which a Rust slice must not hold.
                let start = if len == 0 { ptr::dangling_mut::<$element>() } else { address.cast() };
                let $elements = ptr::slice_from_raw_parts_mut(start, len as usize);
                // SAFETY: the caller says that the slice is valid.
                unsafe { $join }
            }
        }
    )*};
}

slices! {
    [T] &[T], T, |elements| &*elements;
    [T] &mut [T], T, |elements| &mut *elements;
    [] &str, u8, |bytes| str::from_utf8_unchecked(&*bytes);
}

/// Names `!`, which stable Rust allows only as a function's result.
pub trait Diverges {
    type Never;
}

impl<R> Diverges for fn() -> R {
    type Never = R;
}

/// `!`
pub type Never = <fn() -> ! as Diverges>::Never;

#[diagnostic::do_not_recommend]
impl Crosses<()> for Never {
    fn lower(self) {}

    unsafe fn raise((): ()) -> Self {
        panic!("an IR function whose signature ends in `-> !` has returned")
    }
}
