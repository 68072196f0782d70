//! Rules for calls of intrinsics that LLVM's verifier does not enforce.

use inkwell::values::InstructionOpcode;
use ir_model::intrinsic::Property;
use ir_model::typing::Shape;
use ir_model::typing::width::MAX_WIDTH;

use super::{Check, located};
use crate::codegen::contents::{Contents, Intrinsic};
use crate::llvm::ir::{Class, Ty, Val};

/// The back end fills a patch point with padding, one instruction at a time.
const MAX_PATCH_BYTES: u64 = 1 << 16;

/// The back end makes a load for each frame that it is asked to go up.
const MAX_FRAME_DEPTH: u64 = 1024;
/// The back end takes seconds on a fixed-point product of this many bits, and minutes on twice as many.
const MAX_FIXED_POINT_BITS: u32 = 4096;

pub(super) fn check(contents: &Contents<'_>) -> Check {
    contents.intrinsics.iter().try_for_each(|intrinsic| {
        let name = intrinsic.function.name_text();
        check_type(intrinsic).map_err(|problem| format!("`@{name}` {problem}"))?;
        intrinsic.calls().try_for_each(|call| {
            check_call(intrinsic, call)
                .map_err(|problem| located(call, &format!("`@{name}` {problem}")))
        })
    })
}

fn check_type(intrinsic: &Intrinsic<'_>) -> Check {
    let ty = intrinsic.function.value_type();
    let signature = ty.parts();
    if (intrinsic.known).is_none_or(|known| known.admits(&ty.context(), &signature)) {
        return Ok(());
    }
    Err(format!("cannot have the type `{ty}`"))
}

fn check_call(intrinsic: &Intrinsic<'_>, call: Val<'_>) -> Check {
    let integer = |index| call.operand(index).and_then(Val::integer);
    match &*intrinsic.name {
        _ if intrinsic.has(Property::ExpandedInline) && integer(2) > Some(MAX_WIDTH * 8) => {
            Err(format!(
                "is limited to {} bytes; use the form without `.inline`",
                MAX_WIDTH * 8
            ))
        }
        "frameaddress" | "returnaddress" if integer(0) > Some(MAX_FRAME_DEPTH) => {
            Err(format!("is limited to {MAX_FRAME_DEPTH} frames"))
        }
        "read_register" | "read_volatile_register" | "write_register"
            if call.operand(0).and_then(Val::metadata_label).is_none() =>
        {
            Err("needs a node that holds the register's name, such as `!{!\"rsp\"}`".into())
        }
        "smul.fix" | "smul.fix.sat" | "umul.fix" | "umul.fix.sat" if matches!(call.ty().shape(), Shape::Int(bits) if bits > MAX_FIXED_POINT_BITS) => {
            Err(format!("is limited to {MAX_FIXED_POINT_BITS} bits"))
        }
        "experimental.stackmap" => check_stack_map(call, 2),
        "experimental.patchpoint" | "experimental.patchpoint.void" => check_patch_point(call),
        _ => Ok(()),
    }
}

/// The arguments are an ID, a size, a callee, a count of its arguments, those, and the live values.
fn check_patch_point(call: Val<'_>) -> Check {
    let arguments: Vec<_> = call.arguments().collect();
    let [_, size, callee, count, rest @ ..] = &arguments[..] else {
        return Err("needs four arguments".into());
    };
    if count
        .integer()
        .is_none_or(|count| count > rest.len() as u64)
    {
        return Err("has fewer arguments than it says that the callee takes".into());
    }
    let is_address = callee.class() == Class::Expression(InstructionOpcode::IntToPtr)
        && callee.operand(0).and_then(Val::integer).is_some();
    if !(callee.is_null() || callee.is_function() || is_address) {
        return Err("needs a function, a constant address or `null` to call".into());
    }
    let triple = call.enclosing_function().unit().inkwell().get_triple();
    let least = match triple.as_str().to_bytes() {
        _ if callee.is_null() => 0,
        triple if triple.starts_with(b"x86") => 13,
        triple if triple.starts_with(b"aarch64") || triple.starts_with(b"arm64") => 16,
        // PowerPC has the longest call sequence.
        _ => 40,
    };
    if size.integer() < Some(least) {
        return Err(format!("needs at least {least} bytes for its call"));
    }
    if !matches!(call.ty().shape(), Shape::Void) && !fits_register(call.ty()) {
        return Err(format!("cannot return a `{}`", call.ty()));
    }
    check_stack_map(call, 4)
}

fn check_stack_map(call: Val<'_>, fixed_arguments: usize) -> Check {
    if call.operand(1).and_then(Val::integer) > Some(MAX_PATCH_BYTES) {
        return Err(format!("is limited to {MAX_PATCH_BYTES} bytes"));
    }
    let mut types = call.arguments().skip(fixed_arguments).map(Val::ty);
    match types.find(|&ty| !fits_register(ty)) {
        Some(ty) => Err(format!("records only what fits a register, not a `{ty}`")),
        None => Ok(()),
    }
}

fn fits_register(ty: Ty<'_>) -> bool {
    use ir_model::FloatKind::{Double, Float};
    matches!(
        ty.shape(),
        Shape::Int(..=64) | Shape::Pointer(_) | Shape::Float(Float | Double)
    )
}
