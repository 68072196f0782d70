//! What splices evaluate to.

use std::sync::Arc;

use ir_model::opcode::Opcode;
use ir_model::{Float, Int};

use crate::llvm::ir::{Ty, Val};

/// Rust data, which becomes a constant once its type is known.
#[derive(Clone, Debug)]
pub enum Data {
    /// An integer, and the width of its Rust type.
    Int(Int, u32),
    /// A float, in the format of its Rust type.
    Float(Float),
    /// A `bool`.
    Bool(bool),
    /// A slice or an array.
    List(Arc<[Data]>),
}

/// The value of a splice.
#[derive(Clone, Debug)]
pub(crate) enum Spliced<'ctx> {
    Data(Data),
    /// A value or a block.
    Value(Val<'ctx>),
    Type(Ty<'ctx>),
    Name(Box<str>),
    /// None if it is neither a binary operation nor a cast.
    Opcode(Option<Opcode>),
    IntPredicate(inkwell::IntPredicate),
    FloatPredicate(inkwell::FloatPredicate),
}

/// What a splice gives: inside a repetition, that may be one item for each iteration.
#[derive(Clone, Debug)]
pub(crate) enum SpliceValue<T> {
    /// Its instruction was dropped, so it did not run.
    Skipped,
    One(T),
    Sequence(Vec<T>),
}

impl<T> SpliceValue<T> {
    pub(crate) fn map<U>(self, mut convert: impl FnMut(T) -> U) -> SpliceValue<U> {
        match self {
            Self::Skipped => SpliceValue::Skipped,
            Self::One(one) => SpliceValue::One(convert(one)),
            Self::Sequence(items) => {
                SpliceValue::Sequence(items.into_iter().map(convert).collect())
            }
        }
    }
}

/// The value of one of a module's splices.
#[derive(Clone, Debug)]
pub struct Argument(pub(crate) SpliceValue<Data>);
