//! The language in which signatures are written.

use crate::FloatKind;
use crate::typing::{Shape, TypeSystem, same_lanes};

/// What a result or a parameter may be. A number is a position in the signature, where the result is 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    /// `void`
    Void,
    /// `metadata`
    Metadata,
    /// `double`, written as a literal.
    DoubleLiteral,
    /// An integer of this width.
    Int(u32),
    /// An integer of this width, written as a literal.
    Literal(u32),
    /// An integer of any width.
    AnyInt,
    /// A pointer into any address space.
    Pointer,
    /// Any type.
    Any,
    /// An integer or a vector of them.
    Ints,
    /// A float or a vector of them.
    Floats,
    /// A pointer or a vector of them.
    Pointers,
    /// Any vector.
    Vector,
    /// A vector of integers.
    IntVector,
    /// A vector of floats.
    FloatVector,
    /// A vector of `i1`.
    BitVector,
    /// The type at a position.
    Same(usize),
    /// The element type of the vector at a position.
    Element(usize),
    /// As many `i1` as the type at a position has elements.
    BitsLike(usize),
    /// As many integers as the type at a position has elements.
    IntsLike(usize),
    /// As many floats as the type at a position has elements.
    FloatsLike(usize),
    /// As many pointers as the type at a position has elements.
    PointersLike(usize),
    /// A struct of two fields.
    Pair(&'static Slot, &'static Slot),
}

impl Slot {
    /// Whether a type fits, in a call whose result and arguments have the types `call`.
    pub fn admits<S: TypeSystem>(self, types: &S, ty: S::Type, call: &[S::Type]) -> bool {
        let (shape, lane) = (types.shape(ty), types.lane(ty));
        let is_vector = matches!(shape, Shape::Vector { .. });
        let is_bit = matches!(lane, Shape::Int(1) | Shape::Unknown);
        let like = |position: usize| same_lanes(&shape, &types.shape(call[position]));
        match self {
            _ if shape == Shape::Unknown => true,
            Self::Void => shape == Shape::Void,
            Self::Metadata => shape == Shape::Metadata,
            Self::DoubleLiteral => shape == Shape::Float(FloatKind::Double),
            Self::Int(bits) | Self::Literal(bits) => shape == Shape::Int(bits),
            Self::AnyInt => shape.may_be_int(),
            Self::Pointer => shape.may_be_pointer(),
            Self::Any => shape.is_value(),
            Self::Ints => lane.may_be_int(),
            Self::Floats => lane.may_be_float(),
            Self::Pointers => lane.may_be_pointer(),
            Self::Vector => is_vector,
            Self::IntVector => is_vector && lane.may_be_int(),
            Self::FloatVector => is_vector && lane.may_be_float(),
            Self::BitVector => is_vector && is_bit,
            Self::Same(position) => types.same(ty, call[position]),
            // If that is no vector, its own slot says so.
            Self::Element(position) => match types.shape(call[position]) {
                Shape::Vector { element, .. } => types.same(ty, element),
                _ => true,
            },
            Self::BitsLike(position) => is_bit && like(position),
            Self::IntsLike(position) => lane.may_be_int() && like(position),
            Self::FloatsLike(position) => lane.may_be_float() && like(position),
            Self::PointersLike(position) => lane.may_be_pointer() && like(position),
            Self::Pair(first, second) => {
                matches!(
                    shape,
                    Shape::Struct {
                        fields: 2,
                        packed: false
                    }
                ) && first.admits(types, types.member(ty, 0), call)
                    && second.admits(types, types.member(ty, 1), call)
            }
        }
    }

    /// What fits, in words. `spell` gives the type at a position.
    pub fn describe(self, spell: &impl Fn(usize) -> String) -> String {
        match self {
            Self::Void => "`void`".into(),
            Self::Metadata => "`metadata`".into(),
            Self::DoubleLiteral => "a literal `double`".into(),
            Self::Int(bits) => format!("`i{bits}`"),
            Self::Literal(bits) => format!("a literal `i{bits}`"),
            Self::AnyInt => "an integer".into(),
            Self::Pointer => "a pointer".into(),
            Self::Any => "a value".into(),
            Self::Ints => "an integer or a vector of them".into(),
            Self::Floats => "a float or a vector of them".into(),
            Self::Pointers => "a pointer or a vector of them".into(),
            Self::Vector => "a vector".into(),
            Self::IntVector => "a vector of integers".into(),
            Self::FloatVector => "a vector of floats".into(),
            Self::BitVector => "a vector of `i1`".into(),
            Self::Same(position) => spell(position),
            Self::Element(position) => format!("an element of {}", spell(position)),
            Self::BitsLike(position) => format!("an `i1` for each value in {}", spell(position)),
            Self::IntsLike(position) => format!("an integer for each value in {}", spell(position)),
            Self::FloatsLike(position) => format!("a float for each value in {}", spell(position)),
            Self::PointersLike(position) => {
                format!("a pointer for each value in {}", spell(position))
            }
            Self::Pair(first, second) => format!(
                "a struct of {} and {}",
                first.describe(spell),
                second.describe(spell)
            ),
        }
    }
}
