//! The type rule of each opcode, over any representation of types.
//!
//! The checker runs the rules on the model's types, where those of splices are unknown. The emitter runs them
//! again on LLVM's types, where all are known.

mod aggregate;
mod arithmetic;
mod assembly;
mod cast;
mod constant;
mod control;
mod formation;
mod memory;
mod rule;
pub mod width;

pub use assembly::{Constraint, ConstraintKind, assembly_fits};
pub use cast::conversion;
pub use constant::constant_fits;
pub use formation::well_formed;
pub use rule::same_lanes;
pub use rule::{counted, result_type};

use crate::opcode::Opcode;
use crate::{Detail, Flags, FloatKind};

/// The outermost layer of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Shape<T> {
    Void,
    Label,
    Token,
    Metadata,
    /// `x86_amx`, or a target type that a splice brings.
    Special,
    Int(u32),
    Byte(u32),
    Float(FloatKind),
    Pointer(u32),
    /// The length is unknown while it is a splice.
    Array {
        len: Option<u64>,
        element: T,
    },
    Vector {
        len: Option<u64>,
        scalable: bool,
        element: T,
    },
    /// A literal or named struct; [`TypeSystem::member`] gives the fields.
    Struct {
        fields: usize,
        packed: bool,
    },
    OpaqueStruct,
    /// [`TypeSystem::member`] gives the parameters.
    Function {
        result: T,
        params: usize,
        variadic: bool,
    },
    /// Fits everywhere.
    Unknown,
}

impl<T> Shape<T> {
    /// Whether an instruction may take or give a value of this shape.
    pub fn is_value(&self) -> bool {
        !matches!(
            self,
            Self::Void | Self::Label | Self::Metadata | Self::OpaqueStruct | Self::Function { .. }
        )
    }

    /// Whether it is an integer, or may be.
    pub fn may_be_int(&self) -> bool {
        matches!(self, Self::Int(_) | Self::Unknown)
    }

    /// Whether it is a float, or may be.
    pub fn may_be_float(&self) -> bool {
        matches!(self, Self::Float(_) | Self::Unknown)
    }

    /// Whether it is a pointer, or may be.
    pub fn may_be_pointer(&self) -> bool {
        matches!(self, Self::Pointer(_) | Self::Unknown)
    }
}

/// A representation of types.
pub trait TypeSystem {
    /// A handle to a type.
    type Type: Copy + Eq;

    /// The outermost layer of a type.
    fn shape(&self, ty: Self::Type) -> Shape<Self::Type>;
    /// A field of a struct, or a parameter of a function.
    fn member(&self, ty: Self::Type, index: usize) -> Self::Type;
    /// Whether two types are equal, or may be once splices are known.
    fn same(&self, a: Self::Type, b: Self::Type) -> bool;
    /// Whether values of the type have a size.
    fn is_sized(&self, ty: Self::Type) -> bool;
    /// The type as IR spells it.
    fn spell(&self, ty: Self::Type) -> String;

    /// `void`
    fn void(&mut self) -> Self::Type;
    /// An integer type.
    fn int(&mut self, bits: u32) -> Self::Type;
    /// A pointer type.
    fn pointer(&mut self, address_space: u32) -> Self::Type;
    /// A vector of `element` that is as long as the vector type `like`.
    fn vector_like(&mut self, like: Self::Type, element: Self::Type) -> Self::Type;
    /// `{ first, second }`
    fn pair(&mut self, first: Self::Type, second: Self::Type) -> Self::Type;
    /// A type of [`Shape::Unknown`]. Only a system that has such types needs to implement this.
    fn unknown(&mut self) -> Self::Type {
        self.void()
    }

    /// The shape of a vector's elements, or of any other type itself.
    fn lane(&self, ty: Self::Type) -> Shape<Self::Type> {
        match self.shape(ty) {
            Shape::Vector { element, .. } => self.shape(element),
            shape => shape,
        }
    }
}

/// What the rules need to know of an operand.
#[derive(Clone, Copy, Debug)]
pub struct Typed<T> {
    /// Its type.
    pub ty: T,
    /// Whether it is a constant, and which.
    pub constant: Constness,
}

/// How much is known of an operand's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Constness {
    /// It is computed at run time.
    Variable,
    /// It is this integer, zero-extended and saturated, or a vector that is all this integer.
    Int(u64),
    /// It is any other vector of integer literals and undefined lanes, none above this number.
    /// A vector that is `undef` or `poison` as a whole has 0.
    Lanes(u64),
    /// It is some other constant.
    Other,
    /// It is a splice, and may be any of these.
    Unknown,
}

/// Whether an opcode's rule looks at [`Typed::constant`]. For the others, the emitter does not work it out.
#[inline]
pub fn reads_constants(opcode: Opcode) -> bool {
    use Opcode::*;
    matches!(
        opcode,
        GetElementPtr | ExtractValue | InsertValue | ShuffleVector | Switch | LandingPad
    )
}

/// An instruction or a constant expression, with repetitions spelled out.
#[derive(Clone, Copy, Debug)]
pub struct Operation<'a, T> {
    /// Never a spliced opcode, once that is known.
    pub opcode: Opcode,
    /// Its flags.
    pub flags: Flags,
    /// The type that it names. For a call, this is the function type.
    pub ty: T,
    /// What only some opcodes say.
    pub detail: &'a Detail,
    /// The operands, as [`Opcode`] lays them out.
    pub operands: &'a [Typed<T>],
    /// What the enclosing function returns.
    pub returns: T,
}

/// Why an operation breaks its rule.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mismatch {
    /// The part at fault.
    pub part: Part,
    /// What was expected and what was found, and the fix where one is evident.
    pub message: String,
}

/// A part of an operation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Part {
    /// The opcode, or the operation as a whole.
    Opcode,
    /// The type that it names.
    Type,
    /// The operand with this index.
    Operand(usize),
}

impl Mismatch {
    fn at<T>(part: Part, message: String) -> Result<T, Self> {
        Err(Self { part, message })
    }
}
