//! Operands and constants.

use nanoserde::{DeBin, SerBin};

use super::{Bytes, Flags, GlobalId, LocalId, Metadata, Name, SpliceId, TypeId};
use crate::opcode::Opcode;
use crate::source::Span;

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
    /// `element` is `i8`, `i16`, `i32`, `i64`, `float` or `double`.
    Data { element: TypeId, bytes: Bytes },
    /// `[…]`, `<…>`, `{…}` or `<{…}>`
    Aggregate(Brackets, Vec<Operand>),
    /// `splat (i32 7)`
    Splat(Box<Operand>),
    /// A constant expression.
    Expression(Box<Expression>),
    /// `blockaddress(@f, %label)`
    BlockAddress { function: GlobalId, label: Name },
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
    /// Lost to a mistake that has been reported.
    Error,
}

/// An integer of any size, as a sign and a magnitude.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Int {
    /// One that fits in an `i128`, as nearly all do.
    Small(i128),
    /// Any other, with the least significant word first.
    Big { negative: bool, words: Vec<u64> },
}

/// A floating-point literal, in the format that it is written in: `Double` for `1.5` and `0x3FF8…`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Float {
    /// The format of `bits`.
    pub kind: super::FloatKind,
    /// The bits, as a `bitcast` to an integer gives them.
    pub bits: u128,
}

impl Int {
    /// The value in two's complement, cut or sign-extended to `bits`, least significant word first.
    pub fn words(&self, bits: u32) -> Vec<u64> {
        let _ = bits;
        todo!()
    }

    /// Whether an integer type of this width holds the value, signed or unsigned.
    pub fn fits(&self, bits: u32) -> bool {
        let _ = bits;
        todo!()
    }
}

impl Float {
    /// The bits of this literal as a `kind`, if LLVM's parser accepts it for that type.
    pub fn exactly(self, kind: super::FloatKind) -> Option<u128> {
        let _ = kind;
        todo!()
    }

    /// The bits of the nearest `kind`, for a Rust float; none if a finite value overflows it.
    pub fn rounded(self, kind: super::FloatKind) -> Option<u128> {
        let _ = kind;
        todo!()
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
