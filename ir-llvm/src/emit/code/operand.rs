//! From the expansion's operand indices to values.

use ir_model::opcode::{Form, Opcode};
use ir_model::plan::{Plan, is_plain};
use ir_model::{Id, LocalId, Metadata, Operand, TypeId, Value};
use smallvec::SmallVec;

use super::{Binding, BodyWriter};
use crate::emit::failure::{Failure, Result, bail};
use crate::llvm::ir::{Ty, Val};

pub(crate) type Values<'ctx> = SmallVec<[Val<'ctx>; 8]>;

/// One operand, with repetitions expanded.
#[derive(Clone, Copy)]
pub(super) struct Use {
    kind: UseKind,
    iteration: Option<usize>,
    /// Its position in the text.
    pub(super) position: usize,
}

#[derive(Clone, Copy)]
enum UseKind {
    /// A local that the checker has seen to have the written type.
    Local(LocalId),
    Written(&'static Operand),
}

impl Use {
    /// The operand with this index, which is no repetition.
    #[inline]
    pub(super) fn single(plan: &'static Plan, index: i32, position: usize) -> Self {
        let kind = match index {
            0.. => UseKind::Local(LocalId(index as u32)),
            _ => UseKind::Written(&plan.operands[!index as usize]),
        };
        Self {
            kind,
            iteration: None,
            position,
        }
    }

    #[inline]
    pub(super) fn value(self) -> Option<&'static Value> {
        match self.kind {
            UseKind::Local(_) => None,
            UseKind::Written(operand) => Some(&operand.value),
        }
    }

    #[inline]
    pub(super) fn ty(self) -> Option<TypeId> {
        match self.kind {
            UseKind::Local(_) => None,
            UseKind::Written(operand) => Some(operand.ty),
        }
    }

    pub(super) fn local(self) -> Option<LocalId> {
        match self.kind {
            UseKind::Local(local)
            | UseKind::Written(&Operand {
                value: Value::Local(local),
                ..
            }) => Some(local),
            UseKind::Written(_) => None,
        }
    }
}

impl<'ctx> BodyWriter<'_, 'ctx> {
    /// Reads indices as [`Step::Instruction`](ir_model::plan::Step) defines them.
    pub(super) fn uses(&mut self, indices: &[i32]) -> Result<SmallVec<[Use; 4]>> {
        let (mut uses, mut position) = (SmallVec::new(), 0);
        for &index in indices {
            let single = Use::single(self.items.plan, index, position);
            let UseKind::Written(operand) = single.kind else {
                uses.push(single);
                position += 1;
                continue;
            };
            self.items.expand(operand, |items, member, offset| {
                uses.push(Use {
                    kind: UseKind::Written(member),
                    iteration: items.iteration,
                    position: position + offset,
                });
                Ok(())
            })?;
            position += if let Value::Repeat(members) = &operand.value {
                members.len()
            } else {
                1
            };
        }
        Ok(uses)
    }

    /// Operands that have nothing to take a type from.
    pub(crate) fn plain_operands(&mut self, indices: &[i32]) -> Result<Values<'ctx>> {
        let mut values = Values::new();
        self.operands(Opcode::Yield, &[], indices, &mut values)?;
        Ok(values)
    }

    /// Appends the values of operands. For a call, `params` are those of its type, if that is known.
    #[inline(always)]
    pub(super) fn operands(
        &mut self,
        opcode: Opcode,
        params: &[Ty<'ctx>],
        indices: &[i32],
        values: &mut Values<'ctx>,
    ) -> Result<()> {
        let mut rest = indices;
        while let [index, others @ ..] = rest {
            let value = match Use::single(self.items.plan, *index, 0).kind {
                UseKind::Local(local) => self.local(local, None, None)?,
                UseKind::Written(written) => self.written(written, None)?,
            };
            match value {
                Some(value) => values.push(value),
                None => return self.inferred_operands(opcode, params, rest, values),
            }
            rest = others;
        }
        Ok(())
    }

    /// The same, from the first operand that repeats or that takes its type from another.
    #[inline(never)]
    fn inferred_operands(
        &mut self,
        opcode: Opcode,
        params: &[Ty<'ctx>],
        indices: &[i32],
        values: &mut Values<'ctx>,
    ) -> Result<()> {
        let uses = self.uses(indices)?;
        let mut known: SmallVec<[_; 8]> = values.iter().copied().map(Some).collect();
        for &operand in &uses {
            known.push(self.evaluate(operand, None)?);
        }
        for &operand in &uses {
            let index = values.len();
            values.push(match known[index] {
                Some(value) => value,
                None => {
                    self.evaluate_as(operand, self.implied_type(opcode, params, index, &known))?
                }
            });
        }
        Ok(())
    }

    /// The type for an operand of type `_` that has none of its own: that of what it must agree with.
    fn implied_type(
        &self,
        opcode: Opcode,
        params: &[Ty<'ctx>],
        index: usize,
        others: &[Option<Val<'ctx>>],
    ) -> Option<Ty<'ctx>> {
        let partner = match (opcode.form(), opcode, index) {
            (Form::Call, ..) => return params.get(index - 1).copied(),
            (_, Opcode::Ret, _) => return Some(self.body.function.value_type().result()),
            (Form::Binary | Form::Compare, ..) | (_, Opcode::ShuffleVector, 0 | 1) => 1 - index,
            (_, Opcode::Select | Opcode::CmpXchg, 1 | 2) => 3 - index,
            (_, Opcode::Switch | Opcode::InsertElement, 1..) => 0,
            _ => return None,
        };
        let ty = others[partner]?.ty();
        match ty.lane() {
            Some(lane) if opcode == Opcode::InsertElement => (index == 1).then_some(lane),
            _ => Some(ty),
        }
    }

    /// Evaluates an operand, which takes the type `hint` if it has none.
    pub(super) fn evaluate_as(
        &mut self,
        operand: Use,
        hint: Option<Ty<'ctx>>,
    ) -> Result<Val<'ctx>> {
        if let Some(value) = self.evaluate(operand, hint)? {
            return Ok(value);
        }
        match (operand.local(), operand.kind) {
            (Some(local), _) if matches!(self.body.binding(local), Some(Binding::Dead)) => {
                Err(Failure::Unreachable)
            }
            (Some(local), _) => bail!(
                "`%{}` is defined further down, so `_` cannot stand for its type; write it out",
                self.body.scope.locals[local].name
            ),
            (None, UseKind::Written(written)) => {
                self.items.iteration = operand.iteration;
                let ty = self.items.default_type(written)?;
                self.evaluate(operand, Some(ty))?
                    .ok_or(Failure::Unreachable)
            }
            (None, UseKind::Local(_)) => Err(Failure::Unreachable),
        }
    }

    /// None if the operand needs a type and there is no `hint`, or if it is a whole repetition.
    #[inline(never)]
    pub(super) fn evaluate(
        &mut self,
        operand: Use,
        hint: Option<Ty<'ctx>>,
    ) -> Result<Option<Val<'ctx>>> {
        match operand.kind {
            UseKind::Local(local) => self.local(local, None, hint),
            UseKind::Written(written) => {
                self.items.iteration = operand.iteration;
                let value = self.written(written, hint);
                self.items.iteration = None;
                value
            }
        }
    }

    #[inline(always)]
    fn written(
        &mut self,
        operand: &'static Operand,
        hint: Option<Ty<'ctx>>,
    ) -> Result<Option<Val<'ctx>>> {
        if let Value::Repeat(_) = operand.value {
            return Ok(None);
        }
        let ty = self.items.written_type(operand.ty)?;
        match &operand.value {
            &Value::Local(local) => self.local(local, ty, hint),
            Value::Metadata(metadata) if let Metadata::Value(wrapped) = &**metadata => {
                self.as_metadata(wrapped)
            }
            _ => self.items.value(operand, ty.or(hint)),
        }
    }

    /// `metadata i32 %x`
    #[cold]
    fn as_metadata(&mut self, wrapped: &'static Operand) -> Result<Option<Val<'ctx>>> {
        let value = self.written(wrapped, None)?;
        Ok(value.map(|value| self.items.context.metadata_value(value.as_metadata())))
    }

    #[inline]
    fn local(
        &mut self,
        local: LocalId,
        written: Option<Ty<'ctx>>,
        hint: Option<Ty<'ctx>>,
    ) -> Result<Option<Val<'ctx>>> {
        match self.body.binding(local) {
            Some(Binding::Value(value) | Binding::Placeholder(value)) => match written {
                Some(expected) if expected != value.ty() => {
                    Err(self.mistyped(local, expected, value.ty()))
                }
                _ => Ok(Some(value)),
            },
            _ => Ok(self.placeholder(local, written, hint)),
        }
    }

    /// Poison for a local that was dropped, and a placeholder for one that is yet to come.
    #[inline(never)]
    fn placeholder(
        &mut self,
        local: LocalId,
        written: Option<Ty<'ctx>>,
        hint: Option<Ty<'ctx>>,
    ) -> Option<Val<'ctx>> {
        let declared = self.body.scope.locals[local].ty;
        let ty = written
            .or_else(|| self.items.written_type(declared).ok()?)
            .or(hint)?;
        if let Some(Binding::Dead) = self.body.binding(local) {
            return Some(ty.poison());
        }
        let placeholder = self.build().placeholder(ty);
        *self.body.locals.entry(local.index()) = Some(Binding::Placeholder(placeholder));
        Some(placeholder)
    }

    /// Checks that a local's value has the type that its uses rely on.
    #[inline]
    pub(super) fn check_uses(&mut self, local: LocalId, value: Val<'ctx>) -> Result<()> {
        let declared = self.body.scope.locals[local].ty;
        let expected = match self.body.binding(local) {
            Some(Binding::Placeholder(used)) => used.ty(),
            _ if is_plain(&self.items.plan.tables.types, declared) => self.items.ty(declared)?,
            _ => return Ok(()),
        };
        if expected == value.ty() {
            Ok(())
        } else {
            Err(self.mistyped(local, expected, value.ty()))
        }
    }

    #[cold]
    pub(super) fn mistyped(&self, local: LocalId, expected: Ty<'ctx>, found: Ty<'ctx>) -> Failure {
        Failure::wrong_type(
            format_args!("`%{}`", self.body.scope.locals[local].name),
            expected,
            found,
        )
    }
}
