//! Terminators, phis and calls.

use super::rule::{Outcome, Rule, counted};
use super::{Constness, Mismatch, Part, Shape, TypeSystem};
use crate::hash::Set;
use crate::{Detail, Flags};

const FIRST: Part = Part::Operand(0);

/// Up to this many operands, comparing all pairs of cases beats hashing them.
const FEW_CASES: usize = 32;

impl<S: TypeSystem> Rule<'_, S> {
    pub(super) fn ret(&self) -> Outcome {
        let returns = self.operation.returns;
        let expected = || self.types.spell(returns);
        match self.operation.operands {
            [] if matches!(self.types.shape(returns), Shape::Void | Shape::Unknown) => Ok(()),
            [] => Mismatch::at(
                Part::Opcode,
                format!(
                    "the function returns `{}`, but this `ret` has no value",
                    expected()
                ),
            ),
            [value, ..]
                if self.types.shape(returns) == Shape::Void
                    || !self.types.same(value.ty, returns) =>
            {
                Mismatch::at(
                    FIRST,
                    format!(
                        "the function returns `{}`, but this is `{}`",
                        expected(),
                        self.spell(FIRST)
                    ),
                )
            }
            _ => self.value(FIRST).map(drop),
        }
    }

    pub(super) fn branch(&self) -> Outcome {
        if self.operation.operands.len() == 1 {
            return self.label(0);
        }
        match self.shape(FIRST) {
            Shape::Int(1) | Shape::Unknown => self.label(1).and_then(|()| self.label(2)),
            Shape::Float(_) => {
                self.refuse(FIRST, "needs an `i1` condition", "make one with `fcmp`")
            }
            Shape::Int(_) | Shape::Pointer(_) => {
                self.refuse(FIRST, "needs an `i1` condition", "make one with `icmp ne`")
            }
            _ => self.refuse(FIRST, "needs an `i1` condition", ""),
        }
    }

    pub(super) fn switch(&self) -> Outcome {
        self.require(self.shape(FIRST).may_be_int(), FIRST, "needs an integer")?;
        self.label(1)?;
        let operands = self.operation.operands;
        // Constants wider than 64 bits saturate, and so may only seem equal.
        let exact = matches!(self.shape(FIRST), Shape::Int(..=64));
        let mut seen = Set::default();
        for position in (2..operands.len()).step_by(2) {
            self.agree(position, self.ty(FIRST), "the value")?;
            self.label(position + 1)?;
            let (part, case) = (Part::Operand(position), operands[position].constant);
            let repeated = match case {
                Constness::Int(u64::MAX) if !exact => false,
                Constness::Int(value) if operands.len() > FEW_CASES => !seen.insert(value),
                Constness::Int(_) => operands[2..position]
                    .iter()
                    .any(|earlier| earlier.constant == case),
                Constness::Unknown => false,
                _ => {
                    return Mismatch::at(
                        part,
                        "a case must be an integer constant; compare other values with `icmp`"
                            .into(),
                    );
                }
            };
            if repeated {
                return Mismatch::at(
                    part,
                    "this `switch` already has a case for this value".into(),
                );
            }
        }
        Ok(())
    }

    pub(super) fn indirect_branch(&self) -> Outcome {
        self.pointer(0)?;
        (1..self.operation.operands.len()).try_for_each(|position| self.label(position))
    }

    pub(super) fn phi(&self) -> Outcome<S::Type> {
        let mut ty = self.value(Part::Type)?;
        self.require(
            self.shape(Part::Type) != Shape::Token,
            Part::Type,
            "cannot merge tokens",
        )?;
        for position in (0..self.operation.operands.len()).step_by(2) {
            self.agree(position, ty, "the result")?;
            self.label(position + 1)?;
            ty = self.better_known(ty, self.value(Part::Operand(position))?);
        }
        Ok(ty)
    }

    pub(super) fn landing_pad(&self) -> Outcome<S::Type> {
        let clauses = self.operation.operands;
        if clauses.is_empty() && !self.operation.flags.contains(Flags::CLEANUP) {
            return Mismatch::at(
                Part::Opcode,
                "a `landingpad` needs `cleanup`, a `catch` or a `filter`".into(),
            );
        }
        for (position, clause) in clauses.iter().enumerate() {
            let part = Part::Operand(position);
            let fits = matches!(
                self.shape(part),
                Shape::Pointer(_) | Shape::Array { .. } | Shape::Unknown
            );
            self.require(fits, part, "catches a pointer or filters by an array")?;
            if clause.constant == Constness::Variable {
                return Mismatch::at(part, "a clause of a `landingpad` must be a constant".into());
            }
        }
        self.value(Part::Type)
    }

    pub(super) fn call(&mut self) -> Outcome<S::Type> {
        let operands = self.operation.operands;
        let (arguments, labels) = match self.operation.detail {
            Detail::Call(call) => {
                let parts = call.split(operands);
                (parts.arguments.len(), parts.labels.len())
            }
            _ => (operands.len() - 1, 0),
        };
        self.pointer(0)?;
        (operands.len() - labels..operands.len()).try_for_each(|position| self.label(position))?;
        for part in (1 + arguments..operands.len() - labels).map(Part::Operand) {
            let is_void = self.shape(part) == Shape::Void;
            self.require(!is_void, part, "needs values in its operand bundles")?;
        }
        match self.shape(Part::Type) {
            Shape::Function { result, .. }
                if matches!(self.types.shape(result), Shape::Label | Shape::Metadata) =>
            {
                self.refuse(
                    Part::Type,
                    "needs a function that returns a value or `void`",
                    "",
                )
            }
            Shape::Function {
                result,
                params,
                variadic,
            } => self.arguments(arguments, params, variadic).map(|()| result),
            Shape::Unknown => Ok(self.types.unknown()),
            _ => self.refuse(Part::Type, "needs a function type", ""),
        }
    }

    fn arguments(&self, count: usize, params: usize, variadic: bool) -> Outcome {
        let function = self.operation.ty;
        if count < params || (count > params && !variadic) {
            let part = if count > params {
                Part::Operand(params + 1)
            } else {
                FIRST
            };
            let least = if variadic { "at least " } else { "" };
            let (ty, expected) = (self.spell(Part::Type), counted(params, "argument"));
            return Mismatch::at(
                part,
                format!(
                    "a function of type `{ty}` takes {least}{expected}, but this call has {count}"
                ),
            );
        }
        for position in 1..=count {
            let part = Part::Operand(position);
            if position > params {
                let shape = self.shape(part);
                self.require(
                    shape.is_value() || shape == Shape::Metadata,
                    part,
                    "needs a value as its argument",
                )?;
            } else if !self
                .types
                .same(self.ty(part), self.types.member(function, position - 1))
            {
                let expected = self.types.spell(self.types.member(function, position - 1));
                let (found, ty) = (self.spell(part), self.spell(Part::Type));
                return Mismatch::at(
                    part,
                    format!(
                        "argument {position} is `{found}`, but a function of type `{ty}` \
                         takes `{expected}` there"
                    ),
                );
            }
        }
        Ok(())
    }
}
