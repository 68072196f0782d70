//! From the expansion's operand indices to values.

use ir_model::plan::is_plain;
use ir_model::{Id, LocalId, Metadata, Operand, Value};
use smallvec::SmallVec;

use super::{Binding, BodyWriter};
use crate::emit::failure::{Failure, Result, bail};
use crate::llvm::ir::{Ty, Val};

pub(crate) type Values<'ctx> = SmallVec<[Val<'ctx>; 4]>;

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

    pub(super) fn value(self) -> Option<&'static Value> {
        match self.kind {
            UseKind::Local(_) => None,
            UseKind::Written(operand) => Some(&operand.value),
        }
    }
}

impl<'ctx> BodyWriter<'_, 'ctx> {
    /// Reads indices as [`Step::Instruction`](ir_model::plan::Step) defines them.
    #[inline]
    pub(super) fn uses(&mut self, indices: &[i32]) -> Result<SmallVec<[Use; 4]>> {
        let (mut uses, mut position) = (SmallVec::new(), 0);
        for &index in indices {
            if let Ok(local) = u32::try_from(index) {
                uses.push(Use {
                    kind: UseKind::Local(LocalId(local)),
                    iteration: None,
                    position,
                });
                position += 1;
                continue;
            }
            let operand = &self.items.plan.operands[!index as usize];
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

    /// The operands of an instruction that was fully checked at compile time. None of them repeats.
    #[inline]
    pub(super) fn checked_operands(
        &mut self,
        indices: &[i32],
        values: &mut Values<'ctx>,
    ) -> Result<()> {
        for &index in indices {
            let value = match u32::try_from(index) {
                Ok(local) => self.local(LocalId(local), None, None)?,
                Err(_) => self.written(&self.items.plan.operands[!index as usize], None)?,
            };
            values.push(value.ok_or(Failure::Unreachable)?);
        }
        Ok(())
    }

    /// Operands that have nothing to take a type from.
    pub(crate) fn plain_operands(&mut self, indices: &[i32]) -> Result<Values<'ctx>> {
        let uses = self.uses(indices)?;
        self.operands(&uses, |_, _| None)
    }

    /// Evaluates operands. For one of type `_` that has no type of its own, `hint` gets its index
    /// and the others' values, and says what type it must have.
    #[inline]
    pub(super) fn operands(
        &mut self,
        uses: &[Use],
        hint: impl Fn(usize, &[Option<Val<'ctx>>]) -> Option<Ty<'ctx>>,
    ) -> Result<Values<'ctx>> {
        let mut known = SmallVec::<[_; 4]>::new();
        for &operand in uses {
            known.push(self.evaluate(operand, None)?);
        }
        let mut values = Values::new();
        for (index, &operand) in uses.iter().enumerate() {
            values.push(match known[index] {
                Some(value) => value,
                None => self.evaluate_as(operand, hint(index, &known))?,
            });
        }
        Ok(values)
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
            (Some(local), _) if matches!(self.code.locals[local.index()], Binding::Dead) => {
                Err(Failure::Unreachable)
            }
            (Some(local), _) => bail!(
                "`%{}` is defined further down, so `_` cannot stand for its type; write it out",
                self.code.scope.locals[local].name
            ),
            (None, UseKind::Written(written)) => {
                self.items.iteration = operand.iteration;
                let ty = self.items.own_type(written)?;
                self.evaluate(operand, Some(ty))?
                    .ok_or(Failure::Unreachable)
            }
            (None, UseKind::Local(_)) => Err(Failure::Unreachable),
        }
    }

    /// None if the operand needs a type and there is no `hint`.
    #[inline]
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

    #[inline]
    fn written(
        &mut self,
        operand: &'static Operand,
        hint: Option<Ty<'ctx>>,
    ) -> Result<Option<Val<'ctx>>> {
        let ty = self.items.written_type(operand.ty)?;
        match &operand.value {
            &Value::Local(local) => self.local(local, ty, hint),
            Value::Metadata(metadata) if let Metadata::Value(wrapped) = &**metadata => {
                let context = self.items.context;
                Ok(self
                    .written(wrapped, None)?
                    .map(|value| context.metadata_value(value.as_metadata())))
            }
            _ => self.items.value(operand, ty.or(hint)),
        }
    }

    #[inline]
    fn local(
        &mut self,
        local: LocalId,
        written: Option<Ty<'ctx>>,
        hint: Option<Ty<'ctx>>,
    ) -> Result<Option<Val<'ctx>>> {
        match self.code.locals[local.index()] {
            Binding::Value(value) | Binding::Placeholder(value) => match written {
                Some(expected) if expected != value.ty() => {
                    Err(self.mistyped(local, expected, value.ty()))
                }
                _ => Ok(Some(value)),
            },
            missing => Ok(self.placeholder(local, written, hint, missing)),
        }
    }

    /// Poison for a local that was dropped, and a placeholder for one that is yet to come.
    fn placeholder(
        &mut self,
        local: LocalId,
        written: Option<Ty<'ctx>>,
        hint: Option<Ty<'ctx>>,
        binding: Binding<'ctx>,
    ) -> Option<Val<'ctx>> {
        let declared = self.code.scope.locals[local].ty;
        let ty = written
            .or_else(|| self.items.written_type(declared).ok()?)
            .or(hint)?;
        if let Binding::Dead = binding {
            return Some(ty.poison());
        }
        let placeholder = self.build().placeholder(ty);
        self.code.locals[local.index()] = Binding::Placeholder(placeholder);
        Some(placeholder)
    }

    /// Checks that a local's value has the type that its uses rely on.
    pub(super) fn check_uses(&mut self, local: LocalId, value: Val<'ctx>) -> Result<()> {
        let declared = self.code.scope.locals[local].ty;
        let expected = match self.code.locals[local.index()] {
            Binding::Placeholder(used) => used.ty(),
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
            format_args!("`%{}`", self.code.scope.locals[local].name),
            expected,
            found,
        )
    }
}
