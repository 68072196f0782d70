//! The inkwell types that values come out as.
//!
//! A class is a marker type. The macro names it where the IR says enough, and else takes it from a
//! splice's Rust type.

pub use Option::Some;
pub use Result::Ok;
use inkwell::basic_block::BasicBlock;
use inkwell::values::{
    ArrayValue, BasicValueEnum, FloatValue, InstructionValue, IntValue, PhiValue, PointerValue,
    ScalableVectorValue, StructValue, VectorValue,
};
use ir_model::typing::Shape;

use crate::llvm::ir::Val;
use crate::{Error, ErrorKind};

/// A kind of value, such as an integer or a pointer, and the inkwell type for it.
#[diagnostic::on_unimplemented(
    message = "this `rust` block has no value, but its type is not `void`",
    label = "evaluates to `()`",
    note = "end it with an inkwell value, or write `rust void`"
)]
pub trait Class<'ctx>: Copy + Default {
    /// inkwell's type for it.
    type Value;
    /// The class of a comparison of two such values.
    type Compared: Default;

    /// The next of the values, if it is of this class.
    fn take(outputs: &mut Outputs<'_, 'ctx>) -> Result<Self::Value, Error>;

    /// The class of a comparison of two such values.
    fn compared(self) -> Self::Compared {
        Self::Compared::default()
    }
}

/// A class whose values may be of the class `Other`.
pub trait MayBe<Other> {}

macro_rules! may_be {
    ($($class:ident)*) => {$(
        impl MayBe<$class> for $class {}
        impl MayBe<$class> for Basic {}
    )*};
}

may_be!(Int Float Pointer Array Struct);

/// The class of a splice or a hole that did not run.
pub fn skipped<C: Default>() -> C {
    C::default()
}

/// The values that a `yield` or a hole hands to Rust.
pub struct Outputs<'a, 'ctx>(std::slice::Iter<'a, Val<'ctx>>);

impl<'a, 'ctx> Outputs<'a, 'ctx> {
    #[inline]
    pub(super) fn of(values: &'a [Val<'ctx>]) -> Self {
        Self(values.iter())
    }

    /// The next value.
    #[inline]
    pub fn take<C: Class<'ctx>>(&mut self, _: C) -> Result<C::Value, Error> {
        C::take(self)
    }
}

#[cold]
fn not_a(name: &str, value: Val<'_>) -> Error {
    Error::new(
        ErrorKind::Invalid,
        format!("this gives `{}`, which is no `{name}`", value.ty()),
    )
}

/// A call whose type is known only at run time may turn out to have no value. It then gives `{}`.
fn or_unit(value: Val<'_>) -> Val<'_> {
    match value.ty().shape() {
        Shape::Void => value.ty().context().struct_type(&[], false).zero(),
        _ => value,
    }
}

macro_rules! classes {
    ($($class:ident, $compared:ident: |$value:ident| $test:expr => $ty:ident, $convert:expr;)*) => {$(
        #[doc = concat!("Comes out as `", stringify!($ty), "`.")]
        #[derive(Clone, Copy, Debug, Default)]
        pub struct $class;

        #[diagnostic::do_not_recommend]
        impl<'ctx> Class<'ctx> for $class {
            type Value = $ty<'ctx>;
            type Compared = $compared;

            #[inline]
            fn take(outputs: &mut Outputs<'_, 'ctx>) -> Result<$ty<'ctx>, Error> {
                let $value = *outputs.0.next().expect("the macro takes as many values as it names");
                if $test { Ok($convert) } else { Err(not_a(stringify!($ty), $value)) }
            }
        }
    )*};
}

classes! {
    Int, Int: |value| value.ty().is_int() => IntValue, value.as_int();
    Float, Int: |value| matches!(value.ty().shape(), Shape::Float(_)) => FloatValue, value.as_basic().into_float_value();
    Pointer, Int: |value| value.ty().is_pointer() => PointerValue, value.as_pointer();
    Vector, Vector: |value| matches!(value.ty().shape(), Shape::Vector { scalable: false, .. })
        => VectorValue, value.as_basic().into_vector_value();
    ScalableVector, ScalableVector: |value| matches!(value.ty().shape(), Shape::Vector { scalable: true, .. })
        => ScalableVectorValue, value.as_basic().into_scalable_vector_value();
    Array, Basic: |value| matches!(value.ty().shape(), Shape::Array { .. }) => ArrayValue, value.as_basic().into_array_value();
    Struct, Basic: |value| matches!(value.ty().shape(), Shape::Struct { .. }) => StructValue, value.as_basic().into_struct_value();
    Basic, Basic: |value| !matches!(value.ty().shape(), Shape::Label | Shape::Token | Shape::Metadata | Shape::Special)
        => BasicValueEnum, or_unit(value).as_basic();
    Block, Basic: |value| value.ty().shape() == Shape::Label => BasicBlock, value.as_block();
    Instruction, Basic: |value| value.is_instruction() => InstructionValue, value.as_instruction();
    Phi, Basic: |value| value.is_phi() => PhiValue, value.as_phi();
}
