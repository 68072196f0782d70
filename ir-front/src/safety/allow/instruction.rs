//! The allowed types, constants and operations.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode::*;
use ir_model::{Instruction, Operand, TypeId, Value};

use super::AllowList;
use crate::analysis::{MaskedAccess, Provenance, Term, accessed_operand};
use crate::safety::hazard::Hazard;
use crate::safety::undef::rearranges;

impl<'a> AllowList<'a> {
    pub(super) fn has_supported_types(&mut self, instruction: &Instruction) -> bool {
        let result = self.pointers.body.result_type(instruction);
        let mut types = instruction.operands.iter().map(|it| it.ty).chain(result);
        // A vector of addresses can go nowhere but to a gather or a scatter.
        let takes_addresses = || {
            instruction.opcode == GetElementPtr
                || MaskedAccess::of(self.program, instruction).is_some()
        };
        let is_supported = |ty| {
            self.program.is_value_type(ty)
                || self.program.type_info.is_pointer_vector(ty) && takes_addresses()
        };
        let unsupported = types.find(|&ty| ty != TypeId::LABEL && !is_supported(ty));
        if let Some(ty) = unsupported {
            // Plain copies have no limit, and an intrinsic's results count one by one.
            let is_limited = !matches!(instruction.opcode, Load | Store | ExtractValue | Call);
            self.refuse(match self.program.type_info.check_width(ty) {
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
            let may_be_undef = match (instruction.opcode, index) {
                (InsertElement | InsertValue | Freeze, 0)
                | (ShuffleVector | Phi, _)
                | (Select, 1..) => true,
                (Call, _) => !calls_rust,
                _ => matches!(operand.value, Value::Aggregate(..)),
            };
            // Without guards, `used_undef` finds out whether these reach a real use.
            let is_followed = !self.program.is_checked() && rearranges(self.program, instruction);
            self.value(operand, may_be_undef, is_followed);
        }
    }

    fn value(&mut self, operand: &'a Operand, may_be_undef: bool, is_followed: bool) {
        use Value::*;
        operand.walk(&mut |part| match &part.value {
            Local(_) | Int(_) | Bool(_) | Float(_) | Null | Zero | String(_) | Data { .. } => {}
            // A splice is a number or an array of them, and no rule assumes anything of its value.
            Aggregate(..) | Splat(_) | Splice(_) => {}
            Global(id) => {
                if let Some(problem) = self.global_problems[*id] {
                    let name = &self.program.tables.globals[*id].name;
                    self.refuse(format!("`@{name}` {problem}"));
                }
            }
            Expression(_) if matches!(self.pointers.of(part), Provenance::At(..)) => {}
            Expression(_) => self.refuse(
                "a constant expression may be poison unless it is an address inside a variable",
            ),
            Undef | Poison if may_be_undef => self.hazard(!is_followed, Hazard::Undef),
            Undef | Poison => self.refuse(Hazard::Undef.reason()),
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
                let bits = self.program.type_info.bits(operands[0].ty).unwrap_or(0);
                let is_valid = self.is_below(&operands[1], bits.into());
                self.hazard(!is_valid, Hazard::ShiftAmount);
            }
            ExtractElement | InsertElement => {
                let len = self.program.type_info.lanes(operands[0].ty);
                let index = &operands[operands.len() - 1];
                self.hazard(!self.is_below(index, len), Hazard::Lane);
            }
            FPToSI | FPToUI => self.hazard(true, Hazard::FloatRange),
            Unreachable => self.hazard(true, Hazard::Unreachable),
            GetElementPtr => return self.address(instruction),
            Alloca => self.slot(instruction),
            Load | Store
                if let Some((_, ty)) = accessed_operand(instruction)
                    && self.program.type_info.is_spliced_vector(ty) =>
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
        let is_inside = |result| match self.pointers.of_result(instruction) {
            Provenance::Within(_) => self
                .ranges()
                .result_offsets(result, self.position.0)
                .is_some(),
            provenance => matches!(provenance, Provenance::At(..)),
        };
        let (flags, result) = (instruction.head.flags, instruction.head.result);
        let is_defined = flags.is_empty() || is_zero || result.is_some_and(is_inside);
        self.hazard(!is_defined, Hazard::Flags(flags));
    }
}
