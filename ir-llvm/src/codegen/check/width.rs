//! The limit on the width of a value.
//!
//! The back end splits a value into registers. Passing 2,000 of them takes it many seconds, and it
//! crashes at 65,536.

use ir_model::typing::Shape;

use super::{Check, located};
use crate::codegen::contents::Contents;
use crate::llvm::ir::{Ty, Unit, Val};

/// The greatest width of a value, or of all the arguments of a function.
pub(crate) const MAX_WIDTH: u64 = 4096;

const LIMIT: &str = "the limit of 1024 scalars or 4096 lanes";

/// A module whose types are no wider than this needs no closer look.
pub(crate) const NARROW: u64 = 256;

/// The width of a scalar that has a register to itself. A lane of a vector has a width of 1.
const SCALAR: u64 = 4;

/// The width of a value of this type, or some number above [`MAX_WIDTH`].
pub(crate) fn width(ty: Ty<'_>) -> u64 {
    let (mut total, mut pending) = (0_u64, Vec::new());
    let mut next = Some((ty, 1_u64));
    while let Some((ty, copies)) = next.filter(|_| total <= MAX_WIDTH) {
        let mut count = |each: u64| total = total.saturating_add(copies.saturating_mul(each));
        match ty.shape() {
            Shape::Array { len, element } => {
                pending.push((element, copies.saturating_mul(len.unwrap_or(1).max(1))));
            }
            Shape::Struct { fields: 1.., .. } | Shape::Function { .. } => {
                pending.extend(ty.parts().into_iter().map(|part| (part, copies)));
            }
            Shape::Vector { len, element, .. } => {
                count((len.unwrap_or(1).saturating_mul(lane_width(element))).max(SCALAR));
            }
            _ => count(lane_width(ty).max(SCALAR)),
        }
        next = pending.pop();
    }
    total
}

fn lane_width(ty: Ty<'_>) -> u64 {
    match ty.shape() {
        // A multiplication takes a step for each pair of words.
        Shape::Int(bits) => u64::from(bits.div_ceil(128)).pow(2),
        _ => 1,
    }
}

pub(super) fn check(unit: Unit<'_>, contents: &Contents<'_>) -> Check {
    if !contents.may_have_wide_values() {
        return Ok(());
    }
    let functions = unit.globals().into_iter().filter(|it| it.is_function());
    for function in functions.filter(|function| function.entry_block().is_some()) {
        let (ty, name) = (function.value_type(), function.name_text());
        check_value(ty.result())
            .and_then(|()| check_together("parameters", ty.params().into_iter()))
            .map_err(|problem| format!("in `@{name}`, {problem}"))?;
    }
    unit.instructions().try_for_each(|instruction| {
        check_instruction(instruction).map_err(|problem| located(instruction, &problem))
    })
}

fn check_instruction(instruction: Val<'_>) -> Check {
    check_value(instruction.ty())?;
    (instruction.operands()).try_for_each(|operand| check_value(operand.ty()))?;
    if instruction.is_ordinary_call() {
        check_together("arguments of a call", instruction.arguments().map(Val::ty))?;
    }
    Ok(())
}

fn check_value(ty: Ty<'_>) -> Check {
    if width(ty) <= MAX_WIDTH {
        return Ok(());
    }
    Err(format!(
        "a value of type `{ty}` is wider than {LIMIT}; keep it in memory, and work on parts of it"
    ))
}

fn check_together<'ctx>(what: &str, types: impl Iterator<Item = Ty<'ctx>>) -> Check {
    if types.map(width).fold(0, u64::saturating_add) <= MAX_WIDTH {
        return Ok(());
    }
    Err(format!(
        "the {what} together are wider than {LIMIT}; pass a pointer instead"
    ))
}
