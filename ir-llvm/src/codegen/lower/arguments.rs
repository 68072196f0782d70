//! Works round two faults of LLVM's x86 back end in passing values to and from functions.
//!
//! With AVX-512 it cannot pass a `<1 x i1>`. And the scheduler that it runs last for some CPUs, such
//! as AMD's, takes cubic time on the stores that pass hundreds of scalars.

use inkwell::builder::Builder;
use ir_model::typing::Shape;
use ir_model::typing::width::SCALAR;

use crate::codegen::check::width::width;
use crate::llvm::ir::{Build, Slot, Ty, Val};

/// The widest signature that the last scheduler gets through quickly.
const MAX_SCHEDULED_WIDTH: u64 = 128 * SCALAR;

/// `calls` are those that `function` makes, apart from intrinsics. Some are replaced.
pub(super) fn adapt<'ctx>(function: Val<'ctx>, calls: Vec<Val<'ctx>>) {
    let passed = |call: &Val<'_>| {
        let arguments = call.arguments().map(|argument| width(argument.ty()));
        arguments.fold(width(call.ty()), u64::saturating_add)
    };
    let mut widths = (calls.iter().map(passed)).chain([width(function.value_type())]);
    if widths.any(|width| width > MAX_SCHEDULED_WIDTH) {
        let tuning = (function.ty().context()).string_attribute(b"tune-cpu", b"generic");
        function.add_attribute(Slot::Function, tuning);
    }
    calls.into_iter().for_each(pass_bits_as_scalars);
}

/// Passes each `<1 x i1>` as an `i1`, which goes in the same register or stack slot.
fn pass_bits_as_scalars(call: Val<'_>) {
    if (call.arguments()).all(|argument| scalarised(argument.ty()) == argument.ty()) {
        return;
    }
    let builder = call.ty().context().inkwell().create_builder();
    builder.position_before(&call.as_instruction());
    let arguments: Vec<_> = call.arguments().map(|it| scalarise(&builder, it)).collect();
    // SAFETY: each call is visited once, and is not used after this.
    unsafe { Build(&builder).replace_call(call, &arguments) };
}

/// The type with an `i1` for each `<1 x i1>` in it, or the type itself if it has none.
fn scalarised(ty: Ty<'_>) -> Ty<'_> {
    match ty.shape() {
        Shape::Vector {
            len: Some(1),
            element,
            ..
        } if element.shape() == Shape::Int(1) => element,
        Shape::Array { len, element } => scalarised(element).array(len.unwrap_or(0)),
        Shape::Struct { packed, .. } => {
            let fields: Vec<_> = ty.parts().into_iter().map(scalarised).collect();
            if fields == ty.parts() {
                return ty;
            }
            ty.context().struct_type(&fields, packed)
        }
        _ => ty,
    }
}

fn scalarise<'ctx>(builder: &Builder<'ctx>, value: Val<'ctx>) -> Val<'ctx> {
    let (build, ty) = (Build(builder), scalarised(value.ty()));
    let parts = match ty.shape() {
        _ if ty == value.ty() => return value,
        Shape::Array { len, .. } => len.unwrap_or(0) as usize,
        Shape::Struct { fields, .. } => fields,
        _ => return build.extract_element(value, ty.context().int_type(32).zero()),
    };
    (0..parts).fold(ty.poison(), |whole, index| {
        let part = scalarise(builder, build.extract_part(value, index));
        build.insert_part(whole, part, index)
    })
}
