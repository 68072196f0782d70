//! Operands and constants.

use nanoserde::{DeBin, SerBin};

use super::{Bytes, Flags, Float, GlobalId, Int, LocalId, Metadata, Name, SpliceId, TypeId};
use crate::Span;
use crate::opcode::Opcode;

/// A value, with the type that the text gives it.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Operand {
    /// The written type. In `add i32 %a, %b` both operands have it, and a callee has a pointer type.
    pub ty: TypeId,
    /// The value.
    pub value: Value,
    /// The value's tokens.
    pub span: Span,
    /// The type's tokens, or `span` where the type is implied.
    pub type_span: Span,
}

/// A value as written. Literals get their meaning from the operand's type, which may be spliced.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Value {
    /// `%x`, or a label.
    Local(LocalId),
    /// `@x`
    Global(GlobalId),
    /// An integer literal.
    Int(Int),
    /// `true` or `false`
    Bool(bool),
    /// A floating-point literal.
    Float(Float),
    /// `null`
    Null,
    /// `none`
    None,
    /// `undef`
    Undef,
    /// `poison`
    Poison,
    /// `zeroinitializer`
    Zero,
    /// `c"…"`
    String(Bytes),
    /// A long array of plain numbers, packed: each element's little-endian bytes.
    Data {
        /// `i8`, `i16`, `i32`, `i64`, `float` or `double`.
        element: TypeId,
        /// The elements.
        bytes: Bytes,
    },
    /// `[…]`, `<…>`, `{…}` or `<{…}>`
    Aggregate(Brackets, Vec<Operand>),
    /// `splat (i32 7)`
    Splat(Box<Operand>),
    /// A constant expression.
    Expression(Box<Expression>),
    /// `blockaddress(@f, %label)`
    BlockAddress {
        /// The function that holds the block.
        function: GlobalId,
        /// The label, without `%`.
        label: Name,
    },
    /// `blockaddress(#f, #block)`: the function and the block.
    SplicedBlockAddress(Vec<Operand>),
    /// `dso_local_equivalent @f`
    DsoLocalEquivalent(GlobalId),
    /// `no_cfi @f`
    NoCfi(GlobalId),
    /// `asm "…", "…"`, as a callee.
    Assembly(Box<Assembly>),
    /// An argument of type `metadata`.
    Metadata(Box<Metadata>),
    /// `#x`
    Splice(SpliceId),
    /// `#( … ),*`: these operands, once for each item of their splices. Its own type is unknown.
    Repeat(Vec<Operand>),
    /// It failed to parse, which has been reported.
    Error,
}

impl Operand {
    /// An operand whose type is implied, and so has no tokens of its own.
    pub fn new(ty: TypeId, value: Value, span: Span) -> Self {
        Self {
            ty,
            value,
            span,
            type_span: span,
        }
    }

    /// The local that it names.
    #[inline]
    pub fn local(&self) -> Option<LocalId> {
        match self.value {
            Value::Local(local) => Some(local),
            _ => None,
        }
    }

    /// The global that it names.
    #[inline]
    pub fn global(&self) -> Option<GlobalId> {
        match self.value {
            Value::Global(global) => Some(global),
            _ => None,
        }
    }

    /// Visits this operand, then each one nested in it. Metadata nodes are not entered.
    pub fn walk<'a>(&'a self, visit: &mut dyn FnMut(&'a Operand)) {
        visit(self);
        for part in self.value.parts() {
            part.walk(visit);
        }
    }
}

impl Value {
    /// The operands directly inside this value.
    pub fn parts(&self) -> &[Operand] {
        match self {
            Self::Aggregate(_, parts) | Self::Repeat(parts) | Self::SplicedBlockAddress(parts) => {
                parts
            }
            Self::Splat(part) => std::slice::from_ref(part),
            Self::Expression(expression) => &expression.operands,
            Self::Metadata(metadata) => match &**metadata {
                Metadata::Value(part) => std::slice::from_ref(part),
                _ => &[],
            },
            _ => &[],
        }
    }
}

/// The brackets around an aggregate constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Brackets {
    /// `[…]`
    Array,
    /// `<…>`
    Vector,
    /// `{…}`
    Struct,
    /// `<{…}>`
    PackedStruct,
}

/// An operation on constants, with operands laid out as the instruction's are.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Expression {
    /// The operation.
    pub opcode: Opcode,
    /// Its flags.
    pub flags: Flags,
    /// The type that is cast to or indexed; else `void`.
    pub ty: TypeId,
    /// The operands.
    pub operands: Vec<Operand>,
    /// `inrange(start, end)`
    pub in_range: Option<(i64, i64)>,
}

/// Inline assembly.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Assembly {
    /// The template.
    pub text: Bytes,
    /// The constraint string.
    pub constraints: Bytes,
    /// `sideeffect`
    pub side_effects: bool,
    /// `alignstack`
    pub align_stack: bool,
    /// `inteldialect`
    pub intel: bool,
    /// `unwind`
    pub unwinds: bool,
}
