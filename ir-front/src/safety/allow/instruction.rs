//! The allowed types, constants and operations.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode::*;
use ir_model::{Flags, Instruction, Operand, TypeId, Value};

use super::AllowList;
use crate::analysis::{Provenance, Term, signed};
use crate::safety::hazard::Hazard;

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
        let unsupported =
            types.find(|&ty| ty != TypeId::LABEL && !self.program.measures.fits_a_value(ty));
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
        for (index, operand) in values.iter().enumerate() {
            let is_placeholder = matches!(
                (instruction.opcode, index),
                (InsertElement | InsertValue, 0) | (ShuffleVector | Phi, _)
            );
            self.value(operand, is_placeholder);
        }
    }

    fn value(&mut self, operand: &'a Operand, is_placeholder: bool) {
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
            Undef | Poison if is_placeholder => self.hazard(true, Hazard::Placeholder),
            Undef | Poison => self.refuse(Hazard::Placeholder.reason()),
            _ => self.refuse("the proof does not cover this kind of constant"),
        });
    }

    pub(super) fn operation(&mut self, instruction: &'a Instruction, copy: Option<usize>) {
        let (operands, flags) = (&instruction.operands[..], instruction.head.flags);
        match instruction.opcode {
            Ret | Br | Switch | Phi | Select | Freeze | Fence => {}
            Add | Sub | Mul | And | Or | Xor | ICmp => {}
            FNeg | FAdd | FSub | FMul | FDiv | FRem | FCmp => {}
            Trunc | ZExt | SExt | FPTrunc | FPExt | UIToFP | SIToFP | BitCast => {}
            PtrToInt | PtrToAddr | IntToPtr => {}
            ShuffleVector | ExtractValue | InsertValue => {}
            UDiv | URem | SDiv | SRem => {
                self.hazard(
                    !self.each_lane(&operands[1], |divisor| divisor != 0),
                    Hazard::DivisionByZero,
                );
                let is_signed = matches!(instruction.opcode, SDiv | SRem);
                self.hazard(
                    is_signed && !self.each_lane(&operands[1], |divisor| divisor != -1),
                    Hazard::DivisionOverflow,
                );
            }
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
            Load | Store | AtomicRmw | CmpXchg => self.access(instruction),
            Call => self.call(instruction, copy),
            other => self.refuse(format!("the proof does not cover `{}`", other.keyword())),
        }
        self.flags(flags);
    }

    fn flags(&mut self, flags: Flags) {
        // The other fast-math flags change how a result is rounded, and never make poison.
        let harmless = Flags::REASSOC | Flags::NSZ | Flags::ARCP | Flags::CONTRACT | Flags::AFN;
        // `tail` says that the callee is given no slot. A call that is given one is rewritten without it.
        let harmless = harmless | Flags::VOLATILE | Flags::WEAK | Flags::TAIL | Flags::NOTAIL;
        let guarded = Flags::NSW | Flags::NUW | Flags::EXACT;
        let dropped = Flags::NNAN | Flags::NINF | Flags::DISJOINT | Flags::NNEG | Flags::SAMESIGN;
        self.hazard(flags.contains(Flags::NSW), Hazard::SignedWrap);
        self.hazard(flags.contains(Flags::NUW), Hazard::UnsignedWrap);
        self.hazard(flags.contains(Flags::EXACT), Hazard::Inexact);
        self.hazard(flags.intersects(dropped), Hazard::Flags(flags & dropped));
        for flag in (flags - harmless - guarded - dropped).words() {
            self.refuse(format!("the proof does not cover `{flag}`"));
        }
    }

    /// Without flags, `getelementptr` is arithmetic that wraps.
    fn address(&mut self, instruction: &Instruction) {
        let Some(terms) = self.program.terms(instruction) else {
            let ty = self.program.tables.types.spell(instruction.head.ty);
            return self.refuse(format!("the proof does not cover addresses within `{ty}`"));
        };
        let is_zero = terms.iter().all(|term| matches!(term, Term::Constant(0)));
        let is_inside = matches!(self.pointers.of_result(instruction), Provenance::At(..));
        let flags = instruction.head.flags;
        self.hazard(
            !flags.is_empty() && !is_zero && !is_inside,
            Hazard::Flags(flags),
        );
    }

    /// Whether an operand is a literal, each of whose lanes passes the test when read as signed.
    pub(super) fn each_lane(&self, operand: &Operand, test: impl Fn(i128) -> bool) -> bool {
        let passes = |lane: &Operand| signed(&self.program.tables.types, lane).is_some_and(&test);
        match &operand.value {
            Value::Aggregate(..) | Value::Splat(_) => operand.value.parts().iter().all(passes),
            Value::Zero => test(0),
            _ => passes(operand),
        }
    }

    fn is_below(&self, operand: &Operand, limit: u64) -> bool {
        self.each_lane(operand, |value| (0..limit.into()).contains(&value))
    }
}
