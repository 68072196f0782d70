//! The guards of operations on numbers and vectors. Each test goes before its instruction.

use ir_model::IntPredicate::*;
use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode::{self, *};
use ir_model::*;

use super::builder::Builder;
use crate::analysis::TypeInfo;
use crate::safety::hazard::Hazard;

impl Builder<'_, '_> {
    pub fn guard_divisor(&mut self, divisor: &Operand) {
        let is_zero = self.icmp(Eq, divisor, &self.int(divisor.ty, 0));
        self.fault_if(is_zero, "division by zero");
    }

    pub fn guard_quotient(&mut self, dividend: &Operand, divisor: &Operand, bits: u32) {
        let (one, top) = (self.int(dividend.ty, 1), self.int(dividend.ty, bits - 1));
        let least = self.binary(Shl, &one, &top);
        let is_least = self.icmp(Eq, dividend, &least);
        let negates = self.icmp(Eq, divisor, &self.int(divisor.ty, -1));
        let overflows = self.binary(And, &is_least, &negates);
        self.fault_if(overflows, "signed overflow");
    }

    /// The condition under which a hazard makes an instruction's result poison, if there is one, and
    /// what to call that.
    pub fn poison_condition(
        &mut self,
        hazard: Hazard,
        instruction: &Instruction,
        type_info: &TypeInfo,
    ) -> Option<(Operand, &'static str)> {
        let operands = &instruction.operands;
        let bits = |ty| type_info.bits(ty).expect("the checker has seen an integer");
        let mut at_least = |value: &Operand, limit: u64| {
            let fits = bits(value.ty) >= u64::BITS || limit < 1 << bits(value.ty);
            fits.then(|| self.icmp(Uge, value, &self.int(value.ty, limit)))
        };
        Some(match hazard {
            Hazard::ShiftAmount => (
                at_least(&operands[1], bits(operands[1].ty).into())?,
                "shift by the width or more",
            ),
            Hazard::Lane => {
                let (vector, index) = (operands[0].ty, operands.last()?);
                let is_past = match type_info.is_spliced_vector(vector) {
                    true => self.is_past_lanes(index, bits(index.ty), vector),
                    false => at_least(index, type_info.lanes(vector))?,
                };
                (is_past, "vector index out of bounds")
            }
            Hazard::SignedWrap => (self.wraps(instruction, true), "signed overflow"),
            Hazard::UnsignedWrap => (self.wraps(instruction, false), "unsigned overflow"),
            Hazard::Inexact => (self.is_inexact(instruction), "inexact result"),
            Hazard::FloatRange => (
                self.is_out_of_range(instruction, bits(instruction.head.ty), type_info),
                "float out of range",
            ),
            _ => return None,
        })
    }

    fn wraps(&mut self, instruction: &Instruction, is_signed: bool) -> Operand {
        let operands = &instruction.operands;
        match instruction.opcode {
            Shl => self.loses_bits(operands, Shl, if is_signed { AShr } else { LShr }),
            Trunc => {
                let narrow = self.cast(Trunc, &operands[0], instruction.head.ty);
                let back = self.cast(if is_signed { SExt } else { ZExt }, &narrow, operands[0].ty);
                self.icmp(Ne, &back, &operands[0])
            }
            Sub if !is_signed => self.icmp(Ult, &operands[0], &operands[1]),
            opcode => self.overflows(opcode, is_signed, operands),
        }
    }

    fn overflows(&mut self, opcode: Opcode, is_signed: bool, operands: &[Operand]) -> Operand {
        let sign = if is_signed { 's' } else { 'u' };
        let name = format!("{sign}{}.with.overflow", opcode.keyword());
        let flag = self.globals.shaped_like(operands[0].ty, TypeId::I1);
        let pair = self.globals.tables.types.intern(Type::Struct(Fields {
            types: vec![operands[0].ty, flag],
            packed: false,
        }));
        let pair = self.intrinsic(&name, pair, operands.to_vec());
        self.compute(ExtractValue, flag, vec![pair, self.int(TypeId::I32, 1)])
    }

    fn is_inexact(&mut self, instruction: &Instruction) -> Operand {
        let operands = &instruction.operands;
        match instruction.opcode {
            shift @ (LShr | AShr) => self.loses_bits(operands, shift, Shl),
            division => {
                let remainder = if division == SDiv { SRem } else { URem };
                let rest = self.binary(remainder, &operands[0], &operands[1]);
                self.icmp(Ne, &rest, &self.int(rest.ty, 0))
            }
        }
    }

    fn loses_bits(&mut self, operands: &[Operand], there: Opcode, back: Opcode) -> Operand {
        let shifted = self.binary(there, &operands[0], &operands[1]);
        let restored = self.binary(back, &shifted, &operands[1]);
        self.icmp(Ne, &restored, &operands[0])
    }

    /// The conversion rounds towards zero, so it is defined strictly between `MIN - 1` and `MAX + 1`.
    fn is_out_of_range(&mut self, cast: &Instruction, bits: u32, type_info: &TypeInfo) -> Operand {
        let value = &cast.operands[0];
        let Type::Float(kind) = type_info.types[type_info.lane(value.ty)] else {
            unreachable!("the checker has seen a float")
        };
        let is_exact = |number: f64| Float::from(number).exactly(kind).is_some();
        let end = bits - u32::from(cast.opcode == FPToSI);
        let end = Some(2_f64.powi(end as i32))
            .filter(|&end| is_exact(end))
            .unwrap_or(f64::INFINITY);
        let (too_low, start) = match -end - 1.0 {
            _ if cast.opcode == FPToUI => (FloatPredicate::Ule, -1.0),
            below if end.is_infinite() || below != -end && is_exact(below) => {
                (FloatPredicate::Ule, below)
            }
            // No float lies between `MIN - 1` and `MIN`.
            _ => (FloatPredicate::Ult, -end),
        };
        let start = self.splat(value.ty, Value::Float(start.into()));
        let end = self.splat(value.ty, Value::Float(end.into()));
        let below = self.fcmp(too_low, value, &start);
        let above = self.fcmp(FloatPredicate::Uge, value, &end);
        self.binary(Or, &below, &above)
    }
}
