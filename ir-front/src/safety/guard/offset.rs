//! The offset that a `getelementptr` gives a guarded pointer. It never wraps round into the object.

use ir_model::IntPredicate::Uge;
use ir_model::opcode::Opcode::{self, *};
use ir_model::{Instruction, Int, Operand, Value};

use super::builder::Builder;
use super::memory::OUT_OF_BOUNDS;
use crate::analysis::{
    Pointers, PoisonUse, Position, Program, Term, accessed_operand, is_sure_to_fault,
};

/// An offset that is outside every object, and stays so whatever is added.
pub(super) const NOWHERE: i64 = i64::MIN;
/// From an offset that is nearer to zero than this, a step that wraps ends much farther away.
const FAR: u64 = 1 << 61;
/// Steps up to this size are not tested, as it takes millions of them to wrap.
const SHORT_STEP: u128 = 1 << 40;

/// Adds the steps of the `getelementptr` at a position to `offset`, which counts `unit`s of bytes.
pub(super) fn advance(
    builder: &mut Builder,
    program: &Program,
    pointers: &Pointers,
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
                (
                    builder.int(builder.i64, units as i64),
                    units.unsigned_abs() <= SHORT_STEP,
                )
            }
            Term::Scaled(index, stride) => {
                let (bits, scale) = (program.measures.bits(index.ty).unwrap_or(0), stride / unit);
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
                let step = builder.cast(Trunc, &wide, builder.i64);
                match scale {
                    1 => (step, is_short),
                    _ => (
                        builder.binary(Mul, &step, &builder.int(builder.i64, scale)),
                        is_short,
                    ),
                }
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
        !overflows.is_empty() && is_sure_to_fault(program, pointers, position, classify);
    for overflow in overflows {
        match is_accessed {
            true => builder.fault_if(overflow, OUT_OF_BOUNDS),
            false => offset = builder.select(overflow, builder.int(builder.i64, NOWHERE), offset),
        }
    }
    offset
}

/// The width of an index before it was extended.
fn significant_bits(program: &Program, pointers: &Pointers, index: &Operand) -> u32 {
    let narrow = match index.value {
        Value::Local(local) => pointers
            .body
            .producer(local)
            .filter(|cast| matches!(cast.opcode, ZExt | SExt)),
        _ => None,
    };
    let ty = narrow.map_or(index.ty, |cast| cast.operands[0].ty);
    program.measures.bits(ty).unwrap_or(u32::MAX >> 1)
}

impl Builder<'_, '_> {
    /// Whether a signed value is outside `-limit..limit`.
    fn is_beyond(&mut self, value: &Operand, limit: u64) -> Operand {
        let shifted = self.binary(Add, value, &self.int(value.ty, limit));
        self.icmp(Uge, &shifted, &self.int(value.ty, 2 * i128::from(limit)))
    }
}
