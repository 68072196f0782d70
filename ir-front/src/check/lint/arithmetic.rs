//! Shifts that are too long, and divisions by zero.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::typing::Constness;
use ir_model::{Instruction, Operand, Type, Value};

use super::Linter;
use crate::analysis::signed;
use crate::check::operand::constness;
use crate::types::parts;

impl Linter<'_> {
    pub(super) fn arithmetic(&mut self, instruction: &Instruction) {
        use Opcode::*;
        let (Shl | LShr | AShr | UDiv | SDiv | URem | SRem, [_, right]) =
            (instruction.opcode, instruction.operands.as_slice())
        else {
            return;
        };
        let name = instruction.opcode.keyword();
        let lane = parts(self.types, right.ty).first().unwrap_or(&right.ty);
        let message = if matches!(instruction.opcode, Shl | LShr | AShr) {
            // One long lane spoils only itself, so a vector must be too long in all.
            let (&Type::Int(bits), Constness::Int(amount)) =
                (&self.types[*lane], constness(self.types, right))
            else {
                return;
            };
            if amount < bits.into() {
                return;
            }
            let amount = signed(self.types, right)
                .filter(|_| bits > 1)
                .unwrap_or(amount.into());
            format!(
                "`{name}` of an `i{bits}` by {amount} gives poison; \
                 the amount must be from 0 to {}",
                bits - 1
            )
        } else {
            let is_zero = |divisor: &Operand| constness(self.types, divisor) == Constness::Int(0);
            let by_lane =
                matches!(&right.value, Value::Aggregate(_, lanes) if lanes.iter().any(is_zero));
            if matches!(self.types[*lane], Type::Float(_) | Type::Pointer(_))
                || !(is_zero(right) || by_lane)
            {
                return;
            }
            format!("`{name}` by zero is undefined behaviour")
        };
        self.report(right.span, message);
    }
}
