//! Applies the limit on the width of a value to a module.

use ir_model::typing::Shape;
use ir_model::typing::width::{self, Layer, MAX_WIDTH, check_together};

use super::{Check, located};
use crate::codegen::contents::Contents;
use crate::llvm::ir::{Ty, Unit, Val};

/// A module whose types are no wider than this needs no closer look.
pub(crate) const NARROW: u64 = 256;

/// The width of a value of this type, or some number above [`MAX_WIDTH`].
pub(crate) fn width(ty: Ty<'_>) -> u64 {
    let (mut total, mut pending) = (0_u64, Vec::new());
    let mut next = Some((ty, 1_u64));
    while let Some((ty, copies)) = next.filter(|_| total <= MAX_WIDTH) {
        match width::layer(ty.shape(), Ty::shape) {
            Layer::Leaf(each) => total = total.saturating_add(copies.saturating_mul(each)),
            Layer::Copies(each) => {
                let copies = copies.saturating_mul(each);
                pending.extend(ty.parts().into_iter().map(|part| (part, copies)));
            }
        }
        next = pending.pop();
    }
    total
}

pub(super) fn check(unit: Unit<'_>, contents: &Contents<'_>) -> Check {
    if !contents.may_have_wide_values {
        return Ok(());
    }
    let functions = unit.globals().into_iter().filter(|it| it.is_function());
    for function in functions.filter(|function| function.entry_block().is_some()) {
        let (ty, name) = (function.value_type(), function.name_text());
        (ty.parts().into_iter().try_for_each(check_type))
            .and_then(|()| check_together("parameters", ty.params().into_iter().map(width)))
            .map_err(|problem| format!("in `@{name}`, {problem}"))?;
    }
    unit.instructions().try_for_each(|instruction| {
        check_instruction(instruction).map_err(|problem| located(instruction, &problem))
    })
}

fn check_instruction(instruction: Val<'_>) -> Check {
    (instruction.operands().chain([instruction])).try_for_each(check_value)?;
    if instruction.is_ordinary_call() {
        let widths = instruction.arguments().map(|it| width(it.ty()));
        check_together("arguments of a call", widths)?;
    }
    Ok(())
}

fn check_value(value: Val<'_>) -> Check {
    let (ty, is_intrinsic) = (
        value.ty(),
        value.called().is_some() && !value.is_ordinary_call(),
    );
    match ty.shape() {
        // An operation that is within the limit may have a second result, such as its overflow.
        Shape::Struct { .. } if is_intrinsic => ty.parts().into_iter().try_for_each(check_type),
        _ => check_type(ty),
    }
}

fn check_type(ty: Ty<'_>) -> Check {
    width::check_value(width(ty), || ty.to_string())
}
