//! The places where Rust supplies a part of the IR.

use nanoserde::{DeBin, SerBin};

use super::SpliceId;
use crate::Span;

/// One `#name` or `#{expression}`.
#[derive(Clone, Copy, Debug)]
pub struct Splice {
    /// What the grammar expects there.
    pub role: Role,
    /// Whether it stands inside `#( … )*`, and so is a sequence.
    pub repeated: bool,
    /// The splice.
    pub span: Span,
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
}

/// A length or an alignment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Count {
    /// Written out.
    Known(u64),
    /// Supplied at run time.
    Splice(SpliceId),
}
