//! The allowed types, constants and operations.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode::*;
use ir_model::{Instruction, Operand, TypeId, Value};

use super::AllowList;
use crate::analysis::{MaskedAccess, Provenance, Term, accessed_operand};
use crate::safety::hazard::Hazard;
use crate::safety::placeholders::rearranges;

impl<'a> AllowList<'a> {
    pub(super) fn has_supported_types(&mut self, instruction: &Instruction) -> bool {
        let result = instruction
            .head
            .result
            .map(|result| self.pointers.body.locals[result].ty);
        let mut types = instruction
            .operands
            .iter()
            .map(|operand| operand.ty)
            .chain(result);
        // A vector of addresses can go nowhere but to a gather or a scatter.
        let takes_addresses = || {
            instruction.opcode == GetElementPtr
                || MaskedAccess::of(self.program, instruction).is_some()
        };
        let is_supported = |ty| {
            self.program.is_value_type(ty)
                || self.program.measures.lane(ty) == TypeId::PTR && takes_addresses()
        };
        let unsupported = types.find(|&ty| ty != TypeId::LABEL && !is_supported(ty));
        if let Some(ty) = unsupported {
            // Plain copies have no limit, and an intrinsic's results count one by one.
            let is_limited = !matches!(instruction.opcode, Load | Store | ExtractValue | Call);
            self.refuse(match self.program.measures.check_width(ty) {
                Err(problem) if is_limited => problem,
                _ => format!(
                    "the proof does not cover values of type `{}`",
                    self.program.tables.types.spell(ty)
                ),
            });
        }
        unsupported.is_none()
    }

    pub(super) fn operands(&mut self, instruction: &'a Instruction) {
        let values = &instruction.operands[usize::from(instruction.opcode == Call)..];
        let calls_rust =
            (self.program.callee(instruction)).is_some_and(|id| self.program.hosts.contains(&id));
        for (index, operand) in values.iter().enumerate() {
            // Where compilers write `undef` or `poison` for a value or a lane that does not matter.
            let is_placeholder = match (instruction.opcode, index) {
                (InsertElement | InsertValue | Freeze, 0)
                | (ShuffleVector | Phi, _)
                | (Select, 1..) => true,
                (Call, _) => !calls_rust,
                _ => matches!(operand.value, Value::Aggregate(..)),
            };
            // `used_placeholders` follows these.
            let is_followed = !self.program.is_checked() && rearranges(self.program, instruction);
            self.value(operand, is_placeholder, is_followed);
        }
    }

    fn value(&mut self, operand: &'a Operand, is_placeholder: bool, is_followed: bool) {
        use Value::*;
        operand.walk(&mut |part| match &part.value {
            Local(_) | Int(_) | Bool(_) | Float(_) | Null | Zero | String(_) | Data { .. } => {}
            // A splice is a number or an array of them, and no rule assumes anything of its value.
            Aggregate(..) | Splat(_) | Splice(_) => {}
            Global(id) => {
                if let Some(problem) = self.global_problems[*id] {
                    self.refuse(format!(
                        "`@{}` {problem}",
                        self.program.tables.globals[*id].name
                    ));
                }
            }
            Expression(_) if matches!(self.pointers.of(part), Provenance::At(..)) => {}
            Expression(_) => self.refuse(
                "a constant expression may be poison unless it is an address inside a variable",
            ),
            Undef | Poison if is_placeholder => self.hazard(!is_followed, Hazard::Placeholder),
            Undef | Poison => self.refuse(Hazard::Placeholder.reason()),
            _ => self.refuse("the proof does not cover this kind of constant"),
        });
    }

    pub(super) fn operation(&mut self, instruction: &'a Instruction, copy: Option<usize>) {
        let operands = &instruction.operands[..];
        match instruction.opcode {
            Ret | Br | Switch | Phi | Select | Freeze | Fence => {}
            Add | Sub | Mul | And | Or | Xor | ICmp => {}
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp => {}
            Trunc | ZExt | SExt | FPTrunc | FPExt | UIToFP | SIToFP | BitCast => {}
            PtrToInt | PtrToAddr | IntToPtr => {}
            ShuffleVector | ExtractValue | InsertValue => {}
            UDiv | URem | SDiv | SRem => self.division(instruction),
            Shl | LShr | AShr => {
                let bits = self.program.measures.bits(operands[0].ty).unwrap_or(0);
                self.hazard(
                    !self.is_below(&operands[1], bits.into()),
                    Hazard::ShiftAmount,
                );
            }
            ExtractElement | InsertElement => {
                let len = self.program.measures.lanes(operands[0].ty);
                self.hazard(
                    !self.is_below(&operands[operands.len() - 1], len),
                    Hazard::Lane,
                );
            }
            FPToSI | FPToUI => self.hazard(true, Hazard::FloatRange),
            Unreachable => self.hazard(true, Hazard::Unreachable),
            GetElementPtr => return self.address(instruction),
            Alloca => self.slot(instruction),
            Load | Store
                if let Some((_, ty)) = accessed_operand(instruction)
                    && self.program.measures.is_spliced_vector(ty) =>
            {
                self.spliced_access(instruction, ty)
            }
            Load | Store | AtomicRmw | CmpXchg => self.access(instruction),
            Call => self.call(instruction, copy),
            other => self.refuse(format!("the proof does not cover `{}`", other.keyword())),
        }
        self.flags(instruction);
    }

    /// Without flags, `getelementptr` is arithmetic that wraps.
    fn address(&mut self, instruction: &Instruction) {
        let Some(terms) = self.program.terms(instruction) else {
            let ty = self.program.tables.types.spell(instruction.head.ty);
            return self.refuse(format!("the proof does not cover addresses within `{ty}`"));
        };
        let is_zero = terms.iter().all(|term| matches!(term, Term::Constant(0)));
        let is_inside = || match (
            self.pointers.of_result(instruction),
            instruction.head.result,
        ) {
            (Provenance::Within(_), Some(result)) => self
                .ranges()
                .result_offsets(result, self.position.0)
                .is_some(),
            (provenance, _) => matches!(provenance, Provenance::At(..)),
        };
        let flags = instruction.head.flags;
        self.hazard(
            !flags.is_empty() && !is_zero && !is_inside(),
            Hazard::Flags(flags),
        );
    }
}
