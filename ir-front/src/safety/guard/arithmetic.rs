//! The guards of operations on numbers and vectors. Each goes before its instruction.

use ir_model::IntPredicate::*;
use ir_model::opcode::Opcode::{self, *};
use ir_model::*;

use super::builder::Builder;
use crate::analysis::Measures;

impl Builder<'_, '_> {
    pub fn guard_divisor(&mut self, divisor: &Operand) {
        let is_zero = self.icmp(Eq, divisor, &self.int(divisor.ty, 0));
        self.fault_if(is_zero, "division by zero");
    }

    pub fn guard_quotient(&mut self, dividend: &Operand, divisor: &Operand, bits: u32) {
        let least = self.binary(
            Shl,
            &self.int(dividend.ty, 1),
            &self.int(dividend.ty, bits - 1),
        );
        let is_least = self.icmp(Eq, dividend, &least);
        let negates = self.icmp(Eq, divisor, &self.int(divisor.ty, -1));
        let overflows = self.binary(And, &is_least, &negates);
        self.fault_if(overflows, "signed overflow");
    }

    /// Faults unless `value`, of this width, is below `limit`.
    pub fn guard_below(&mut self, value: &Operand, bits: u32, limit: u64, problem: &str) {
        if bits >= u64::BITS || limit < 1 << bits {
            let exceeds = self.icmp(Uge, value, &self.int(value.ty, limit));
            self.fault_if(exceeds, problem);
        }
    }

    pub fn guard_wrap(&mut self, instruction: &Instruction, is_signed: bool) {
        let operands = &instruction.operands;
        let wraps = match instruction.opcode {
            Shl => self.loses_bits(operands, Shl, if is_signed { AShr } else { LShr }),
            Trunc => {
                let narrow = self.cast(Trunc, &operands[0], instruction.head.ty);
                let back = self.cast(if is_signed { SExt } else { ZExt }, &narrow, operands[0].ty);
                self.icmp(Ne, &back, &operands[0])
            }
            Sub if !is_signed => self.icmp(Ult, &operands[0], &operands[1]),
            opcode => self.overflows(opcode, is_signed, operands),
        };
        self.fault_if(
            wraps,
            if is_signed {
                "signed overflow"
            } else {
                "unsigned overflow"
            },
        );
    }

    fn overflows(&mut self, opcode: Opcode, is_signed: bool, operands: &[Operand]) -> Operand {
        use ir_model::keyword::Keyword;
        let name = format!(
            "{}{}.with.overflow",
            if is_signed { 's' } else { 'u' },
            opcode.keyword()
        );
        let flag = self.globals.shaped_like(operands[0].ty, TypeId::I1);
        let pair = self.globals.tables.types.intern(Type::Struct(Fields {
            types: vec![operands[0].ty, flag],
            packed: false,
        }));
        let pair = self.intrinsic(&name, pair, operands.to_vec());
        self.compute(
            ExtractValue,
            flag,
            vec![pair, self.int(TypeId::I32, 1)],
            |_| (),
        )
    }

    pub fn guard_exact(&mut self, instruction: &Instruction) {
        let operands = &instruction.operands;
        let is_inexact = match instruction.opcode {
            shift @ (LShr | AShr) => self.loses_bits(operands, shift, Shl),
            division => {
                let rest = self.binary(
                    if division == SDiv { SRem } else { URem },
                    &operands[0],
                    &operands[1],
                );
                self.icmp(Ne, &rest, &self.int(rest.ty, 0))
            }
        };
        self.fault_if(is_inexact, "inexact result");
    }

    fn loses_bits(&mut self, operands: &[Operand], there: Opcode, back: Opcode) -> Operand {
        let shifted = self.binary(there, &operands[0], &operands[1]);
        let restored = self.binary(back, &shifted, &operands[1]);
        self.icmp(Ne, &restored, &operands[0])
    }

    /// The conversion rounds towards zero, so it is defined strictly between `MIN - 1` and `MAX + 1`.
    pub fn guard_float_range(&mut self, cast: &Instruction, bits: u32, measures: &Measures) {
        let value = &cast.operands[0];
        let Type::Float(kind) = measures.types[measures.lane(value.ty)] else {
            unreachable!("the checker has seen a float")
        };
        let holds = |number: f64| Float::from(number).exactly(kind).is_some();
        let end = if cast.opcode == FPToSI {
            bits - 1
        } else {
            bits
        };
        let end = Some(2_f64.powi(end as i32))
            .filter(|&end| holds(end))
            .unwrap_or(f64::INFINITY);
        let (too_low, start) = match -end - 1.0 {
            _ if cast.opcode == FPToUI => (FloatPredicate::Ule, -1.0),
            below if end.is_infinite() || below != -end && holds(below) => {
                (FloatPredicate::Ule, below)
            }
            // No float lies between `MIN - 1` and `MIN`.
            _ => (FloatPredicate::Ult, -end),
        };
        let below = self.fcmp(
            too_low,
            value,
            &self.splat(value.ty, Value::Float(start.into())),
        );
        let above = self.fcmp(
            FloatPredicate::Uge,
            value,
            &self.splat(value.ty, Value::Float(end.into())),
        );
        let is_outside = self.binary(Or, &below, &above);
        self.fault_if(is_outside, "float out of range");
    }
}
