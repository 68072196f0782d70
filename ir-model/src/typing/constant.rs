//! Which constants a type has.

use super::rule::{Outcome, counted};
use super::{Mismatch, Part, Shape, TypeSystem};
use crate::keyword::Keyword;
use crate::{Brackets, Float, FloatKind, Int, Value};

/// Checks that a constant suits its type. Only the outermost layer is looked at: `elements` are the
/// types of an aggregate's elements, or of the operand of a `splat`, and `Value::Data` has its element type there.
///
/// As in LLVM, an integer literal that is too wide for its type fits, and is cut short.
pub fn constant_fits<S: TypeSystem>(
    types: &S,
    value: &Value,
    elements: &[S::Type],
    ty: S::Type,
) -> Result<(), Mismatch> {
    let shape = types.shape(ty);
    match (value, shape) {
        (_, Shape::Unknown)
        | (
            Value::Local(_)
            | Value::Splice(_)
            | Value::Repeat(_)
            | Value::Expression(_)
            | Value::Error,
            _,
        )
        | (Value::Int(_), Shape::Int(_) | Shape::Byte(_))
        | (Value::Bool(_), Shape::Int(1))
        | (Value::None, Shape::Token)
        | (Value::Metadata(_), Shape::Metadata) => Ok(()),
        (Value::Float(float), Shape::Float(kind)) => exact(*float, kind),
        (Value::Undef | Value::Poison, _) if shape.is_value() => Ok(()),
        (Value::Zero, _) if shape.is_value() && shape != Shape::Special => Ok(()),
        (Value::String(bytes), Shape::Array { len, element })
            if matches!(
                types.shape(element),
                Shape::Int(8) | Shape::Byte(8) | Shape::Unknown
            ) =>
        {
            string(len, bytes)
        }
        (Value::Data { bytes, .. }, Shape::Array { len, element }) => {
            let width = match elements.first().map(|&element| types.shape(element)) {
                Some(Shape::Int(bits)) => bits,
                Some(Shape::Float(kind)) => kind.bits(),
                _ => 8,
            };
            length(types, ty, len, bytes.len() / width.div_ceil(8) as usize)?;
            members(types, ty, elements, &|_| element)
        }
        (Value::Aggregate(Brackets::Array, _), Shape::Array { len, element })
        | (
            Value::Aggregate(Brackets::Vector, _),
            Shape::Vector {
                len,
                scalable: false,
                element,
            },
        ) => {
            length(types, ty, len, elements.len())?;
            members(types, ty, elements, &|_| element)
        }
        (
            Value::Aggregate(Brackets::Struct, _),
            Shape::Struct {
                fields,
                packed: false,
            },
        )
        | (
            Value::Aggregate(Brackets::PackedStruct, _),
            Shape::Struct {
                fields,
                packed: true,
            },
        ) => {
            length(types, ty, Some(fields as u64), elements.len())?;
            members(types, ty, elements, &|index| types.member(ty, index))
        }
        (Value::Splat(_), Shape::Vector { element, .. }) => {
            members(types, ty, elements, &|_| element)
        }
        (
            Value::Global(_)
            | Value::Null
            | Value::BlockAddress { .. }
            | Value::SplicedBlockAddress(_)
            | Value::DsoLocalEquivalent(_)
            | Value::NoCfi(_)
            | Value::Assembly(_),
            Shape::Pointer(_),
        ) => Ok(()),
        _ => Mismatch::at(Part::Opcode, misfit(value, shape, &types.spell(ty))),
    }
}

fn misfit<T>(value: &Value, shape: Shape<T>, ty: &str) -> String {
    let found = match value {
        Value::Undef | Value::Poison | Value::Zero => {
            return format!("`{ty}` has no such constant");
        }
        Value::Int(_) => "an integer",
        Value::Bool(_) => "an `i1`",
        Value::Float(_) => "a float",
        Value::None => "a token",
        Value::Metadata(_) => "metadata",
        Value::String(_) => "an array of `i8`",
        Value::Data { .. } | Value::Aggregate(Brackets::Array, _) => "an array",
        Value::Aggregate(Brackets::Vector, _) | Value::Splat(_) => "a vector",
        Value::Aggregate(Brackets::Struct, _) => "a struct",
        Value::Aggregate(Brackets::PackedStruct, _) => "a packed struct",
        _ => "a pointer",
    };
    format!(
        "expected `{ty}`, but this constant is {found}{}",
        fix(value, shape, ty)
    )
}

fn fix<T>(value: &Value, shape: Shape<T>, ty: &str) -> String {
    let fix = match (value, shape) {
        (Value::Int(Int::Small(number)), Shape::Float(_)) => format!("write `{number}.0`"),
        (Value::Int(Int::Small(0)), Shape::Pointer(_)) => "write `null`".into(),
        (Value::Int(Int::Small(number)), Shape::Pointer(_)) => {
            format!("write `inttoptr (i64 {number} to {ty})`")
        }
        (Value::Bool(truth), Shape::Int(_)) => format!("write `{}`", u8::from(*truth)),
        (Value::Null, Shape::Int(_)) => "write `0`".into(),
        (
            Value::Int(Int::Small(0)) | Value::Null,
            Shape::Array { .. } | Shape::Struct { .. } | Shape::Vector { .. },
        ) => "write `zeroinitializer`".into(),
        (Value::Int(_) | Value::Float(_) | Value::Bool(_), Shape::Vector { .. })
        | (Value::Aggregate(..), Shape::Vector { scalable: true, .. }) => {
            "`splat (…)` fills a vector with one value".into()
        }
        (Value::String(_), Shape::Pointer(_)) => {
            "put the string in a global, and use its name".into()
        }
        (Value::Aggregate(..) | Value::Data { .. }, Shape::Vector { .. }) => {
            "write it in `<…>`".into()
        }
        (Value::Aggregate(..), Shape::Array { .. }) => "write it in `[…]`".into(),
        (Value::Aggregate(..), Shape::Struct { packed: false, .. }) => "write it in `{…}`".into(),
        (Value::Aggregate(..), Shape::Struct { packed: true, .. }) => "write it in `<{…}>`".into(),
        _ => return String::new(),
    };
    format!("; {fix}")
}

/// Only a bit pattern such as `0x3FB999999999999A` can be inexact, as the parser rounds any other number.
fn exact(float: Float, kind: FloatKind) -> Outcome {
    if float.exactly(kind).is_some() {
        return Ok(());
    }
    let (name, digits) = (kind.keyword(), kind.bits() as usize / 4);
    let fix = match float.rounded(kind) {
        Some(bits) => format!("; the nearest `{name}` is `f0x{bits:0digits$X}`"),
        None => String::new(),
    };
    let written = float.kind.keyword();
    Mismatch::at(
        Part::Opcode,
        format!("expected `{name}`, but these bits are of the format `{written}`{fix}"),
    )
}

fn string(len: Option<u64>, text: &[u8]) -> Outcome {
    let found = text.len();
    let Some(len) = len.filter(|&len| len != found as u64) else {
        return Ok(());
    };
    let has_c_escape = text
        .windows(2)
        .any(|pair| matches!(pair, [b'\\', b'n' | b't' | b'r' | b'0']));
    let or = if has_c_escape && len < found as u64 {
        ", or write each escape as two hex digits: `\\0A` for `\\n`, and `\\00` for `\\0`"
    } else if len == found as u64 + 1 {
        ", or end the string with `\\00`"
    } else {
        ""
    };
    let bytes = counted(found, "byte");
    Mismatch::at(
        Part::Opcode,
        format!("expected `[{len} x i8]`, but this string has {bytes}; write `[{found} x i8]`{or}"),
    )
}

fn length<S: TypeSystem>(types: &S, ty: S::Type, len: Option<u64>, found: usize) -> Outcome {
    match len {
        Some(len) if len != found as u64 => {
            let (ty, expected) = (types.spell(ty), counted(len, "element"));
            Mismatch::at(
                Part::Opcode,
                format!("`{ty}` has {expected}, but this constant has {found}"),
            )
        }
        _ => Ok(()),
    }
}

fn members<S: TypeSystem>(
    types: &S,
    ty: S::Type,
    elements: &[S::Type],
    expected: &dyn Fn(usize) -> S::Type,
) -> Outcome {
    for (index, &element) in elements.iter().enumerate() {
        if !types.same(element, expected(index)) {
            let [found, ty, expected] = [element, ty, expected(index)].map(|ty| types.spell(ty));
            return Mismatch::at(
                Part::Operand(index),
                format!("this element is `{found}`, but `{ty}` holds `{expected}` there"),
            );
        }
    }
    Ok(())
}
