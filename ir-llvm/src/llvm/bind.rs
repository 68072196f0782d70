//! Declares wrappers of LLVM's C functions, one line for each.
//!
//! LLVM checks nothing, so the wrappers rest on three rules, which all code in this crate keeps.
//!
//! 1. **A handle is live.** The context owns types, constants, attributes and metadata for `'ctx`.
//!    Any other value is freed only by an `unsafe fn`, whose caller gives up its handles, or with
//!    its module. No handle is used after its `Module` is dropped; where the user's code could
//!    drop it, a [`WeakHandle`](super::ir::WeakHandle) is asked first.
//! 2. **It is of the kind that the C function casts it to.** The wrapper states that kind after
//!    `where`, and builds with debug assertions test it on every call.
//! 3. **Operands have the types that the operation needs.** The emitter runs the opcode's type rule
//!    before it builds, and the later stages work on verified modules.

use std::ffi::{CStr, c_char, c_uint};

/// Defines methods that each call one C function, converting what goes in and what comes out.
macro_rules! bind {
    ($($(#[$meta:meta])* $vis:vis fn $name:ident($($params:tt)*) $(-> $result:ty)?
        = $function:ident($($argument:expr),* $(,)?) $(where $precondition:expr)?;)*) => {$(
        $(#[$meta])*
        #[inline]
        $vis fn $name($($params)*) $(-> $result)? {
            use $crate::llvm::bind::{Lift, Lower};
            $(debug_assert!($precondition);)?
            // SAFETY: by this module's three rules. Nothing that frees a value is bound here.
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
            #[inline(always)]
            fn lower(self) -> *mut $pointee {
                self.0.as_ptr()
            }
        }

        impl $crate::llvm::bind::Lower<*mut $pointee> for Option<$name<'_>> {
            #[inline(always)]
            fn lower(self) -> *mut $pointee {
                self.map_or(std::ptr::null_mut(), |handle| handle.0.as_ptr())
            }
        }

        /// The C API takes arrays as `*mut`, and only reads them.
        impl $crate::llvm::bind::Lower<*mut *mut $pointee> for &[$name<'_>] {
            #[inline(always)]
            fn lower(self) -> *mut *mut $pointee {
                self.as_ptr().cast_mut().cast()
            }
        }

        impl $crate::llvm::bind::Lift<*mut $pointee> for Option<$name<'_>> {
            #[inline(always)]
            fn lift(raw: *mut $pointee) -> Self {
                Some($name(std::ptr::NonNull::new(raw)?, std::marker::PhantomData))
            }
        }

        impl $crate::llvm::bind::Lift<*mut $pointee> for $name<'_> {
            #[inline(always)]
            fn lift(raw: *mut $pointee) -> Self {
                match std::ptr::NonNull::new(raw) {
                    Some(raw) => $name(raw, std::marker::PhantomData),
                    None => panic!("LLVM gave a null handle"),
                }
            }
        }
    };
}

pub(super) use {bind, handle};

/// The bytes that `get` points to, which also writes their number.
///
/// # Safety
///
/// Unless there are none, they must stay valid for `'a`.
pub(super) unsafe fn bytes<'a>(get: impl FnOnce(&mut c_uint) -> *const c_char) -> &'a [u8] {
    let mut len = 0;
    match (get(&mut len), len) {
        (_, 0) => &[],
        // SAFETY: the caller's promise.
        (start, _) => unsafe { std::slice::from_raw_parts(start.cast(), len as usize) },
    }
}

/// A Rust argument that C takes as `Raw`.
pub(super) trait Lower<Raw> {
    fn lower(self) -> Raw;
}

/// A Rust result that C gives as `Raw`.
pub(super) trait Lift<Raw> {
    fn lift(raw: Raw) -> Self;
}

impl<T> Lower<T> for T {
    #[inline(always)]
    fn lower(self) -> T {
        self
    }
}

impl<T> Lift<T> for T {
    #[inline(always)]
    fn lift(raw: T) -> T {
        raw
    }
}

impl Lower<i32> for bool {
    #[inline(always)]
    fn lower(self) -> i32 {
        self.into()
    }
}

impl Lift<i32> for bool {
    #[inline(always)]
    fn lift(raw: i32) -> bool {
        raw != 0
    }
}

impl Lower<c_uint> for usize {
    #[inline(always)]
    fn lower(self) -> c_uint {
        self.try_into().expect("LLVM counts in 32 bits")
    }
}

impl Lift<c_uint> for usize {
    #[inline(always)]
    fn lift(raw: c_uint) -> usize {
        raw as usize
    }
}

/// For a function that also takes the length.
impl Lower<*const c_char> for &[u8] {
    #[inline(always)]
    fn lower(self) -> *const c_char {
        self.as_ptr().cast()
    }
}

impl Lower<*const c_char> for &CStr {
    #[inline(always)]
    fn lower(self) -> *const c_char {
        self.as_ptr()
    }
}
