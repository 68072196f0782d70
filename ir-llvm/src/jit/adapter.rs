//! Makes a function of scalars callable with C's convention, whatever its own.

use std::iter;

use inkwell::builder::BuilderError;
use inkwell::values::{BasicValue, FunctionValue};
use ir_model::typing;

use super::shape::Shape;
use crate::llvm::ir::{Build, Class, Ctx, Slot, Ty, Val};

/// Calling conventions that ordinary code may call: C, `fastcc` to `ghccc`, `preserve_mostcc` to
/// `swiftcc`, `tailcc`, `swifttailcc`, `preserve_nonecc` and those of x86.
const CALLABLE: &[u32] = &[
    0, 8, 9, 10, 14, 15, 16, 18, 20, 21, 64, 65, 70, 78, 79, 80, 92,
];
/// Attributes that move a parameter from where C would put it.
const RELOCATING: &[&str] = &[
    "byref",
    "byval",
    "inreg",
    "nest",
    "sret",
    "swiftasync",
    "swiftself",
];
/// Attributes that need a caller with a matching stack slot.
const UNCALLABLE: &[&str] = &["inalloca", "preallocated", "swifterror"];

/// The shapes of a function's result and parameters, and what to call for it with C's convention.
pub(super) fn entry(callee: Val<'_>, variadic: bool) -> Result<(Vec<Shape>, Val<'_>), String> {
    let ty = callee.value_type();
    let shapes: Option<Vec<_>> = ty.parts().into_iter().map(Shape::of).collect();
    let shapes = shapes.ok_or_else(|| {
        format!("it is `{ty}` in the IR, and `get` passes only scalars and pointers")
    })?;
    let target = aliased_function(callee).filter(|target| Val::of(target).value_type() == ty);
    let convention = target.map_or(0, FunctionValue::get_call_conventions);
    let has =
        |attribute: &&str| target.is_some_and(|target| has_parameter_attribute(target, attribute));
    if !CALLABLE.contains(&convention) {
        return Err(format!(
            "Rust cannot use its calling convention, `cc {convention}`"
        ));
    }
    if let Some(attribute) = UNCALLABLE.iter().copied().find(has) {
        return Err(format!("Rust cannot pass its `{attribute}` parameter"));
    }
    let is_narrow = shapes
        .iter()
        .any(|shape| matches!(shape, Shape::Integer(..32)));
    if convention == 0 && !is_narrow && !variadic && !RELOCATING.iter().any(has) {
        return Ok((shapes, callee));
    }
    Ok((
        shapes,
        adapter(callee, target).map_err(|why| why.to_string())?,
    ))
}

fn aliased_function<'ctx>(global: Val<'ctx>) -> Option<FunctionValue<'ctx>> {
    /// The module is not verified yet, so aliases may form a cycle.
    const LONGEST_CHAIN: usize = 256;
    let aliasee = |alias: &Val<'ctx>| (alias.class() == Class::Alias).then(|| alias.operand(0))?;
    iter::successors(Some(global), aliasee)
        .take(LONGEST_CHAIN)
        .find_map(Val::as_function)
}

fn has_parameter_attribute(function: FunctionValue<'_>, name: &str) -> bool {
    let has = |kind, index| {
        Val::of(&function)
            .attribute(Slot::Param(index), kind)
            .is_some()
    };
    Ctx::attribute_kind(name)
        .is_some_and(|kind| (0..function.count_params() as usize).any(|index| has(kind, index)))
}

/// A C function that takes and returns narrow integers as `i32`, and calls `callee` as it expects.
fn adapter<'ctx>(
    callee: Val<'ctx>,
    target: Option<FunctionValue<'ctx>>,
) -> Result<Val<'ctx>, BuilderError> {
    let (ty, context) = (callee.value_type(), callee.unit().context());
    let widen = |ty: Ty<'ctx>| {
        if matches!(ty.shape(), typing::Shape::Int(..32)) {
            context.int_type(32)
        } else {
            ty
        }
    };
    let outer: Vec<_> = ty.params().into_iter().map(widen).collect();
    let adapter = callee
        .unit()
        .add_function(c"", widen(ty.result()).function(&outer, false), None);
    adapter.set_name(&[b"ir.jit.call.", &*callee.name()].concat());

    let builder = context.inkwell().create_builder();
    builder.position_at_end(context.append_block(adapter).as_block());
    let resize = |value: Val<'ctx>, to: Ty<'ctx>| match to.shape() {
        typing::Shape::Int(_) if value.ty() != to => {
            let to = to.zero().as_int().get_type();
            builder
                .build_int_cast_sign_flag(value.as_int(), to, false, "")
                .map(|cast| Val::of(&cast))
        }
        _ => Ok(value),
    };
    let arguments = ty
        .params()
        .into_iter()
        .enumerate()
        .map(|(index, to)| resize(adapter.param(index), to));
    let call = Build(&builder).call(ty, callee, &arguments.collect::<Result<Vec<_>, _>>()?, &[]);
    if let Some(target) = target {
        call.call_as_declared(target);
    }
    let result = resize(call, widen(call.ty()))?;
    builder.build_return(
        (result.ty() != context.void_type()).then_some(&result as &dyn BasicValue<'ctx>),
    )?;
    Ok(adapter)
}
