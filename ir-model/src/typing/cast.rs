//! Casts.

use super::rule::{Outcome, Rule, same_lanes};
use super::{Mismatch, Part, Shape, TypeSystem};
use crate::keyword::Keyword;
use crate::opcode::Opcode;

impl<S: TypeSystem> Rule<'_, S> {
    pub(super) fn cast(&self) -> Outcome<S::Type> {
        let (from, to) = (self.ty(Part::Operand(0)), self.operation.ty);
        let Err(needs) = converts(self.types, self.operation.opcode, from, to) else {
            return Ok(to);
        };
        let fix = match conversion(self.types, from, to) {
            _ if from == to => "; use the value as it is".into(),
            [] => String::new(),
            [only] => format!("; use `{}`", only.keyword()),
            [first, second, ..] => format!("; use `{}` or `{}`", first.keyword(), second.keyword()),
        };
        let (name, from, to) = (self.name(), self.types.spell(from), self.types.spell(to));
        Mismatch::at(
            Part::Type,
            format!("`{name}` {needs}, so it cannot turn `{from}` into `{to}`{fix}"),
        )
    }
}

/// The casts that convert a value from one type to another, the signed one first. Messages suggest them.
pub fn conversion<S: TypeSystem>(types: &S, from: S::Type, to: S::Type) -> &'static [Opcode] {
    use Opcode::*;
    if !same_lanes(&types.shape(from), &types.shape(to)) {
        return &[];
    }
    match (types.lane(from), types.lane(to)) {
        (Shape::Int(1), Shape::Int(2..)) => &[ZExt],
        (Shape::Int(m), Shape::Int(n)) if m < n => &[SExt, ZExt],
        (Shape::Int(m), Shape::Int(n)) if m > n => &[Trunc],
        (Shape::Float(m), Shape::Float(n)) if m.bits() < n.bits() => &[FPExt],
        (Shape::Float(m), Shape::Float(n)) if m.bits() > n.bits() => &[FPTrunc],
        (Shape::Int(_), Shape::Float(_)) => &[SIToFP, UIToFP],
        (Shape::Float(_), Shape::Int(_)) => &[FPToSI, FPToUI],
        (Shape::Int(_), Shape::Pointer(_)) => &[IntToPtr],
        (Shape::Pointer(_), Shape::Int(_)) => &[PtrToInt],
        (Shape::Pointer(m), Shape::Pointer(n)) if m != n => &[AddrSpaceCast],
        (Shape::Byte(_), Shape::Pointer(_)) | (Shape::Pointer(_), Shape::Byte(_)) => &[BitCast],
        (a @ Shape::Byte(_), b) | (b, a @ Shape::Byte(_)) if bits(a) == bits(b) => &[BitCast],
        _ => &[],
    }
}

/// The error says what the opcode does.
fn converts<S: TypeSystem>(
    types: &S,
    opcode: Opcode,
    from: S::Type,
    to: S::Type,
) -> Result<(), &'static str> {
    use Opcode::*;
    let (a, b) = (types.lane(from), types.lane(to));
    let (ints, floats) = (
        a.may_be_int() && b.may_be_int(),
        a.may_be_float() && b.may_be_float(),
    );
    let narrower = |a, b| bits(a).zip(bits(b)).is_none_or(|(a, b)| a < b);
    let (fits, needs) = match opcode {
        Trunc => (ints && narrower(b, a), "makes an integer narrower"),
        ZExt | SExt => (ints && narrower(a, b), "makes an integer wider"),
        FPTrunc => (floats && narrower(b, a), "makes a float narrower"),
        FPExt => (floats && narrower(a, b), "makes a float wider"),
        FPToUI | FPToSI => (
            a.may_be_float() && b.may_be_int(),
            "makes an integer of a float",
        ),
        UIToFP | SIToFP => (
            a.may_be_int() && b.may_be_float(),
            "makes a float of an integer",
        ),
        PtrToInt | PtrToAddr => (
            a.may_be_pointer() && b.may_be_int(),
            "makes an integer of a pointer",
        ),
        IntToPtr => (
            a.may_be_int() && b.may_be_pointer(),
            "makes a pointer of an integer",
        ),
        AddrSpaceCast => {
            let differ = a != b || a == Shape::Unknown;
            (
                a.may_be_pointer() && b.may_be_pointer() && differ,
                "moves a pointer to another address space",
            )
        }
        _ => return reinterprets(types, opcode, from, to),
    };
    if !fits {
        Err(needs)
    } else if !same_lanes(&types.shape(from), &types.shape(to)) {
        Err("keeps the number of elements")
    } else {
        Ok(())
    }
}

/// The rule of `bitcast`. If the opcode is a splice, only the first part of the rule applies.
fn reinterprets<S: TypeSystem>(
    types: &S,
    opcode: Opcode,
    from: S::Type,
    to: S::Type,
) -> Result<(), &'static str> {
    let (a, b) = (types.lane(from), types.lane(to));
    let plain = |lane: Shape<_>| bits(lane).is_some() || lane.may_be_pointer();
    if !plain(a) || !plain(b) {
        return Err("takes only numbers, pointers and vectors of them");
    }
    // The number of elements, which is 1 for a scalar, and whether it is scalable.
    let count = |ty| match types.shape(ty) {
        Shape::Vector { len, scalable, .. } => Some((u128::from(len?), scalable)),
        _ => Some((1, false)),
    };
    let size = |ty, lane| {
        count(ty)
            .zip(bits(lane))
            .map(|((len, scalable), bits)| (len * u128::from(bits), scalable))
    };
    let differ = |a: Option<_>, b: Option<_>| a.is_some() && b.is_some() && a != b;
    match (a, b) {
        _ if opcode == Opcode::SplicedCast => Ok(()),
        (Shape::Unknown, _) | (_, Shape::Unknown) => Ok(()),
        (Shape::Pointer(m), Shape::Pointer(n)) if m != n => Err("keeps the address space"),
        (Shape::Pointer(_), Shape::Pointer(_)) if differ(count(from), count(to)) => {
            Err("keeps the number of pointers")
        }
        (Shape::Pointer(_), Shape::Pointer(_)) => Ok(()),
        (Shape::Pointer(_), Shape::Byte(_)) | (Shape::Byte(_), Shape::Pointer(_)) => Ok(()),
        (Shape::Pointer(_), _) | (_, Shape::Pointer(_)) => Err("keeps pointers and numbers apart"),
        _ if differ(size(from, a), size(to, b)) => Err("keeps the number of bits"),
        _ => Ok(()),
    }
}

fn bits<T>(lane: Shape<T>) -> Option<u32> {
    match lane {
        Shape::Int(bits) | Shape::Byte(bits) => Some(bits),
        Shape::Float(kind) => Some(kind.bits()),
        // The size of `x86_amx`.
        Shape::Special => Some(8192),
        _ => None,
    }
}
