//! The references that proved code may follow, where only rustc knows their types.

use std::alloc::Layout;
use std::ffi::CStr;
use std::sync::atomic;

use bytemuck::{NoUninit, Pod};

/// A reference or a slice.
///
/// # Safety
/// The address that it crosses as must have `bytes` bytes behind it, and at least `LEAST` for each element.
pub unsafe trait Borrowed {
    /// What a reference, or each element of a slice, is sure to have.
    const LEAST: Layout;

    /// The size of all that it borrows.
    fn bytes(&self) -> usize;
}

/// Whether a reference has room for all that unguarded code does with it.
pub const fn has_room<B: Borrowed>(size: u64, align: u64) -> bool {
    B::LEAST.size() as u64 >= size && B::LEAST.align() as u64 >= align
}

macro_rules! borrowed {
    ($([$($generics:tt)*] $rust:ty, $least:ty, |$this:ident| $bytes:expr;)*) => {$(
        // SAFETY: these are the figures that Rust promises of the reference.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> Borrowed for $rust {
            const LEAST: Layout = Layout::new::<$least>();

            #[inline(always)]
            fn bytes(&self) -> usize {
                let $this = self;
                $bytes
            }
        }
    )*};
}

borrowed! {
    [T] &T, T, |_this| size_of::<T>();
    [T] &mut T, T, |_this| size_of::<T>();
    [T] &[T], T, |this| size_of_val(*this);
    [T] &mut [T], T, |this| size_of_val(*this);
    [T] Option<&T>, [T; 0], |this| usize::from(this.is_some()) * size_of::<T>();
    [T] Option<&mut T>, [T; 0], |this| usize::from(this.is_some()) * size_of::<T>();
    [] &str, u8, |this| this.len();
    [] &CStr, u8, |this| this.to_bytes_with_nul().len();
}

/// A borrow that IR may read as numbers.
///
/// # Safety
/// Every byte must be initialised and no part of a pointer, and none may change while it is borrowed.
#[diagnostic::on_unimplemented(
    message = "the IR reads through this `{Self}`, which is not a reference to plain data",
    label = "expected a reference or a slice of a type that is `bytemuck::Pod`",
    note = "derive `Pod` for a `#[repr(C)]` struct, or give the wrapper an `unsafe fn` or `#[unsafe(trusted)]` signature",
    note = "an atomic must be read by `load atomic`"
)]
pub unsafe trait Readable {
    /// Compiles only for such a type.
    #[inline(always)]
    fn assert() {}
}

/// A borrow that IR may also write numbers to.
///
/// # Safety
/// As for [`Readable`]; it must be exclusive, and any bytes must be a valid value.
#[diagnostic::on_unimplemented(
    message = "the IR writes through this `{Self}`, which is not a `&mut` to plain data",
    label = "expected `&mut T` or `&mut [T]`, where `T` is `bytemuck::Pod`",
    note = "derive `Pod` for a `#[repr(C)]` struct, or give the wrapper an `unsafe fn` or `#[unsafe(trusted)]` signature"
)]
pub unsafe trait Writable {
    /// Compiles only for such a type.
    #[inline(always)]
    fn assert() {}
}

/// A borrow that IR may access atomically, `WIDTH` bytes at a time.
///
/// # Safety
/// It must be made of atomic integers of that size and alignment.
#[diagnostic::on_unimplemented(
    message = "the IR makes atomic accesses of {WIDTH} bytes through this `{Self}`",
    label = "expected a reference, a slice or an array of atomic integers of that size"
)]
pub unsafe trait Atomics<const WIDTH: u64> {
    /// Compiles only for such a type.
    #[inline(always)]
    fn assert() {}
}

/// An atomic integer of `WIDTH` bytes, or an array of them.
pub trait AtomicInteger<const WIDTH: u64> {}

impl<A: AtomicInteger<WIDTH>, const WIDTH: u64, const N: usize> AtomicInteger<WIDTH> for [A; N] {}

macro_rules! atomic_integers {
    ($($atomic:ident)*) => {$(
        impl AtomicInteger<{ size_of::<atomic::$atomic>() as u64 }> for atomic::$atomic {}
    )*};
}

atomic_integers!(AtomicI8 AtomicU8 AtomicI16 AtomicU16 AtomicI32 AtomicU32 AtomicI64 AtomicU64 AtomicIsize AtomicUsize);

macro_rules! implement {
    (@ [$($generics:tt)*] $needed:path, $rust:ty) => {
        // SAFETY: the element's bound, or `str` and `CStr` themselves, promise what the trait asks.
        #[diagnostic::do_not_recommend]
        unsafe impl<$($generics)*> $needed for $rust {}
    };
    ($($generics:tt $needed:path: $($rust:ty),*;)*) => {$($(implement!(@ $generics $needed, $rust);)*)*};
}

implement! {
    [T: NoUninit] Readable: &T, &mut T, &[T], &mut [T], Option<&T>, Option<&mut T>;
    [] Readable: &str, &CStr;
    [T: Pod] Writable: &mut T, &mut [T], Option<&mut T>;
    [A: AtomicInteger<WIDTH>, const WIDTH: u64] Atomics<WIDTH>: &A, &[A], Option<&A>;
}
