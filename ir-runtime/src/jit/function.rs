//! Typed handles to compiled functions.

use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute};
use std::sync::Arc;

use crate::boundary::{Crosses, Form, Table, for_each_length};

/// A compiled function of the Rust type `F`. It keeps its module's code alive.
pub struct Function<F> {
    table: Arc<Table>,
    /// Its index in `table`.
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
    use super::{Crosses, Form};

    /// A scalar, or the `()` of a function with no result.
    pub trait Value: Crosses<Self::Form> {
        type Form: Form;
        /// Its type in the IR.
        const IR: &str;
    }

    pub trait Signature {
        /// Its type in the IR, such as `i32 (ptr, i64)`.
        fn ir_type() -> String;
    }
}

type Register<T> = <<T as sealed::Value>::Form as Form>::Register;

impl<F> Function<F> {
    pub(super) fn new(table: Arc<Table>, entry: usize) -> Self {
        Self {
            table,
            entry,
            signature: PhantomData,
        }
    }
}

impl<F> Clone for Function<F> {
    fn clone(&self) -> Self {
        Self::new(Arc::clone(&self.table), self.entry)
    }
}

impl<F> fmt::Debug for Function<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Function<{}>", std::any::type_name::<F>())
    }
}

macro_rules! scalars {
    ($($ir:literal, $form:ty: $($(<$generic:ident>)? for $rust:ty),*;)*) => {$($(
        impl$(<$generic>)? sealed::Value for $rust {
            type Form = $form;
            const IR: &str = $ir;
        }
        impl$(<$generic>)? Scalar for $rust {}
    )*)*};
}

scalars! {
    "i1", bool: for bool;
    "i8", i8: for i8, for u8;
    "i16", i16: for i16, for u16;
    "i32", i32: for i32, for u32;
    "i64", i64: for i64, for u64;
    "i128", i128: for i128, for u128;
    "float", f32: for f32;
    "double", f64: for f64;
    "ptr", *mut c_void: <T> for *const T, <T> for *mut T;
}
#[cfg(target_pointer_width = "64")]
scalars!("i64", i64: for isize, for usize;);
#[cfg(target_pointer_width = "32")]
scalars!("i32", i32: for isize, for usize;);

impl sealed::Value for () {
    type Form = ();
    const IR: &str = "void";
}

macro_rules! signature {
    ($($name:ident $Ty:ident $_form:ident,)*) => {
        impl<R: sealed::Value, $($Ty: Scalar),*> Signature for fn($($Ty),*) -> R {}

        impl<R: sealed::Value, $($Ty: Scalar),*> sealed::Signature for fn($($Ty),*) -> R {
            fn ir_type() -> String {
                format!("{} ({})", R::IR, <[&str]>::join(&[$($Ty::IR),*], ", "))
            }
        }

        impl<R: sealed::Value, $($Ty: Scalar),*> Function<fn($($Ty),*) -> R> {
            /// Calls the function, after the module's constructors if this is its first call.
            ///
            /// # Safety
            /// The IR must have no undefined behaviour for these arguments, and no data race with
            /// calls on other threads. That goes for the module's constructors and destructors too.
            #[inline]
            #[allow(clippy::too_many_arguments, clippy::missing_transmute_annotations)]
            pub unsafe fn call(&self, $($name: $Ty),*) -> R {
                $(let $name = $name.lower(); let $name = <$Ty::Form>::send(&$name);)*
                let mut out = MaybeUninit::uninit();
                // SAFETY: `get` checked the type of this entry, the table keeps it mapped,
                // and the caller vouches for what it does.
                unsafe {
                    let code = self.table.entry(self.entry);
                    match size_of::<R>() {
                        0 => transmute::<_, unsafe extern "C-unwind" fn($(Register<$Ty>),*)>(code)($($name),*),
                        // An `i128` comes back through memory.
                        16 => transmute::<_, unsafe extern "C-unwind" fn(_, $(Register<$Ty>),*)>(code)(
                            out.as_mut_ptr(), $($name),*
                        ),
                        _ => _ = out.write(<R::Form>::receive(
                            transmute::<_, unsafe extern "C-unwind" fn($(Register<$Ty>),*) -> Register<R>>(code)($($name),*)
                        )),
                    }
                    R::raise(out.assume_init())
                }
            }
        }
    };
}
signature!();
for_each_length!(signature);
