//! Rust functions that stand behind a `declare`.
//!
//! The macro sees only such a function's path, so its type is matched against the IR here. Parameters are
//! lists of the form `(A, (B, ()))`, which lets one slice take two of the IR's.

use std::ffi::c_void;
use std::marker::PhantomData;

use super::cross::{AlwaysValid, Crosses, Slice};
use super::form::{Form, for_each_length};

/// A function whose parameters are the list `Params`.
pub trait Host<Params> {
    /// What it returns.
    type Output;

    /// Calls it.
    ///
    /// # Safety
    /// As the function demands.
    unsafe fn call(self, arguments: Params) -> Self::Output;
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
    unsafe fn call(self, arguments: Forms::Packed) -> Result::Packed;
}

/// A host that no arguments can misuse, as the proof assumes of all that it reaches.
#[diagnostic::on_unimplemented(
    message = "a safe wrapper reaches `{Self}`, but only a safe `fn` of plain values can be proved",
    label = "expected a safe `fn` that takes numbers, `bool`s, raw pointers, and tuples and arrays of these",
    note = "to keep this function, give each wrapper that reaches it an `unsafe fn` or `#[unsafe(trusted)]` signature"
)]
pub trait SafeHost<P> {}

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
        // SAFETY: the caller says that the arguments are valid, and fit for the host.
        unsafe { Host::call(self, P::raise(arguments)) }.lower()
    }
}

#[diagnostic::do_not_recommend]
impl<H: Host<P>, P: AlwaysValid> SafeHost<P> for H {}

/// A `declare`, with the parameters that [`Matches`] has. As they are the type's and not the function's,
/// rustc blames a mismatch on the host.
pub struct Declaration<Forms, Result, Declared>(PhantomData<(Forms, Result, Declared)>);

impl<Forms: List, Result: Form, Declared> Declaration<Forms, Result, Declared> {
    /// Calls a host with arguments from IR.
    ///
    /// # Safety
    /// The arguments must be valid for the host's parameters, and meet what it demands.
    #[inline(always)]
    pub unsafe fn call<P>(
        host: impl Matches<Forms, Result, Declared, P>,
        arguments: Forms::Packed,
    ) -> Result::Packed {
        // SAFETY: as the caller says.
        unsafe { host.call(arguments) }
    }
}

/// Compiles only for a host that proved code may call.
#[inline(always)]
pub fn assert_safe_host<P>(_: impl SafeHost<P>) {}

/// Tells a safe function from an unsafe one: `(&Probe(f)).kind::<N>().adopt(f)` is a [`Host`] either way.
/// Method look-up tries [`FnKind`] first, since [`PointerKind`] takes one more reference.
pub struct Probe<F>(pub F);

/// See [`Probe`].
pub trait FnKind<Params> {
    /// The function is safe.
    #[inline(always)]
    fn kind<const ARITY: usize>(&self) -> Safe {
        Safe
    }
}

/// See [`Probe`].
pub trait PointerKind {
    /// The function implements no trait, and has to be coerced to a pointer.
    #[inline(always)]
    fn kind<const ARITY: usize>(&self) -> Unsafe<ARITY> {
        Unsafe
    }
}

impl<F: Host<Params>, Params> FnKind<Params> for Probe<F> {}
impl<F> PointerKind for &Probe<F> {}

pub struct Safe;
pub struct Unsafe<const ARITY: usize>;
pub struct UnsafeHost<Pointer>(Pointer);

impl Safe {
    #[inline(always)]
    pub fn adopt<F>(self, function: F) -> F {
        function
    }
}

macro_rules! list {
    () => { () };
    ($first:ident $($rest:ident)*) => { ($first, list!($($rest)*)) };
}

macro_rules! host {
    ($($value:ident $ty:ident $form:ident,)*) => {
        #[diagnostic::do_not_recommend]
        impl<Function: Fn($($ty),*) -> R, R, $($ty),*> Host<list!($($ty)*)> for Function {
            type Output = R;

            #[inline(always)]
            unsafe fn call(self, list!($($value)*): list!($($ty)*)) -> R {
                self($($value),*)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<R, $($ty),*> Host<list!($($ty)*)> for UnsafeHost<unsafe fn($($ty),*) -> R> {
            type Output = R;

            #[inline(always)]
            unsafe fn call(self, list!($($value)*): list!($($ty)*)) -> R {
                // SAFETY: the caller meets the function's demands.
                unsafe { self.0($($value),*) }
            }
        }

        impl Unsafe<{ <[&str]>::len(&[$(stringify!($ty)),*]) }> {
            #[inline(always)]
            pub fn adopt<R, $($ty),*>(self, function: unsafe fn($($ty),*) -> R) -> UnsafeHost<unsafe fn($($ty),*) -> R> {
                UnsafeHost(function)
            }
        }
    };
}
host!();
for_each_length!(host);
