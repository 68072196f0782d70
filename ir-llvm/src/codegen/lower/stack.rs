//! Works round two faults in the calls of a function that has an `alloca` of run-time size.
//!
//! Such a function makes room for each call's arguments by moving the stack pointer. LLVM's x86 back
//! end then stores vectors there as if the `alloca` had kept the pointer aligned for them. It also
//! does not probe that room, so large arguments can step over the guard page below the stack.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::targets::TargetData;
use ir_model::Flags;
use ir_model::typing::Shape;

use crate::codegen::Rewriter;
use crate::llvm::ir::{Slot, Ty, Val};

/// The alignment of the widest vector register.
const VECTOR_ALIGNMENT: u32 = 64;
/// No system has a smaller guard below a stack.
const PAGE_BYTES: u64 = 4096;

/// Takes one function's `alloca`s, and its calls apart from intrinsics.
pub(super) fn secure_outgoing_arguments<'ctx>(
    module: &Module<'ctx>,
    layout: &TargetData,
    calls: &[Val<'ctx>],
    mut allocas: Vec<Val<'ctx>>,
) {
    allocas.retain(|&alloca| is_dynamic(alloca));
    let Some(function) = allocas.first().map(|it| it.enclosing_function()) else {
        return;
    };
    let is_probed = (function.as_function())
        .and_then(|it| it.get_string_attribute(AttributeLoc::Function, "probe-stack"))
        .is_some();
    let mut alignment = 1;
    for &call in calls {
        let area = ArgumentArea::of(call, layout);
        alignment = alignment.max(area.alignment);
        if is_probed && area.bytes >= PAGE_BYTES {
            probe_before(&Rewriter::new(module), call, area.bytes);
        }
    }
    for alloca in allocas {
        alloca.set_alignment(alloca.access_alignment().max(alignment));
    }
}

fn is_dynamic(alloca: Val<'_>) -> bool {
    alloca.operand(0).and_then(Val::integer).is_none()
        || alloca.block() != alloca.enclosing_function().entry_block()
}

/// An upper bound on the stack that a call's arguments take.
struct ArgumentArea {
    bytes: u64,
    alignment: u32,
}

impl ArgumentArea {
    fn of(call: Val<'_>, layout: &TargetData) -> Self {
        let mut area = Self {
            bytes: 0,
            alignment: 1,
        };
        for (index, argument) in call.arguments().enumerate() {
            let (bytes, alignment) = match (call.byval(index), argument.ty().shape()) {
                (Some((ty, alignment)), _) => (
                    ty.fixed_size(layout).unwrap_or(0),
                    alignment.unwrap_or_else(|| layout.get_abi_alignment(&ty)),
                ),
                (None, Shape::Array { .. } | Shape::Struct { .. } | Shape::Vector { .. }) => {
                    (passed_bytes(argument.ty(), layout), VECTOR_ALIGNMENT)
                }
                (None, _) => (passed_bytes(argument.ty(), layout), 1),
            };
            let padded = bytes.saturating_add(alignment.into());
            area.bytes = area.bytes.saturating_add(padded);
            area.alignment = area.alignment.max(alignment);
        }
        area
    }
}

/// Each scalar, and each lane of a vector that does not fit registers, may take a slot of 16 bytes.
/// A vector that does may be padded to a whole register.
fn passed_bytes(ty: Ty<'_>, layout: &TargetData) -> u64 {
    match ty.shape() {
        Shape::Array { len, element } => match len {
            Some(len @ 1..) => len * passed_bytes(element, layout),
            _ => 0,
        },
        Shape::Vector { len, element, .. } => {
            len.unwrap_or(0) * passed_bytes(element, layout) + u64::from(VECTOR_ALIGNMENT)
        }
        Shape::Struct { .. } => (ty.parts().into_iter())
            .map(|field| passed_bytes(field, layout))
            .sum(),
        _ => ty.fixed_size(layout).unwrap_or(0).next_multiple_of(16),
    }
}

/// Calls a new function whose frame covers the arguments. LLVM does probe a frame.
fn probe_before<'ctx>(rewriter: &Rewriter<'_, 'ctx>, call: Val<'ctx>, bytes: u64) {
    let (void, byte) = (rewriter.context.void_type(), rewriter.context.int_type(8));
    let probe = rewriter.begin_function(c"ir.probe", void.function(&[], false));
    rewriter.probe_stack(probe);
    rewriter.mark(probe, Slot::Function, "nounwind", 0);
    let frame = rewriter.alloca(byte.array(bytes));
    (rewriter.store(byte.zero(), frame)).set_flags(Flags::VOLATILE);
    rewriter.ret(None);

    rewriter.builder.position_before(&call.as_instruction());
    rewriter.call(probe, void, &[]);
}
