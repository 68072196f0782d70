//! What `call … #f(…)` may call: an inkwell value, or a Rust function, which is then a host.
//!
//! The macro cannot see which it is. Method resolution on `&&&Probe(&f)` picks one of three kinds, and
//! the expansion calls the same methods on each.

use std::any::type_name;
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::transmute_copy;

use ir_llvm::emit::{RustFunction, ScalarType};
use ir_llvm::fragment::class::Pointer;
use ir_llvm::fragment::layout::{HasIrType, Returned};
use ir_llvm::fragment::role::{Callee, Splice};

use super::form::{Form, for_each_length};
use super::host::{Host, List, Matches, Probe, list};

type Address = *mut c_void;

/// The traits whose methods the expansion calls.
pub mod methods {
    pub use super::{Coerced as _, IsFn as _, IsOther as _, IsValue as _};
}

/// Picks [`Direct`] for an inkwell value.
pub trait IsValue {
    /// The kind.
    fn callee_kind(&self) -> Direct<()> {
        Direct(PhantomData)
    }
}

/// Picks [`Direct`] for what implements `FnOnce`.
pub trait IsFn<Params, Pointer> {
    /// The kind.
    fn callee_kind(&self) -> Direct<Pointer> {
        Direct(PhantomData)
    }
}

/// Picks [`Wrapped`] for all else.
pub trait IsOther {
    /// The kind.
    fn callee_kind(&self) -> Wrapped {
        Wrapped
    }
}

impl<'ctx, T: Callee<'ctx>> IsValue for &&Probe<&T> {}
impl<T> IsOther for Probe<&T> {}

/// A callee that is used as it is. A Rust function must coerce to `Pointer`, and so captures nothing.
pub struct Direct<Pointer>(PhantomData<Pointer>);

/// An `unsafe` or `extern` function. It implements no trait, so a closure calls it.
pub struct Wrapped;

impl<Pointer> Direct<Pointer> {
    /// What the closure calls.
    pub fn inner<S, T>(&self, stand_in: S, _: &T) -> S {
        stand_in
    }

    /// What to splice.
    pub fn pick<'a, T, C>(&self, callee: &'a T, _closure: &C) -> &'a T {
        callee
    }

    /// Never called. The expansion assigns [`Coerced::coerced`] to this.
    pub fn pointer(&self) -> &mut Pointer {
        unreachable!()
    }
}

impl Wrapped {
    /// What the closure calls: an item or a function pointer.
    pub fn inner<S, T: Copy + 'static>(&self, _: S, callee: &T) -> T {
        *callee
    }

    /// What to splice.
    pub fn pick<'a, T, C>(&self, _: &T, closure: &'a C) -> &'a C {
        closure
    }

    /// Never called.
    pub fn pointer(&self) -> &mut () {
        unreachable!()
    }
}

/// The value that must coerce to a kind's pointer.
pub trait Coerced<T> {
    /// The callee itself, or `()` if it needs no check.
    type Value;

    /// Never called.
    fn coerced(&self, _: &T) -> Self::Value {
        unreachable!()
    }
}

impl<T> Coerced<T> for Direct<()> {
    type Value = ();
}

impl<T> Coerced<T> for Wrapped {
    type Value = ();
}

/// The type of a call, as a function pointer whose parameters and result are forms.
pub trait CallType {
    /// The list of its parameters.
    type Forms;
    /// Its result.
    type Result;
}

/// A callee that fits a call of the [`CallType`] `Declared`. `Written` is the callee as the user wrote it.
#[diagnostic::on_unimplemented(
    message = "`{Written}` does not match this call, which is the equivalent of `{Declared}`",
    label = "expected `{Declared}`, or types of the same widths and kinds"
)]
pub trait Fits<'ctx, Written, Declared, P> {
    /// `in_memory` says whether the result travels by address.
    fn splice(written: &Written, callee: &Self, in_memory: bool) -> Splice<'ctx, Pointer>;
}

/// A callee that brings its own type, for a call whose types are not all written out.
#[diagnostic::on_unimplemented(
    message = "`{Written}` does not have only numbers, `bool`s and thin pointers for parameters and result",
    label = "write out every type of this call"
)]
pub trait Typed<'ctx, Written, P> {
    /// Its value, with its signature.
    fn splice(written: &Written, callee: &Self) -> Splice<'ctx, Pointer>;
}

#[diagnostic::do_not_recommend]
impl<'ctx, T: Callee<'ctx, Class = Pointer>, W, Declared> Fits<'ctx, W, Declared, ()> for T {
    fn splice(_: &W, callee: &Self, _: bool) -> Splice<'ctx, Pointer> {
        Callee::splice(callee)
    }
}

#[diagnostic::do_not_recommend]
impl<'ctx, T: Callee<'ctx, Class = Pointer>, W> Typed<'ctx, W, ()> for T {
    fn splice(_: &W, callee: &Self) -> Splice<'ctx, Pointer> {
        Callee::splice(callee)
    }
}

#[diagnostic::do_not_recommend]
impl<'ctx, H: Bind<D::Forms, D::Result, P>, W, D: CallType, P> Fits<'ctx, W, D, (P,)> for H {
    fn splice(_: &W, callee: &Self, in_memory: bool) -> Splice<'ctx, Pointer> {
        Splice::function(callee.bind(type_name::<W>(), in_memory))
    }
}

#[diagnostic::do_not_recommend]
impl<'ctx, H, W, P: Scalars> Typed<'ctx, W, (P,)> for H
where
    H: Host<P, Output: Returned> + Bind<P::Forms, <H::Output as Returned>::Equivalent, P>,
{
    fn splice(_: &W, callee: &Self) -> Splice<'ctx, Pointer> {
        let result = <H::Output as Returned>::TYPE;
        let mut function = callee.bind(type_name::<W>(), result == Some(ScalarType::Int(128)));
        function.signature = Some((result, P::types()));
        Splice::function(function)
    }
}

/// A function item, a closure that captures nothing, or a function pointer.
pub trait Bind<Forms, Result, P> {
    /// Its thunk, and its address if it is a pointer.
    fn bind(&self, name: &'static str, in_memory: bool) -> RustFunction;
}

impl<H, Forms: Thunk, Result: Form, P> Bind<Forms, Result, P> for H
where
    H: Matches<Forms, Result, (), P>,
    (Address, Forms): Thunk,
    Indirect<H>: Matches<(Address, Forms), Result, (), (Address, P)>,
{
    fn bind(&self, name: &'static str, in_memory: bool) -> RustFunction {
        let (thunk, pointer) = if size_of::<H>() == 0 {
            (Forms::address::<H, Result, P>(in_memory), None)
        } else {
            assert_eq!(
                size_of::<H>(),
                size_of::<Address>(),
                "`{name}` is not a function"
            );
            let thunk = <(Address, Forms)>::address::<Indirect<H>, Result, (Address, P)>(in_memory);
            // SAFETY: the expansion lets nothing of this size through but a pointer.
            let pointer: Address = unsafe { transmute_copy(self) };
            (thunk, Some(pointer.expose_provenance()))
        };
        RustFunction {
            name,
            thunk,
            pointer,
            signature: None,
        }
    }
}

/// A host that calls the function pointer in its first argument.
pub struct Indirect<H>(PhantomData<H>);

impl<H: Host<P>, P> Host<(Address, P)> for Indirect<H> {
    type Output = H::Output;

    #[inline(always)]
    fn call(self, (pointer, arguments): (Address, P)) -> H::Output {
        // SAFETY: only `bind` makes this host, whose callers pass the `H` that it was given.
        unsafe { transmute_copy::<Address, H>(&pointer) }.call(arguments)
    }
}

/// A list of forms, for which there is a function that takes them from IR and calls a host.
pub trait Thunk: List + Sized {
    /// The thunk for a host that has no size, of which the caller has a value.
    fn address<H: Matches<Self, R, (), P>, R: Form, P>(in_memory: bool) -> usize;
}

/// Calls a host of which there is no value at hand.
///
/// # Safety
/// `H` has no size, and the arguments are valid for it.
#[inline(always)]
unsafe fn call<H: Matches<Forms, R, (), P>, Forms: List, R: Form, P>(
    arguments: Forms::Packed,
) -> R::Packed {
    // SAFETY: any aligned address holds a value that has no size.
    unsafe { std::ptr::dangling::<H>().read().call(arguments) }
}

macro_rules! thunks {
    ($($value:ident $ty:ident $form:ident,)*) => {
        impl<$($form: Form),*> Thunk for list!($($form)*) {
            fn address<T: Matches<Self, R, (), Q>, R: Form, Q>(in_memory: bool) -> usize {
                // IR ignores what this gives for `void`.
                let to_register = {
                    unsafe extern "C-unwind" fn thunk<T, R: Form, Q, $($form: Form),*>($($value: $form::Register),*) -> R::Register
                    where T: Matches<list!($($form)*), R, (), Q> {
                        // SAFETY: whoever runs the IR vouches for the arguments.
                        unsafe {
                            $(let $value = $form::receive($value);)*
                            R::send(&call::<T, _, R, Q>(list!($($value)*)))
                        }
                    }
                    thunk::<T, R, Q, $($form),*> as *const ()
                };
                let to_memory = {
                    unsafe extern "C-unwind" fn thunk<T, R: Form, Q, $($form: Form),*>(out: *mut R::Packed, $($value: $form::Register),*)
                    where T: Matches<list!($($form)*), R, (), Q> {
                        // SAFETY: as above, and the adapter passes a slot for the result.
                        unsafe {
                            $(let $value = $form::receive($value);)*
                            out.write_unaligned(call::<T, _, R, Q>(list!($($value)*)))
                        }
                    }
                    thunk::<T, R, Q, $($form),*> as *const ()
                };
                if in_memory { to_memory } else { to_register }.expose_provenance()
            }
        }

        impl<R, $($form),*> CallType for fn($($form),*) -> R {
            type Forms = list!($($form)*);
            type Result = R;
        }

        impl<T: FnOnce($($ty),*) -> R, R, $($ty),*> IsFn<list!($($ty)*), fn($($ty),*) -> R> for &Probe<&T> {}

        impl<T, R, $($ty),*> Coerced<T> for Direct<fn($($ty),*) -> R> {
            type Value = T;
        }
    };
}

thunks!();
for_each_length!(thunks);

/// A list of parameters that each have an IR type.
pub trait Scalars {
    /// The list of their forms.
    type Forms;

    /// Their IR types.
    fn types() -> Vec<ScalarType>;
}

impl Scalars for () {
    type Forms = ();

    fn types() -> Vec<ScalarType> {
        Vec::new()
    }
}

impl<First: HasIrType, Rest: Scalars> Scalars for (First, Rest) {
    type Forms = (First::Equivalent, Rest::Forms);

    fn types() -> Vec<ScalarType> {
        [vec![First::TYPE], Rest::types()].concat()
    }
}
