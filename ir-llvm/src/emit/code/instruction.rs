//! The steps of one instruction: operands, type rule, builder call, flags and name.

use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};
use ir_model::plan::Site;
use ir_model::typing::{self, Operation, Shape};
use ir_model::{Detail, Head, TypeId};

use super::operand::Use;
use super::{Values, Writer};
use crate::emit::fault::{Fault, Made};
use crate::emit::items::{is_identity, typed};
use crate::emit::splice::Spliced;
use crate::llvm::ir::{Ty, Val};

impl<'ctx> Writer<'_, 'ctx> {
    #[inline]
    pub(crate) fn instruction(&mut self, opcode: Opcode, site: u32, operands: &[i32]) -> Made<()> {
        let site = self.site(site);
        self.unless_dead(&site.head, |writer| writer.emit(opcode, site, operands))
            .map(drop)
    }

    /// Does the work of an instruction, unless its code is dropped or turns out never to be reached.
    #[inline]
    pub(crate) fn unless_dead<T>(
        &mut self,
        head: &Head,
        work: impl FnOnce(&mut Self) -> Made<T>,
    ) -> Made<Option<T>> {
        if !self.code.diverged {
            match work(self) {
                Err(Fault::Dead) => self.diverge()?,
                outcome => return outcome.map(Some),
            }
        }
        self.code.last = None;
        if let Some(result) = head.result {
            self.note_definition(result, None);
            self.code.bind(result, None);
        }
        Ok(None)
    }

    #[inline]
    fn emit(&mut self, opcode: Opcode, site: &'static Site, indices: &[i32]) -> Made<()> {
        let (head, opcode) = (&site.head, self.real_opcode(opcode, &site.head)?);
        let built = if site.is_settled {
            let (ty, mut values) = (self.items.ty(head.ty)?, Values::new());
            self.settled_operands(indices, &mut values)?;
            self.check_targets(opcode, &values)?;
            self.build_unfolded(opcode, head, ty, &mut values)?
        } else {
            let Some(built) = self.check_and_build(opcode, site, indices)? else {
                return Ok(());
            };
            built
        };
        self.decorate(built, opcode, head)?;
        if self.items.is_fragment && opcode != Opcode::Phi {
            self.check_place(built, opcode)?;
        }
        self.code.last = Some(built);
        if let Some(result) = head.result {
            if !site.is_settled {
                self.check_uses(result, built)?;
            }
            self.note_definition(result, Some(built));
            self.code.bind(result, Some(built));
            self.code.name(result, built);
        }
        Ok(())
    }

    /// Builds an instruction whose rule has yet to see all of its types. It is none if an existing value serves.
    fn check_and_build(
        &mut self,
        opcode: Opcode,
        site: &'static Site,
        indices: &[i32],
    ) -> Made<Option<Val<'ctx>>> {
        let (head, uses) = (&site.head, self.uses(indices)?);
        match (opcode, &head.detail) {
            (Opcode::Phi, _) => return self.phi(head, &uses, site.line).map(Some),
            (_, Detail::Call(call)) => return self.call(opcode, head, call, &uses).map(Some),
            _ => {}
        }
        let (ty, mut values) = (self.items.ty(head.ty)?, self.operands_of(opcode, &uses)?);
        if self.items.is_fragment && is_identity(opcode, ty, &values) {
            // A placeholder is freed when its local is defined, so no other local may stand for it.
            if values[0].is_instruction() && values[0].block().is_none() {
                return (self.build_unfolded(Opcode::BitCast, head, ty, &mut values)).map(Some);
            }
            return self.adopt(head, values[0]).map(|()| None);
        }
        let result = self.check(opcode, head, ty, &values)?;
        // inkwell's builder panics on these types, and only two opcodes can do without it.
        if let Shape::Special | Shape::Token | Shape::Label | Shape::Metadata = result.shape()
            && !matches!(opcode, Opcode::BitCast | Opcode::LandingPad)
        {
            return Err(Fault::unsupported(format_args!(
                "`{}` of type `{result}`",
                opcode.keyword()
            )));
        }
        let ty = if head.ty == TypeId::VOID { result } else { ty };
        self.build_unfolded(opcode, head, ty, &mut values).map(Some)
    }

    /// Makes an existing value the result, leaving its name as it is.
    pub(crate) fn adopt(&mut self, head: &Head, value: Val<'ctx>) -> Made<()> {
        self.code.last = Some(value);
        if let Some(result) = head.result {
            self.check_uses(result, value)?;
            self.note_definition(result, Some(value));
            self.code.bind(result, Some(value));
        }
        Ok(())
    }

    #[inline]
    fn real_opcode(&self, opcode: Opcode, head: &Head) -> Made<Opcode> {
        let (Opcode::SplicedBinary | Opcode::SplicedCast, &Detail::Splice(id)) =
            (opcode, &head.detail)
        else {
            return Ok(opcode);
        };
        match *self.items.splice(id)? {
            Spliced::Opcode(Some(real)) if real.form() == opcode.form() => Ok(real),
            _ if opcode == Opcode::SplicedCast => Err(self.items.misfit(id, "is not a cast")),
            _ => Err(self.items.misfit(id, "is not a binary operation")),
        }
    }

    /// An operand of type `_` that has none of its own takes that of the operand it must agree with.
    #[inline]
    fn operands_of(&mut self, opcode: Opcode, uses: &[Use]) -> Made<Values<'ctx>> {
        let function = self.code.function;
        self.operands(uses, |index, others| {
            let partner = match (opcode.form(), opcode, index) {
                (_, Opcode::Ret, _) => return Some(function.value_type().result()),
                (Form::Binary | Form::Compare, ..) | (_, Opcode::ShuffleVector, 0 | 1) => 1 - index,
                (_, Opcode::Select | Opcode::CmpXchg, 1 | 2) => 3 - index,
                (_, Opcode::Switch | Opcode::InsertElement, 1..) => 0,
                _ => return None,
            };
            match (opcode, others[partner]?.ty()) {
                (Opcode::InsertElement, ty) if let Shape::Vector { element, .. } = ty.shape() => {
                    (index == 1).then_some(element)
                }
                (_, ty) => Some(ty),
            }
        })
    }

    /// Runs the opcode's type rule, and gives the type of its result.
    #[inline]
    pub(super) fn check(
        &mut self,
        opcode: Opcode,
        head: &Head,
        ty: Ty<'ctx>,
        values: &[Val<'ctx>],
    ) -> Made<Ty<'ctx>> {
        let returns = if opcode == Opcode::Ret {
            self.code.function.value_type().result()
        } else {
            ty
        };
        let operation = Operation {
            opcode,
            flags: head.flags,
            ty,
            detail: &head.detail,
            operands: &typed(values),
            returns,
        };
        self.check_targets(opcode, values)?;
        Ok(typing::result_type(&mut self.items.context, &operation)?)
    }

    #[inline]
    fn check_targets(&self, opcode: Opcode, values: &[Val<'ctx>]) -> Made<()> {
        match opcode
            .is_terminator()
            .then(|| self.code.function.entry_block())
        {
            Some(Some(entry)) if values.contains(&entry) => Err(Fault::invalid(
                "nothing may branch to a function's entry block",
            )),
            _ => Ok(()),
        }
    }

    /// Adds the flags and the metadata.
    #[inline]
    fn decorate(&mut self, built: Val<'ctx>, opcode: Opcode, head: &'static Head) -> Made<()> {
        if !head.flags.is_empty() && !matches!(opcode, Opcode::GetElementPtr | Opcode::Alloca) {
            built.set_flags(head.flags);
        }
        self.items.attach(built, &head.attachments)
    }

    /// Deals with a builder that stands before an instruction, now that it is plain that it does.
    #[inline]
    fn check_place(&mut self, built: Val<'ctx>, opcode: Opcode) -> Made<()> {
        let placed = match built.next() {
            Some(next) if opcode.is_terminator() || next.is_phi() => self.set_aside(next),
            _ => Ok(()),
        };
        placed.inspect_err(|_| built.erase())
    }
}
