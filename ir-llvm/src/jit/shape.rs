//! The types that `get` passes.

use std::fmt;

use ir_model::FloatKind;
use ir_model::typing;

use crate::llvm::ir::Ty;

/// An IR type that has a Rust scalar.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Void,
    Integer(u32),
    Float,
    Double,
    Pointer,
}

impl Shape {
    pub(super) fn of(ty: Ty<'_>) -> Option<Self> {
        match ty.shape() {
            typing::Shape::Void => Some(Self::Void),
            typing::Shape::Int(bits @ (1 | 8 | 16 | 32 | 64 | 128)) => Some(Self::Integer(bits)),
            typing::Shape::Float(FloatKind::Float) => Some(Self::Float),
            typing::Shape::Float(FloatKind::Double) => Some(Self::Double),
            typing::Shape::Pointer(0) => Some(Self::Pointer),
            _ => None,
        }
    }
}

impl fmt::Display for Shape {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Void => f.write_str("void"),
            Self::Integer(width) => write!(f, "i{width}"),
            Self::Float => f.write_str("float"),
            Self::Double => f.write_str("double"),
            Self::Pointer => f.write_str("ptr"),
        }
    }
}

/// A result and its parameters, as the IR spells a function type.
pub(super) fn signature(shapes: &[Shape]) -> String {
    let parameters: Vec<_> = shapes[1..].iter().map(Shape::to_string).collect();
    format!("{} ({})", shapes[0], parameters.join(", "))
}
