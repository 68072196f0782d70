//! The steps of one instruction: operands, type rule, builder call, flags and name.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::plan::Site;
use ir_model::typing::{self, Operation, Shape};
use ir_model::{Detail, Head, LoopRange, TypeId, Value};
use smallvec::SmallVec;

use super::{BodyWriter, Values};
use crate::emit::failure::{Failure, Result, bail};
use crate::emit::items::{is_identity, typed};
use crate::emit::splice::{RustData, Spliced};
use crate::llvm::ir::{Ty, Val};

impl<'ctx> BodyWriter<'_, 'ctx> {
    #[inline]
    pub(crate) fn instruction(
        &mut self,
        opcode: Opcode,
        site: u32,
        operands: &[i32],
    ) -> Result<()> {
        let site = self.site(site);
        self.if_reachable(&site.head, |writer| writer.emit(opcode, site, operands))
            .map(drop)
    }

    /// Runs `build` for an instruction, unless the instruction is unreachable or turns out to be.
    #[inline]
    pub(crate) fn if_reachable<T>(
        &mut self,
        head: &Head,
        build: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        if !self.body.diverged {
            match build(self) {
                Err(Failure::Unreachable) => self.diverge()?,
                outcome => return outcome.map(Some),
            }
        }
        self.define(head, None);
        Ok(None)
    }

    #[inline]
    fn emit(&mut self, opcode: Opcode, site: &'static Site, indices: &[i32]) -> Result<()> {
        let (head, opcode) = (&site.head, self.real_opcode(opcode, &site.head)?);
        let built = if let Detail::Call(call) = &head.detail {
            self.call(opcode, head, call, indices)?
        } else if opcode == Opcode::Phi {
            self.phi(head, indices, site.line)?
        } else {
            let mut values = Values::new();
            if let Detail::Range(range) = &head.detail {
                self.check_range(range, head.ty)?;
            }
            self.operands(opcode, &[], indices, &mut values)?;
            if site.is_fully_checked {
                self.check_targets(opcode, &values)?;
                let ty = match head.ty {
                    TypeId::VOID => values[0].ty(),
                    named => self.items.ty(named)?,
                };
                self.build_unfolded(opcode, head, ty, &mut values)?
            } else if let Some(built) = self.check_and_build(opcode, head, &mut values)? {
                built
            } else {
                return Ok(());
            }
        };
        self.add_flags_and_metadata(built, opcode, head)?;
        if self.items.is_fragment && opcode != Opcode::Phi {
            self.check_position(built, opcode)?;
        }
        if let Some(result) = head.result {
            if !site.is_fully_checked {
                self.check_uses(result, built)?;
            }
            self.body.name(result, built);
        }
        self.define(head, Some(built));
        Ok(())
    }

    /// Records an instruction's value, which is none if its code was dropped.
    #[inline]
    fn define(&mut self, head: &Head, value: Option<Val<'ctx>>) {
        self.body.last = value;
        if let Some(result) = head.result {
            self.note_definition(result, value);
            self.body.bind(result, value);
        }
    }

    /// Type-checks and builds an instruction with types that are known only now. It gives none if the
    /// result is an existing value, as for a cast that changes nothing.
    #[inline(never)]
    fn check_and_build(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        values: &mut [Val<'ctx>],
    ) -> Result<Option<Val<'ctx>>> {
        match (opcode, &head.detail) {
            (_, Detail::Access(access)) if let Some(field) = access.field => {
                return self.access_field(opcode, head, field, values);
            }
            (Opcode::DbgDeclare | Opcode::DbgValue, &Detail::Splice(first)) => {
                return self
                    .debug_record(opcode, head, first, values[0])
                    .map(|()| None);
            }
            _ => {}
        }
        let ty = self.items.ty(head.ty)?;
        let may_be_skipped = self.items.is_fragment || matches!(head.detail, Detail::Range(_));
        if may_be_skipped && is_identity(opcode, ty, values) {
            // A placeholder is freed when its local is defined, so no other local may be bound to it.
            if values[0].is_instruction() && values[0].block().is_none() {
                return (self.build_unfolded(Opcode::BitCast, head, ty, values)).map(Some);
            }
            return self.bind_existing(head, values[0]).map(|()| None);
        }
        let result = self.check(opcode, head, ty, values)?;
        // inkwell's builder panics on these types, and only two opcodes can do without it.
        if let Shape::Special | Shape::Token | Shape::Label | Shape::Metadata = result.shape()
            && !matches!(opcode, Opcode::BitCast | Opcode::LandingPad)
        {
            return Err(Failure::unsupported(format_args!(
                "`{}` of type `{result}`",
                opcode.keyword()
            )));
        }
        let ty = if head.ty == TypeId::VOID { result } else { ty };
        self.build_unfolded(opcode, head, ty, values).map(Some)
    }

    /// Checks the head of a `for`, now that its splices have run.
    #[inline(never)]
    fn check_range(&mut self, range: &LoopRange, ty: TypeId) -> Result<()> {
        let ty = self.items.ty(ty)?;
        let Shape::Int(bits) = ty.shape() else {
            bail!("the counter of a `for` is an integer, not `{ty}`; write a `loop` with a `var`");
        };
        let numbers = range.bounds.each_ref().map(|bound| match bound {
            Value::Int(int) => Some(int),
            &Value::Splice(id)
                if let Ok(Spliced::Data(RustData::Int(int, _))) = self.items.splice(id) =>
            {
                Some(int)
            }
            _ => None,
        });
        // A number that does not fit at all is reported where it becomes a constant.
        let numbers = numbers.map(|number| number.filter(|int| int.fits(bits)));
        let Some((index, problem)) = range.misread_bound(numbers, bits) else {
            return Ok(());
        };
        match range.bounds[index] {
            Value::Splice(id) => Err(self.items.splice_error(id, problem)),
            _ => bail!("the {} of this `for` {problem}", ["start", "end"][index]),
        }
    }

    /// Makes an existing value the result, leaving its name as it is.
    pub(crate) fn bind_existing(&mut self, head: &Head, value: Val<'ctx>) -> Result<()> {
        if let Some(result) = head.result {
            self.check_uses(result, value)?;
        }
        self.define(head, Some(value));
        Ok(())
    }

    #[inline]
    fn real_opcode(&self, opcode: Opcode, head: &Head) -> Result<Opcode> {
        let (Opcode::SplicedBinary | Opcode::SplicedCast, &Detail::Splice(id)) =
            (opcode, &head.detail)
        else {
            return Ok(opcode);
        };
        match *self.items.splice(id)? {
            Spliced::Opcode(Some(real)) if real.form() == opcode.form() => Ok(real),
            _ if opcode == Opcode::SplicedCast => Err(self.items.splice_error(id, "is not a cast")),
            _ => Err(self.items.splice_error(id, "is not a binary operation")),
        }
    }

    /// Runs the opcode's type rule, and gives the type of its result.
    #[inline]
    pub(super) fn check(
        &mut self,
        opcode: Opcode,
        head: &Head,
        ty: Ty<'ctx>,
        values: &[Val<'ctx>],
    ) -> Result<Ty<'ctx>> {
        let returns = if opcode == Opcode::Ret {
            self.body.function.value_type().result()
        } else {
            ty
        };
        let mut operands = SmallVec::new();
        typed(opcode, values, &mut operands);
        let operation = Operation {
            opcode,
            flags: head.flags,
            ty,
            detail: &head.detail,
            operands: &operands,
            returns,
        };
        self.check_targets(opcode, values)?;
        Ok(typing::result_type(&mut self.items.context, &operation)?)
    }

    #[inline]
    fn check_targets(&self, opcode: Opcode, values: &[Val<'ctx>]) -> Result<()> {
        let entry = || self.body.function.entry_block();
        if opcode.is_terminator() && entry().is_some_and(|entry| values.contains(&entry)) {
            bail!("nothing may branch to a function's entry block");
        }
        Ok(())
    }

    /// Adds the flags and the metadata.
    #[inline]
    pub(super) fn add_flags_and_metadata(
        &mut self,
        built: Val<'ctx>,
        opcode: Opcode,
        head: &'static Head,
    ) -> Result<()> {
        if !head.flags.is_empty() && !matches!(opcode, Opcode::GetElementPtr | Opcode::Alloca) {
            built.set_flags(head.flags);
        }
        match head.attachments.is_empty() {
            true => Ok(()),
            false => self.items.attach(built, &head.attachments),
        }
    }

    /// If `built` is a terminator in the middle of a block, splits the block. Before a phi it is an error.
    #[inline]
    fn check_position(&mut self, built: Val<'ctx>, opcode: Opcode) -> Result<()> {
        match built.next() {
            Some(next) if opcode.is_terminator() || next.is_phi() => {
                // SAFETY: no local is bound to the new instruction yet, and the error ends its use.
                (self.split_before(next)).inspect_err(|_| unsafe { built.delete() })
            }
            _ => Ok(()),
        }
    }
}
