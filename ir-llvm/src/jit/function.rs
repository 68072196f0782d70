//! Typed handles to compiled functions.

use std::marker::PhantomData;
use std::sync::Arc;
use std::{fmt, mem};

use super::loaded::Loaded;
use super::shape::Shape;

/// A compiled function of the Rust type `F`. It keeps its module's code alive.
pub struct Function<F> {
    loaded: Arc<Loaded>,
    /// Its index in `loaded`.
    entry: usize,
    signature: PhantomData<fn() -> F>,
}

/// A type that [`Code::get`](crate::Code::get) can pass and return: an integer, a float, `bool` or
/// a raw pointer.
#[diagnostic::on_unimplemented(note = "`get` passes integers, floats, `bool` and raw pointers")]
pub trait Scalar: sealed::Value {}

/// A function pointer type with up to 16 [`Scalar`] parameters, and a scalar result or none.
#[diagnostic::on_unimplemented(
    note = "write the type as `fn(A, B) -> R`, of integers, floats, `bool` and raw pointers"
)]
pub trait Signature: sealed::Signature {}

mod sealed {
    use super::Shape;

    pub trait Value {
        const SHAPE: Shape;
        /// What crosses the call. Integers narrower than 32 bits are widened, as calling conventions
        /// disagree on who extends them.
        type Raw;
        fn into_raw(self) -> Self::Raw;
        fn from_raw(raw: Self::Raw) -> Self;
    }

    pub trait Signature {
        const RESULT: Shape;
        const PARAMETERS: &[Shape];
    }
}

impl<F> Function<F> {
    pub(super) fn new(loaded: Arc<Loaded>, entry: usize) -> Self {
        Self {
            loaded,
            entry,
            signature: PhantomData,
        }
    }
}

impl<F> Clone for Function<F> {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.loaded), self.entry)
    }
}

impl<F> fmt::Debug for Function<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function<{}>", std::any::type_name::<F>())
    }
}

macro_rules! value {
    ($(<$generic:ident>)? for $ty:ty, $shape:expr, $raw:ty, |$value:ident| $into:expr, $from:expr) => {
        impl$(<$generic>)? sealed::Value for $ty {
            const SHAPE: Shape = $shape;
            type Raw = $raw;
            #[inline]
            fn into_raw(self) -> $raw {
                let $value = self;
                $into
            }
            #[inline]
            fn from_raw($value: $raw) -> Self {
                $from
            }
        }
    };
}

macro_rules! integers {
    ($($ty:ty as $raw:ty),*) => {$(
        value!(for $ty, Shape::Integer(<$ty>::BITS), $raw, |value| value as $raw, value as $ty);
        impl Scalar for $ty {}
    )*};
}

integers!(
    i8 as u32,
    i16 as u32,
    i32 as i32,
    i64 as i64,
    i128 as i128,
    isize as isize
);
integers!(
    u8 as u32,
    u16 as u32,
    u32 as u32,
    u64 as u64,
    u128 as u128,
    usize as usize
);
value!(for bool, Shape::Integer(1), u32, |value| value.into(), value != 0);
value!(for f32, Shape::Float, f32, |value| value, value);
value!(for f64, Shape::Double, f64, |value| value, value);
value!(<T> for *const T, Shape::Pointer, Self, |value| value, value);
value!(<T> for *mut T, Shape::Pointer, Self, |value| value, value);
value!(for (), Shape::Void, (), |value| value, value);
impl Scalar for bool {}
impl Scalar for f32 {}
impl Scalar for f64 {}
impl<T> Scalar for *const T {}
impl<T> Scalar for *mut T {}

/// Implements the list of parameters, and each shorter one.
macro_rules! signatures {
    () => { signatures!(@one); };
    ($first:ident: $First:ident $(, $name:ident: $Ty:ident)*) => {
        signatures!(@one $first: $First $(, $name: $Ty)*);
        signatures!($($name: $Ty),*);
    };
    (@one $($name:ident: $Ty:ident),*) => {
        impl<R: sealed::Value, $($Ty: Scalar),*> Signature for fn($($Ty),*) -> R {}

        impl<R: sealed::Value, $($Ty: Scalar),*> sealed::Signature for fn($($Ty),*) -> R {
            const RESULT: Shape = R::SHAPE;
            const PARAMETERS: &[Shape] = &[$($Ty::SHAPE),*];
        }

        impl<R: sealed::Value, $($Ty: Scalar),*> Function<fn($($Ty),*) -> R> {
            /// Calls the function, after the module's constructors if this is its first call.
            ///
            /// # Safety
            /// The IR must have no undefined behaviour for these arguments, and no data race with
            /// calls on other threads. That goes for the module's constructors and destructors too.
            #[inline]
            #[allow(clippy::too_many_arguments)]
            pub unsafe fn call(&self, $($name: $Ty),*) -> R {
                // SAFETY: `get` checked the type of this entry, `loaded` keeps it mapped,
                // and the caller vouches for what it does.
                unsafe {
                    let code = mem::transmute::<*const (), unsafe extern "C-unwind" fn($($Ty::Raw),*) -> R::Raw>(self.loaded.entry(self.entry));
                    R::from_raw(code($($name.into_raw()),*))
                }
            }
        }
    };
}

signatures!(a: A, b: B, c: C, d: D, e: E, f: F, g: G, h: H, i: I, j: J, k: K, l: L, m: M, n: N, o: O, p: P);
