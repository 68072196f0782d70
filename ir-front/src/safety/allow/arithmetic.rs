//! The operations on numbers that are undefined, or give poison, for some operands.

use ir_model::opcode::Opcode::*;
use ir_model::{Flags, Instruction, IntPredicate, Operand, Value};

use super::AllowList;
use crate::analysis::{Range, ValueRef, signed};
use crate::safety::hazard::Hazard;

impl<'a> AllowList<'a> {
    /// The values that an operand may have at this instruction.
    pub(super) fn range(&self, operand: &'a Operand) -> Option<Range> {
        self.ranges().of(operand, self.position.0)
    }

    /// Whether an operand is a literal, each of whose lanes passes the test when read as signed.
    pub(super) fn each_lane(&self, operand: &Operand, test: &dyn Fn(i128) -> bool) -> bool {
        let passes = |lane: &Operand| signed(&self.program.tables.types, lane).is_some_and(test);
        match &operand.value {
            Value::Aggregate(..) | Value::Splat(_) => operand.value.parts().iter().all(passes),
            Value::Zero => test(0),
            _ => passes(operand),
        }
    }

    /// Whether no lane of an operand is `value`.
    fn is_never(&self, operand: &'a Operand, value: i128) -> bool {
        self.each_lane(operand, &|lane| lane != value)
            || (self.range(operand)).is_some_and(|range| !range.contains(value))
    }

    /// Whether no lane of an operand is the least signed integer.
    fn is_never_least(&self, operand: &'a Operand) -> bool {
        self.range(operand)
            .is_some_and(|range| !range.contains(Range::full(range.bits).signed.0))
    }

    pub(super) fn is_below(&self, operand: &'a Operand, limit: u64) -> bool {
        self.each_lane(operand, &|value| (0..limit.into()).contains(&value))
            || (self.range(operand)).is_some_and(|range| range.unsigned.1 < limit.into())
    }

    pub(super) fn division(&mut self, instruction: &'a Instruction) {
        let (dividend, divisor) = (&instruction.operands[0], &instruction.operands[1]);
        self.hazard(!self.is_never(divisor, 0), Hazard::DivisionByZero);
        let is_signed = matches!(instruction.opcode, SDiv | SRem);
        let overflows = is_signed && !self.is_never(divisor, -1) && !self.is_never_least(dividend);
        self.hazard(overflows, Hazard::DivisionOverflow);
    }

    /// `abs`, `ctlz` and `cttz`, whose flag makes the result poison for one input.
    pub(super) fn poison_flag(&mut self, name: &str, value: &'a Operand, flag: &Operand) {
        let is_defined = self.each_lane(flag, &|flag| flag == 0)
            || match name {
                "abs" => self.is_never_least(value),
                _ => self.is_never(value, 0),
            };
        self.hazard(!is_defined, Hazard::PoisonArgument);
    }

    pub(super) fn flags(&mut self, instruction: &'a Instruction) {
        // The other fast-math flags change how a result is rounded, and never make poison.
        let harmless = Flags::REASSOC | Flags::NSZ | Flags::ARCP | Flags::CONTRACT | Flags::AFN;
        // `tail` says that the callee is given no slot. A call that is given one is rewritten without it.
        let harmless = harmless | Flags::VOLATILE | Flags::WEAK | Flags::TAIL | Flags::NOTAIL;
        let guarded = Flags::NSW | Flags::NUW | Flags::EXACT;
        let dropped = Flags::NNAN | Flags::NINF | Flags::DISJOINT | Flags::NNEG | Flags::SAMESIGN;
        let mut flags = instruction.head.flags - harmless;
        if flags.is_empty() {
            return;
        }
        for flag in flags & (guarded | dropped) {
            if self.keeps(instruction, flag) == Some(true) {
                flags -= flag;
            }
        }
        self.hazard(flags.contains(Flags::NSW), Hazard::SignedWrap);
        self.hazard(flags.contains(Flags::NUW), Hazard::UnsignedWrap);
        self.hazard(flags.contains(Flags::EXACT), Hazard::Inexact);
        self.hazard(flags.intersects(dropped), Hazard::Flags(flags & dropped));
        for flag in (flags - guarded - dropped).words() {
            self.refuse(format!("the proof does not cover `{flag}`"));
        }
    }

    /// Whether the operands' ranges show that an instruction keeps the promise of a flag.
    fn keeps(&self, instruction: &'a Instruction, flag: Flags) -> Option<bool> {
        let (opcode, operands) = (instruction.opcode, &instruction.operands);
        let (left, right) = (self.range(operands.first()?)?, || {
            self.range(operands.get(1)?)
        });
        let is_below = |a: Range, b: Range| a.unsigned.1 >> b.zeros == 0;
        Some(match (flag, opcode) {
            (Flags::NUW | Flags::NSW, Trunc) => {
                let full = Range::full(self.program.type_info.bits(instruction.head.ty)?);
                match flag {
                    Flags::NUW => left.unsigned.1 <= full.unsigned.1,
                    _ => full.signed.0 <= left.signed.0 && left.signed.1 <= full.signed.1,
                }
            }
            (Flags::NUW, Sub) => self.ranges().proves(
                ValueRef::of(&operands[1]),
                IntPredicate::Ule,
                ValueRef::of(&operands[0]),
                self.position.0,
            ),
            (Flags::NUW, _) => left.without_unsigned_wrap(opcode, right()?).is_some(),
            (Flags::NSW, _) => left.without_signed_wrap(opcode, right()?).is_some(),
            (Flags::EXACT, LShr | AShr) => right()?.shift_amounts()?.1 <= left.zeros,
            (Flags::DISJOINT, _) => is_below(left, right()?) || is_below(right()?, left),
            (Flags::NNEG, _) => left.signed.0 >= 0,
            (Flags::SAMESIGN, _) => {
                left.join(right()?).signed.0 >= 0 || left.join(right()?).signed.1 < 0
            }
            _ => false,
        })
    }
}
