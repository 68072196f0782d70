//! Typed handles to compiled functions.

use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::{MaybeUninit, transmute};
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::{fmt, ptr};

use ir_llvm::jit::Callee;

use super::code::Loaded;
use crate::boundary::{Crosses, Form, for_each_length};

/// A compiled function of the Rust type `F`. It keeps its code alive, and its namespace if it has one.
pub struct Function<F> {
    target: Target,
    signature: PhantomData<fn() -> F>,
}

#[derive(Clone)]
pub(super) enum Target {
    /// The indices of the entry that Rust calls, and of the one with the function's own address.
    Code {
        code: Arc<Loaded>,
        entry: usize,
        address: usize,
    },
    Namespace(Arc<Callee>),
}

// A panic out of a call leaves the code and its globals usable.
impl UnwindSafe for Target {}
impl RefUnwindSafe for Target {}

/// A type that [`Code::get`](crate::Code::get) can pass and return: an integer, a float, `bool` or
/// a raw pointer. As a bound, it also lets generic code load and store a `#<T>`.
#[diagnostic::on_unimplemented(note = "`get` passes integers, floats, `bool` and raw pointers")]
pub trait Scalar: sealed::Value + ir_llvm::fragment::layout::HasIrType {}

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
    pub(super) fn new(target: Target) -> Self {
        Self {
            target,
            signature: PhantomData,
        }
    }

    /// An address at which other code can call it, with its IR type and calling convention. It is valid for
    /// as long as this handle could be called. In a namespace, it follows replacements too.
    pub fn address(&self) -> *const () {
        match &self.target {
            // SAFETY: `get` found the entry.
            Target::Code { code, address, .. } => unsafe { code.address(*address) },
            Target::Namespace(callee) => ptr::with_exposed_provenance(callee.address()),
        }
    }

    /// # Safety
    /// The constructors that are due must be sound to run.
    #[inline]
    unsafe fn entry(&self) -> *const () {
        // SAFETY: `get` found the entry, and the caller promises the rest.
        unsafe {
            match &self.target {
                Target::Code { code, entry, .. } => code.entry(*entry),
                Target::Namespace(callee) => ptr::with_exposed_provenance(callee.entry()),
            }
        }
    }
}

impl<F> Clone for Function<F> {
    fn clone(&self) -> Self {
        Self::new(self.target.clone())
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
            /// calls on other threads. That goes for the module's constructors and destructors too,
            /// and in a namespace for those of all its modules.
            #[inline]
            #[allow(clippy::too_many_arguments, clippy::missing_transmute_annotations)]
            pub unsafe fn call(&self, $($name: $Ty),*) -> R {
                $(let $name = $name.lower(); let $name = <$Ty::Form>::send(&$name);)*
                let mut out = MaybeUninit::uninit();
                // SAFETY: the type of this entry has been checked, `self` keeps it mapped,
                // and the caller vouches for what it does.
                unsafe {
                    let code = self.entry();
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
