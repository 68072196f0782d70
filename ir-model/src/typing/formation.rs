//! Which types may be built from which parts.

use super::{Shape, TypeSystem};

const MAX_INT_BITS: u32 = 1 << 23;

/// Checks that a type may be built from its parts: the outermost layer is `shape`, and `members` are
/// its fields or parameters.
pub fn well_formed<S: TypeSystem>(
    types: &S,
    shape: Shape<S::Type>,
    members: &[S::Type],
) -> Result<(), String> {
    let require = |ty: S::Type, fits: fn(Shape<S::Type>) -> bool, role: &str| match types.shape(ty)
    {
        shape if fits(shape) => Ok(()),
        Shape::Function { .. } => Err(format!(
            "{role} the function type `{}`; use `ptr`",
            types.spell(ty)
        )),
        Shape::OpaqueStruct => Err(format!(
            "{role} `{}`, which is opaque; use `ptr`",
            types.spell(ty)
        )),
        _ => Err(format!("{role} `{}`", types.spell(ty))),
    };
    match shape {
        Shape::Int(bits) if !(1..=MAX_INT_BITS).contains(&bits) => Err(format!(
            "an integer type has 1 to {MAX_INT_BITS} bits, not {bits}"
        )),
        Shape::Byte(bits) if !(1..=MAX_INT_BITS).contains(&bits) => Err(format!(
            "a byte type has 1 to {MAX_INT_BITS} bits, not {bits}"
        )),
        Shape::Pointer(space) if space >= 1 << 24 => Err(format!(
            "an address space is below 2^24, but this is {space}"
        )),
        Shape::Array { element, .. } => require(
            element,
            |shape| is_field(shape) && shape != Shape::Special,
            "an array cannot hold",
        ),
        Shape::Vector { len: Some(len), .. } if len == 0 || len > u64::from(u32::MAX) => Err(
            format!("a vector has 1 to {} elements, not {len}", u32::MAX),
        ),
        Shape::Vector { element, .. } => require(
            element,
            is_lane,
            "a vector holds integers, floats or pointers, not",
        ),
        Shape::Struct { .. } => members
            .iter()
            .try_for_each(|&field| require(field, is_field, "a struct cannot hold")),
        Shape::Function { result, .. } => {
            require(result, is_result, "a function cannot return")?;
            members
                .iter()
                .try_for_each(|&param| match types.shape(param) {
                    Shape::Void => {
                        Err("a parameter cannot be `void`; write `()` for no parameters".into())
                    }
                    _ => require(
                        param,
                        |shape| shape.is_value() || shape == Shape::Metadata,
                        "a function cannot take",
                    ),
                })
        }
        _ => Ok(()),
    }
}

fn is_field<T>(shape: Shape<T>) -> bool {
    !matches!(
        shape,
        Shape::Void | Shape::Label | Shape::Metadata | Shape::Token | Shape::Function { .. }
    )
}

fn is_lane<T>(shape: Shape<T>) -> bool {
    matches!(
        shape,
        Shape::Int(_) | Shape::Byte(_) | Shape::Float(_) | Shape::Pointer(_) | Shape::Unknown
    )
}

fn is_result<T>(shape: Shape<T>) -> bool {
    !matches!(
        shape,
        Shape::Label | Shape::Metadata | Shape::Function { .. }
    )
}
