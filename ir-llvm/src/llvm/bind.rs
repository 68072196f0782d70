//! One line for each C function.

use std::ffi::{CStr, c_char, c_uint};

/// Defines methods that each call one C function, converting what goes in and what comes out.
macro_rules! bind {
    ($($(#[$meta:meta])* $vis:vis fn $name:ident($($params:tt)*) $(-> $result:ty)? = $function:ident($($argument:expr),* $(,)?);)*) => {$(
        $(#[$meta])*
        #[inline]
        $vis fn $name($($params)*) $(-> $result)? {
            use $crate::llvm::bind::{Lift, Lower};
            // SAFETY: handles are live for their lifetime, slices outlive the call, and callers
            // pass the kind of handle that the method's documentation names.
            unsafe { Lift::lift($function($(Lower::lower($argument)),*)) }
        }
    )*};
}

/// Defines a `Copy` handle around a pointer that is never null.
macro_rules! handle {
    ($(#[$meta:meta])* $name:ident($pointee:ty)) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub(crate) struct $name<'ctx>(std::ptr::NonNull<$pointee>, std::marker::PhantomData<&'ctx ()>);

        impl $crate::llvm::bind::Lower<*mut $pointee> for $name<'_> {
            #[inline]
            fn lower(self) -> *mut $pointee {
                self.0.as_ptr()
            }
        }

        impl $crate::llvm::bind::Lower<*mut $pointee> for Option<$name<'_>> {
            #[inline]
            fn lower(self) -> *mut $pointee {
                self.map_or(std::ptr::null_mut(), |handle| handle.0.as_ptr())
            }
        }

        /// The C API takes arrays as `*mut`, and only reads them.
        impl $crate::llvm::bind::Lower<*mut *mut $pointee> for &[$name<'_>] {
            #[inline]
            fn lower(self) -> *mut *mut $pointee {
                self.as_ptr().cast_mut().cast()
            }
        }

        impl $crate::llvm::bind::Lift<*mut $pointee> for Option<$name<'_>> {
            #[inline]
            fn lift(raw: *mut $pointee) -> Self {
                Some($name(std::ptr::NonNull::new(raw)?, std::marker::PhantomData))
            }
        }

        impl $crate::llvm::bind::Lift<*mut $pointee> for $name<'_> {
            #[inline]
            fn lift(raw: *mut $pointee) -> Self {
                <Option<Self> as $crate::llvm::bind::Lift<_>>::lift(raw).expect("LLVM gave a null handle")
            }
        }
    };
}

pub(super) use {bind, handle};

/// A Rust argument that C takes as `Raw`.
pub(super) trait Lower<Raw> {
    fn lower(self) -> Raw;
}

/// A Rust result that C gives as `Raw`.
pub(super) trait Lift<Raw> {
    fn lift(raw: Raw) -> Self;
}

impl<T> Lower<T> for T {
    #[inline]
    fn lower(self) -> T {
        self
    }
}

impl<T> Lift<T> for T {
    #[inline]
    fn lift(raw: T) -> T {
        raw
    }
}

impl Lower<i32> for bool {
    #[inline]
    fn lower(self) -> i32 {
        self.into()
    }
}

impl Lift<i32> for bool {
    #[inline]
    fn lift(raw: i32) -> bool {
        raw != 0
    }
}

impl Lower<c_uint> for usize {
    #[inline]
    fn lower(self) -> c_uint {
        self.try_into().expect("LLVM counts in 32 bits")
    }
}

impl Lift<c_uint> for usize {
    #[inline]
    fn lift(raw: c_uint) -> usize {
        raw as usize
    }
}

/// For a function that also takes the length.
impl Lower<*const c_char> for &[u8] {
    #[inline]
    fn lower(self) -> *const c_char {
        self.as_ptr().cast()
    }
}

impl Lower<*const c_char> for &CStr {
    #[inline]
    fn lower(self) -> *const c_char {
        self.as_ptr()
    }
}
