//! How the values of each IR type travel. `marshal` in `ir-llvm` does the same for IR values.

use std::ffi::c_void;
use std::mem::MaybeUninit;

/// An IR type, named by its default Rust type.
pub trait Form {
    /// A value in memory: its scalars in order, with no padding, and an `i1` as a byte.
    type Packed: Copy;
    /// A value as an argument: a scalar of at least 32 bits, or else the address of its packed form.
    type Register: Copy;

    /// The argument for a value, which must stay where it is until the call returns.
    fn send(packed: &Self::Packed) -> Self::Register;

    /// The address for a result that travels in memory.
    #[inline(always)]
    fn result_address(result: &mut MaybeUninit<Self::Packed>) -> *mut Self::Packed {
        result.as_mut_ptr()
    }

    /// The value of an argument.
    ///
    /// # Safety
    /// If the argument is an address, it must point to a packed value.
    unsafe fn receive(register: Self::Register) -> Self::Packed;
}

macro_rules! in_register {
    ($($form:ty => $packed:ty, $register:ty;)*) => {$(
        impl Form for $form {
            type Packed = $packed;
            type Register = $register;

            #[inline(always)]
            fn send(packed: &$packed) -> $register {
                *packed as $register
            }

            #[inline(always)]
            unsafe fn receive(register: $register) -> $packed {
                register as $packed
            }
        }
    )*};
}

in_register! {
    bool => u8, i32;
    i8 => i8, i32;
    i16 => i16, i32;
    i32 => i32, i32;
    i64 => i64, i64;
    f32 => f32, f32;
    f64 => f64, f64;
    *mut c_void => *mut c_void, *mut c_void;
}

/// The body of an `impl Form` for a type that travels in memory.
macro_rules! in_memory {
    ($packed:ty) => {
        type Packed = $packed;
        type Register = *const $packed;

        #[inline(always)]
        fn send(packed: &Self::Packed) -> Self::Register {
            packed
        }

        #[inline(always)]
        unsafe fn receive(address: Self::Register) -> Self::Packed {
            // SAFETY: the caller says that a packed value is there.
            unsafe { address.read_unaligned() }
        }
    };
}
pub(super) use in_memory;

impl Form for i128 {
    in_memory!(i128);
}

/// `void`, and the empty struct.
impl Form for () {
    in_memory!(());
}

impl<F: Form, const N: usize> Form for [F; N] {
    in_memory!([F::Packed; N]);
}

/// Calls a macro once for each length from 1 to 16, with a value name and two type names for each place.
macro_rules! for_each_length {
    ($each:ident) => {
        for_each_length!($each:
            a A FA, b B FB, c C FC, d D FD, e E FE, f F FF, g G FG, h H FH,
            i I FI, j J FJ, k K FK, l L FL, m M FM, n N FN, o O FO, p P FP,
        );
    };
    ($each:ident:) => {};
    ($each:ident: $value:ident $ty:ident $form:ident, $($rest:tt)*) => {
        $each!($value $ty $form, $($rest)*);
        for_each_length!($each: $($rest)*);
    };
}
pub(crate) use for_each_length;
