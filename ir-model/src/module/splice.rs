//! The places where Rust supplies a part of the IR.

use nanoserde::{DeBin, SerBin};

use super::{SpliceId, TypeId};
use crate::Span;

/// One `#name`, `#{expression}`, `#<T>` or `.field`.
#[derive(Clone, Debug)]
pub struct Splice {
    /// What the grammar expects there.
    pub role: Role,
    /// Whether it stands inside `#( … )*`, and so is a sequence.
    pub repeated: bool,
    /// The type that is written for an operand, or that a `#<T>` was read as. Else it is unknown.
    pub ty: TypeId,
    /// For the `#<T>` of a `getelementptr`, the indices after the first.
    pub indices: Vec<RustIndex>,
    /// The splice.
    pub span: Span,
}

/// An index of a `getelementptr` that goes into a Rust type.
#[derive(Clone, Copy, Debug)]
pub enum RustIndex {
    /// `.field`
    Field(SpliceId),
    /// A value, written here, that indexes an array.
    Element(Span),
}

/// What a splice stands for, which decides the Rust types that it may have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// A value of the written type.
    Operand,
    /// A type.
    Type,
    /// A length or an alignment.
    Count,
    /// A block.
    Label,
    /// The function that is called.
    Callee,
    /// The predicate of an `icmp`.
    IntPredicate,
    /// The predicate of an `fcmp`.
    FloatPredicate,
    /// A binary operation or a cast.
    Opcode,
    /// The name in `@#name`.
    Name,
    /// The linkage of a global.
    Linkage,
    /// The node of an attachment.
    Metadata,
    /// The variable of a debug record.
    DebugVariable,
    /// The expression of a debug record.
    DebugExpression,
    /// The location of a debug record.
    DebugLocation,
    /// `#<T>` or `#<T>.field`
    RustType,
    /// `.field`, among the indices of a `getelementptr`.
    Field,
}

/// A length or an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Count {
    /// Written out.
    Known(u64),
    /// Supplied at run time.
    Splice(SpliceId),
}
