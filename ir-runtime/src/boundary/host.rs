//! Rust functions that stand behind a `declare`.
//!
//! The macro sees only such a function's path, so its type is matched against the IR here. Parameters are
//! lists of the form `(A, (B, ()))`, which lets one slice take two of the IR's.

use std::ffi::c_void;

use super::cross::{AlwaysValid, Crosses, Slice};
use super::form::{Form, for_each_length};

/// A function whose parameters are the list `Params`.
pub trait Host<Params> {
    /// What it returns.
    type Output;

    /// Calls it.
    fn call(self, arguments: Params) -> Self::Output;
}

/// One Rust parameter, which takes its value from the front of the IR's list.
pub trait Param<Forms: List>: Sized {
    type Rest: List;

    unsafe fn take(values: Forms::Packed) -> (Self, <Self::Rest as List>::Packed);
}

/// A list of Rust parameters that matches the IR's.
pub trait Params<Forms: List> {
    unsafe fn raise(values: Forms::Packed) -> Self;
}

/// A host that matches a declaration: one that takes the list `Forms` and returns `Result`. `Declared` says
/// the same as a function type, for the message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not match its `declare`, which is the equivalent of `{Declared}`",
    label = "expected `{Declared}`, or types of the same widths and kinds"
)]
pub trait Matches<Forms: List, Result: Form, Declared, P> {
    /// Calls it with arguments from IR.
    ///
    /// # Safety
    /// They must be valid for its parameters.
    unsafe fn call(self, arguments: Forms::Packed) -> Result::Packed;
}

/// A host that no arguments can misuse, as the proof assumes of all that it reaches.
#[diagnostic::on_unimplemented(
    message = "a safe wrapper reaches `{Self}`, but the proof covers only functions of plain values",
    label = "expected a function that takes numbers, `bool`s, raw pointers, and tuples and arrays of these",
    note = "to keep this function, give each wrapper that reaches it an `unsafe fn` or `#[unsafe(trusted)]` signature"
)]
pub trait PlainHost<P> {
    /// Compiles only for such a host.
    #[inline(always)]
    fn assert(&self) {}
}

/// A list of forms.
pub trait List {
    type Packed;
}

impl List for () {
    type Packed = ();
}

impl<F: Form, Rest: List> List for (F, Rest) {
    type Packed = (F::Packed, Rest::Packed);
}

impl<T: Crosses<F>, F: Form, Rest: List> Param<(F, Rest)> for T {
    type Rest = Rest;

    #[inline(always)]
    unsafe fn take((value, rest): (F::Packed, Rest::Packed)) -> (T, Rest::Packed) {
        // SAFETY: the caller says that the values are valid.
        (unsafe { T::raise(value) }, rest)
    }
}

macro_rules! slice_params {
    ($([$($generics:tt)*] $slice:ty;)*) => {$(
        impl<Rest: List, $($generics)*> Param<(*mut c_void, (i64, Rest))> for $slice {
            type Rest = Rest;

            #[inline(always)]
            unsafe fn take((address, (len, rest)): (*mut c_void, (i64, Rest::Packed))) -> (Self, Rest::Packed) {
                // SAFETY: the caller says that the values are valid.
                (unsafe { Self::join(address, len) }, rest)
            }
        }
    )*};
}

slice_params! {
    [T] &[T];
    [T] &mut [T];
    [] &str;
}

impl Params<()> for () {
    #[inline(always)]
    unsafe fn raise((): ()) {}
}

impl<First: Param<Forms>, Rest: Params<First::Rest>, Forms: List> Params<Forms> for (First, Rest) {
    #[inline(always)]
    unsafe fn raise(values: Forms::Packed) -> Self {
        // SAFETY: the caller says that the values are valid.
        unsafe {
            let (first, rest) = First::take(values);
            (first, Rest::raise(rest))
        }
    }
}

#[diagnostic::do_not_recommend]
impl<H, Forms: List, Result: Form, Declared, P> Matches<Forms, Result, Declared, P> for H
where
    H: Host<P, Output: Crosses<Result>>,
    P: Params<Forms>,
{
    #[inline(always)]
    unsafe fn call(self, arguments: Forms::Packed) -> Result::Packed {
        // SAFETY: the caller says that the arguments are valid.
        Host::call(self, unsafe { P::raise(arguments) }).lower()
    }
}

#[diagnostic::do_not_recommend]
impl<H: Host<P>, P: AlwaysValid> PlainHost<P> for H {}

/// Tells a function that implements `Fn` from one that is `unsafe` or `extern`, and so implements no trait.
/// `(&Probe(f)).kind()` finds [`FnKind`] first, since [`OtherKind`] takes one more reference.
pub struct Probe<F>(pub F);

/// See [`Probe`].
pub trait FnKind<Params> {
    /// The function is a `Host` as it is.
    #[inline(always)]
    fn kind(&self) -> First {
        First
    }
}

/// See [`Probe`].
pub trait OtherKind {
    /// The function needs a closure around it.
    #[inline(always)]
    fn kind(&self) -> Second {
        Second
    }
}

impl<F: Host<Params>, Params> FnKind<Params> for Probe<F> {}
impl<F> OtherKind for &Probe<F> {}

/// Picks the first of two values, whatever their types.
pub struct First;
/// Picks the second.
pub struct Second;

impl First {
    #[inline(always)]
    pub fn pick<A, B>(&self, first: A, _: B) -> A {
        first
    }
}

impl Second {
    #[inline(always)]
    pub fn pick<A, B>(&self, _: A, second: B) -> B {
        second
    }
}

macro_rules! list {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, list!($($rest)*)) };
}

#[cfg(feature = "ir-llvm")]
pub(super) use list;

macro_rules! host {
    ($($value:ident $ty:ident $form:ident,)*) => {
        #[diagnostic::do_not_recommend]
        impl<Function: Fn($($ty),*) -> R, R, $($ty),*> Host<list!($($ty)*)> for Function {
            type Output = R;

            #[inline(always)]
            fn call(self, list!($($value)*): list!($($ty)*)) -> R {
                self($($value),*)
            }
        }
    };
}
host!();
for_each_length!(host);
