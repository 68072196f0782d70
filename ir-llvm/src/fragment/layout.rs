//! What rustc knows of a `#<T>`: the layout of each place in it, and the IR type of a scalar.

use std::cell::{Cell, UnsafeCell};
use std::ffi::c_void;
use std::marker::PhantomData;
use std::mem::MaybeUninit;
use std::num::{NonZero, Wrapping};
use std::ops::Deref;
use std::ptr::NonNull;
use std::sync::Arc;
use std::sync::atomic::*;

use ir_model::FloatKind;

use super::class::{self, MayBe};
use super::role::{Operand, Splice};
use crate::emit::splice::{Container, RustData, RustType, ScalarType, SpliceValue, Spliced};

/// A place of type `T` inside the type that `#<…>` names.
pub struct Place<T>(RustType, PhantomData<fn(T) -> T>);

/// The whole of a `T`.
pub fn of<T>() -> Place<T> {
    let whole = RustType {
        size: size_of::<T>(),
        align: align_of::<T>(),
        scalar: None,
        offset: 0,
        containers: Vec::new(),
    };
    Place(whole, PhantomData)
}

impl<T> Place<T> {
    /// The field at `offset`. The function is never called: it tells rustc the field's type.
    pub fn field<F>(self, offset: usize, _: fn(&T) -> *const F) -> Place<F> {
        self.part(offset)
    }

    /// The same, for a `T` that has no name to give to `offset_of!`. `project` only computes an
    /// address, as the expansion has seen to it that `T` is [`NotDeref`].
    pub fn projected<F>(self, project: fn(*const T) -> *const F) -> Place<F> {
        let memory = Box::<T>::new_uninit();
        self.part(project(memory.as_ptr()).addr() - memory.as_ptr().addr())
    }

    /// Ends an index that [`enter`](Self::enter) has started.
    pub fn leave(mut self) -> Self {
        let offset = std::mem::take(&mut self.0.offset);
        if let Some(Container::Struct { offset: field, .. }) = self.0.containers.last_mut() {
            *field = offset;
        }
        self
    }

    /// Starts an index of a `getelementptr` that names a field of this place.
    pub fn enter(mut self) -> Self {
        let (size, offset) = (self.0.size, 0);
        self.0.containers.push(Container::Struct { size, offset });
        self
    }

    fn part<F>(self, offset: usize) -> Place<F> {
        let mut part = self.0;
        // In a packed struct, a field is less aligned than its type.
        part.align = 1 << (part.align | offset | align_of::<F>()).trailing_zeros();
        part.size = size_of::<F>();
        part.offset += offset;
        Place(part, PhantomData)
    }

    fn splice_as<'ctx, C>(&self, scalar: Option<ScalarType>) -> Splice<'ctx, C> {
        let rust = Arc::new(RustType {
            scalar,
            ..self.0.clone()
        });
        Splice::new(SpliceValue::One(Spliced::Data(RustData::Type(rust))))
    }
}

/// An array.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an array, so it cannot be indexed",
    label = "a field of a struct or a tuple is named, as in `.len` or `.0`"
)]
pub trait Array: Sized {
    /// What it holds.
    type Element;

    /// The element that an index of a `getelementptr` picks.
    fn any(array: Place<Self>) -> Place<Self::Element>;

    /// The element `[index]`.
    ///
    /// # Panics
    /// If there is none, as Rust's own indexing does.
    fn at(array: Place<Self>, index: usize) -> Place<Self::Element>;
}

#[diagnostic::do_not_recommend]
impl<T, const N: usize> Array for [T; N] {
    type Element = T;

    fn any(mut array: Place<Self>) -> Place<T> {
        array.0.containers.push(Container::Array { len: N });
        array.part(0)
    }

    #[track_caller]
    fn at(array: Place<Self>, index: usize) -> Place<T> {
        assert!(
            index < N,
            "index out of bounds: the len is {N} but the index is {index}"
        );
        array.part(index * size_of::<T>())
    }
}

/// Rust would look for a field behind a `Deref`, at another address. Method resolution finds this
/// trait first, and its `NonNull` has no fields, so rustc refuses them.
pub trait IsDeref<T: Deref> {
    /// A place that has no fields.
    fn with_fields(self) -> Place<NonNull<T::Target>>;
}

impl<T: Deref> IsDeref<T> for Place<T> {
    fn with_fields(self) -> Place<NonNull<T::Target>> {
        self.part(0)
    }
}

/// See [`IsDeref`].
pub trait NotDeref<T> {
    /// The same place.
    fn with_fields(&self) -> Place<T>;
}

impl<T> NotDeref<T> for Place<T> {
    fn with_fields(&self) -> Place<T> {
        Place(self.0.clone(), PhantomData)
    }
}

/// Splices a place that has an IR type. Method resolution finds this before [`AsMemory`].
pub trait AsScalar<T: HasIrType> {
    /// The place, as a type.
    fn splice_type<'ctx>(&self) -> Splice<'ctx, T::Class>;
}

impl<T: HasIrType> AsScalar<T> for &Place<T> {
    fn splice_type<'ctx>(&self) -> Splice<'ctx, T::Class> {
        self.splice_as(Some(T::TYPE))
    }
}

/// Splices any other place, as an array of its size and alignment.
pub trait AsMemory {
    /// The place, as a type.
    fn splice_type<'ctx>(&self) -> Splice<'ctx, class::Array>;
}

impl<T> AsMemory for Place<T> {
    fn splice_type<'ctx>(&self) -> Splice<'ctx, class::Array> {
        self.splice_as(None)
    }
}

/// A Rust type that is one value in IR.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no IR type, so it cannot be loaded, stored or passed",
    label = "expected a number, a `bool` or a thin pointer",
    note = "`getelementptr` gives its address"
)]
pub trait HasIrType: Sized {
    /// The Rust type by which messages name its IR type.
    type Equivalent;
    /// The class of its values.
    type Class: Default;
    /// `Self`. If a type has no IR type this is an error, about which rustc says no more.
    type Checked: HasIrType<Equivalent = Self::Equivalent, Class = Self::Class>;
    /// Its IR type.
    const TYPE: ScalarType;

    /// Compiles only for such a type.
    fn value(_: &Place<Self>) -> PhantomData<Self::Checked> {
        PhantomData
    }
}

macro_rules! has_ir_type {
    ($($form:ty, $class:ty, $ty:expr => $([$($generics:tt)*] $rust:ty),*;)*) => {$($(
        #[diagnostic::do_not_recommend]
        impl<$($generics)*> HasIrType for $rust {
            type Equivalent = $form;
            type Class = $class;
            type Checked = Self;
            const TYPE: ScalarType = $ty;
        }
    )*)*};
}

#[cfg(target_pointer_width = "64")]
type Word = i64;
#[cfg(target_pointer_width = "32")]
type Word = i32;

has_ir_type! {
    bool, class::Int, ScalarType::Int(1) => [] bool, [] AtomicBool;
    i8, class::Int, ScalarType::Int(8) => [] i8, [] u8, [] AtomicI8, [] AtomicU8;
    i16, class::Int, ScalarType::Int(16) => [] i16, [] u16, [] AtomicI16, [] AtomicU16;
    i32, class::Int, ScalarType::Int(32) => [] i32, [] u32, [] char, [] AtomicI32, [] AtomicU32;
    i64, class::Int, ScalarType::Int(64) => [] i64, [] u64, [] AtomicI64, [] AtomicU64;
    i128, class::Int, ScalarType::Int(128) => [] i128, [] u128;
    Word, class::Int, ScalarType::Int(usize::BITS) => [] isize, [] usize, [] AtomicIsize, [] AtomicUsize;
    f32, class::Float, ScalarType::Float(FloatKind::Float) => [] f32;
    f64, class::Float, ScalarType::Float(FloatKind::Double) => [] f64;
    *mut c_void, class::Pointer, ScalarType::Pointer =>
        [T] *const T, [T] *mut T, [T] AtomicPtr<T>, [T] NonNull<T>, [T] &T, [T] &mut T, [T] Box<T>,
        [T] Option<NonNull<T>>, [T] Option<&T>, [T] Option<&mut T>, [T] Option<Box<T>>;
    T::Equivalent, T::Class, T::TYPE =>
        [T: HasIrType] Cell<T>, [T: HasIrType] UnsafeCell<T>, [T: HasIrType] MaybeUninit<T>, [T: HasIrType] Wrapping<T>;
}

/// An `Option` of a non-zero integer is that integer, with 0 for `None`.
macro_rules! non_zero {
    ($($int:ty)*) => {has_ir_type! {$(
        <$int as HasIrType>::Equivalent, class::Int, ScalarType::Int(<$int>::BITS) =>
            [] NonZero<$int>, [] Option<NonZero<$int>>;
    )*}};
}

non_zero!(i8 u8 i16 u16 i32 u32 i64 u64 i128 u128 isize usize);

/// Pointers to the functions that IR can call, with each number of these parameters.
macro_rules! function_pointers {
    (@abi $abi:literal $($param:ident)*) => {has_ir_type! {
        *mut c_void, class::Pointer, ScalarType::Pointer =>
            [R, $($param),*] extern $abi fn($($param),*) -> R,
            [R, $($param),*] unsafe extern $abi fn($($param),*) -> R,
            [R, $($param),*] Option<extern $abi fn($($param),*) -> R>,
            [R, $($param),*] Option<unsafe extern $abi fn($($param),*) -> R>;
    }};
    ($($first:ident $($rest:ident)*)?) => {
        function_pointers!(@abi "C" $($first $($rest)*)?);
        function_pointers!(@abi "C-unwind" $($first $($rest)*)?);
        $(function_pointers!($($rest)*);)?
    };
}

function_pointers!(A B C D E F);

/// The result of a Rust function: a type that has an IR type, or `void`.
pub trait Returned {
    /// As for [`HasIrType`].
    type Equivalent;
    /// None for `void`.
    const TYPE: Option<ScalarType> = None;
}

impl<T: HasIrType> Returned for T {
    type Equivalent = T::Equivalent;
    const TYPE: Option<ScalarType> = Some(T::TYPE);
}

impl Returned for () {
    type Equivalent = ();
}

impl Returned for <fn() -> ! as super::hole::Returns>::Output {
    type Equivalent = ();
}

/// Holds if both types are one.
pub trait Is<T> {}

impl<T> Is<T> for T {}

/// A Rust type whose IR type is that of `Used`.
#[diagnostic::on_unimplemented(
    message = "this is `{Self}` in Rust, but the IR has the equivalent of `{Used}` here",
    label = "expected `{Used}`, or a type of the same width and kind"
)]
pub trait UsedAs<Used> {
    /// Compiles only for such a type.
    fn check(_: PhantomData<Self>, _: PhantomData<Used>) {}
}

#[diagnostic::do_not_recommend]
impl<T: HasIrType<Equivalent: Is<Used::Equivalent>>, Used: HasIrType> UsedAs<Used> for T {}

/// An operand whose written type is the Rust type `T`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be spliced as a `{T}`",
    label = "expected an inkwell or Rust value of that kind"
)]
pub trait OperandOf<'ctx, T> {
    /// Its value.
    fn splice(&self, ty: PhantomData<T>) -> Splice<'ctx, class::Basic>;
}

#[diagnostic::do_not_recommend]
impl<'ctx, T: HasIrType, V: Operand<'ctx, Class: MayBe<T::Class>> + ?Sized> OperandOf<'ctx, T>
    for V
{
    fn splice(&self, _: PhantomData<T>) -> Splice<'ctx, class::Basic> {
        Splice::new(Operand::splice(self).value)
    }
}
