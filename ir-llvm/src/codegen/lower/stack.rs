//! Works round two faults in the calls of a function that has an `alloca` of run-time size.
//!
//! Such a function makes room for each call's arguments by moving the stack pointer. LLVM's x86 back
//! end then stores vectors there as if the `alloca` had kept the pointer aligned for them. It also
//! does not probe that room, so large arguments can step over the guard page below the stack.

use inkwell::attributes::AttributeLoc;
use inkwell::builder::BuilderError;
use inkwell::module::{Linkage, Module};
use inkwell::targets::TargetData;
use inkwell::values::InstructionOpcode;
use ir_model::Flags;
use ir_model::typing::Shape;

use crate::llvm::ir::{Build, Class, Ctx, Cursor, Slot, Ty, Val};

/// The alignment of the widest vector register.
const VECTOR_ALIGNMENT: u32 = 64;
/// No system has a smaller guard below a stack.
const PAGE_BYTES: u64 = 4096;

/// Runs after optimisation, because inlining brings calls and `alloca`s together.
pub(crate) fn secure_outgoing_arguments(
    module: &Module<'_>,
    layout: &TargetData,
) -> Result<(), BuilderError> {
    for function in module.get_functions() {
        let instructions = || Val::of(&function).blocks().flat_map(Val::instructions);
        let allocas: Vec<_> = instructions().filter(|&it| is_dynamic_alloca(it)).collect();
        if allocas.is_empty() {
            continue;
        }
        let is_probed = function
            .get_string_attribute(AttributeLoc::Function, "probe-stack")
            .is_some();
        let mut alignment = 1;
        for call in instructions().filter(|it| it.is_ordinary_call()) {
            let room = ArgumentArea::of(call, layout);
            alignment = alignment.max(room.alignment);
            if is_probed && room.bytes >= PAGE_BYTES {
                probe_before(call, room.bytes)?;
            }
        }
        for alloca in allocas {
            alloca.set_alignment(alloca.access_alignment().max(alignment));
        }
    }
    Ok(())
}

fn is_dynamic_alloca(instruction: Val<'_>) -> bool {
    instruction.class() == Class::Instruction(InstructionOpcode::Alloca)
        && (instruction.operand(0).and_then(Val::integer).is_none()
            || instruction.block() != instruction.enclosing_function().entry_block())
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
fn probe_before(call: Val<'_>, bytes: u64) -> Result<(), BuilderError> {
    let caller = call.enclosing_function();
    let context = caller.unit().context();
    let ty = context.void_type().function(&[], false);
    let probe = caller.unit().add_function(c"ir.probe", ty, None);
    probe.as_global().set_linkage(Linkage::Internal);
    let attribute = context.string_attribute(b"probe-stack", b"inline-asm");
    probe.add_attribute(Slot::Function, attribute);
    let nounwind = Ctx::attribute_kind("nounwind").expect("every LLVM has this attribute");
    probe.add_attribute(Slot::Function, context.int_attribute(nounwind, 0));

    let builder = Cursor::at_end(context.append_block(probe)).builder();
    let byte = context.int_type(8);
    let frame = builder.build_alloca(byte.array(bytes), "")?;
    Val::of(&builder.build_store(frame, byte.zero())?).set_flags(Flags::VOLATILE);
    builder.build_return(None)?;

    builder.position_before(&call.as_instruction());
    Build(&builder).call(ty, probe, &[], &[]);
    Ok(())
}
