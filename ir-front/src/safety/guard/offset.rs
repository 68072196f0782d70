//! The offset that a `getelementptr` gives a guarded pointer. It never wraps round into the object.

use ir_model::opcode::Opcode::{self, *};
use ir_model::{Instruction, Int, Operand, Value};

use super::builder::Builder;
use super::memory::OUT_OF_BOUNDS;
use crate::analysis::{
    PointerAnalysis, PoisonUse, Position, Program, Term, accessed_operand, is_sure_to_fault,
};

/// An offset that is outside every object, and stays so whatever is added.
pub(super) const NOWHERE: i64 = i64::MIN;
/// If an offset and a step are both nearer to zero than this, their sum cannot wrap.
const FAR: u64 = 1 << 61;
/// Steps up to this size are not tested, as it takes millions of them to wrap.
const SHORT_STEP: u128 = 1 << 40;

/// Adds the steps of the `getelementptr` at a position to `offset`, which counts `unit`s of bytes.
pub(super) fn advance(
    builder: &mut Builder,
    program: &Program,
    pointers: &PointerAnalysis,
    position: Position,
    mut offset: Operand,
    unit: u64,
) -> Operand {
    let gep = &pointers.body.blocks[position.0].instructions[position.1];
    let mut overflows = Vec::new();
    for term in program.terms(gep).expect("it has bounds") {
        let is_fixed =
            matches!(offset.value, Value::Int(Int::Small(at)) if at.unsigned_abs() <= SHORT_STEP);
        let (step, is_short) = match term {
            Term::Constant(0) | Term::Scaled(_, 0) => continue,
            Term::Constant(bytes) => {
                let units = bytes / i128::from(unit);
                overflows.extend((units.unsigned_abs() >= FAR.into()).then(|| builder.bool(true)));
                let is_short = units.unsigned_abs() <= SHORT_STEP;
                (builder.const_i64(units as i64), is_short)
            }
            Term::Scaled(index, stride) => {
                let (bits, scale) = (program.type_info.bits(index.ty).unwrap_or(0), stride / unit);
                let is_short =
                    significant_bits(program, pointers, index) + scale.ilog2() < SHORT_STEP.ilog2();
                let wide = match bits {
                    ..64 => builder.cast(SExt, index, builder.i64),
                    _ => index.clone(),
                };
                // The step itself must fit in an `i64`, as that of `slice[i]` always does.
                if !is_short && (scale > 1 || bits > 64) {
                    overflows.push(builder.is_beyond(&wide, FAR / scale));
                }
                let mut step = builder.cast(Trunc, &wide, builder.i64);
                if scale > 1 {
                    step = builder.binary(Mul, &step, &builder.const_i64(scale));
                }
                (step, is_short)
            }
        };
        if !is_short && !is_fixed {
            overflows.push(builder.is_beyond(&offset, FAR));
        }
        offset = match offset.value {
            Value::Int(Int::Small(0)) => step,
            _ => builder.binary(Add, &offset, &step),
        };
    }

    // A guard that is sure to fail later fails here, which leaves the offset simple for LLVM.
    let classify = |user: &Instruction, index| match (user.opcode, accessed_operand(user)) {
        (_, Some((pointer, _))) if pointer == index => PoisonUse::Faults,
        (Opcode::GetElementPtr, _) => PoisonUse::Propagates,
        _ => PoisonUse::Discards,
    };
    let is_accessed =
        !overflows.is_empty() && is_sure_to_fault(program, pointers, position, &classify);
    for overflow in overflows {
        match is_accessed {
            true => builder.fault_if(overflow, OUT_OF_BOUNDS),
            false => offset = builder.select(overflow, builder.const_i64(NOWHERE), offset),
        }
    }
    offset
}

/// The width of an index before it was extended.
fn significant_bits(program: &Program, pointers: &PointerAnalysis, index: &Operand) -> u32 {
    let producer = index
        .local()
        .and_then(|local| pointers.body.producer(local));
    let narrow = producer.filter(|cast| matches!(cast.opcode, ZExt | SExt));
    let ty = narrow.map_or(index.ty, |cast| cast.operands[0].ty);
    program.type_info.bits(ty).unwrap_or(u32::MAX >> 1)
}
