//! One instruction: its operands, its type rule, and the builder call.

use inkwell::values::InstructionOpcode;
use inkwell::{FloatPredicate, IntPredicate};
use ir_core::keyword::Keyword;
use ir_core::model::{Detail, Flags, Head};
use ir_core::opcode::{Form, Opcode};
use ir_core::plan::Site;
use ir_core::typing::{self, Operation, Shape};

use super::operand::Use;
use super::{Values, Writer};
use crate::emit::fault::{Fault, Made};
use crate::emit::items::{is_identity, typed};
use crate::emit::splice::Spliced;
use crate::llvm::ir::{Ty, Val};

/// The opcodes that inkwell's `build_binop` and `build_cast` take.
macro_rules! shared_opcodes {
    ($($(#[$only:meta])* $name:ident)*) => {
        #[inline]
        fn to_inkwell(opcode: Opcode) -> Option<InstructionOpcode> {
            match opcode {
                $($(#[$only])* Opcode::$name => Some(InstructionOpcode::$name),)*
                _ => None,
            }
        }

        /// A binary operation or a cast.
        pub(crate) fn from_inkwell(opcode: InstructionOpcode) -> Option<Opcode> {
            match opcode {
                $($(#[$only])* InstructionOpcode::$name => Some(Opcode::$name),)*
                _ => None,
            }
        }
    };
}

shared_opcodes! {
    Add Sub Mul UDiv SDiv URem SRem Shl LShr AShr And Or Xor FAdd FSub FMul FDiv FRem
    Trunc ZExt SExt FPTrunc FPExt FPToUI FPToSI UIToFP SIToFP PtrToInt IntToPtr BitCast AddrSpaceCast
    #[cfg(llvm_at_least = "22")] PtrToAddr
}

const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [EQ, NE, UGT, UGE, ULT, ULE, SGT, SGE, SLT, SLE]
};

const FLOAT_PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::*;
    [
        PredicateFalse,
        OEQ,
        OGT,
        OGE,
        OLT,
        OLE,
        ONE,
        ORD,
        UNO,
        UEQ,
        UGT,
        UGE,
        ULT,
        ULE,
        UNE,
        PredicateTrue,
    ]
};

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
            self.code.bind(result, None);
        }
        Ok(None)
    }

    fn emit(&mut self, opcode: Opcode, site: &'static Site, operands: &[i32]) -> Made<()> {
        let (head, uses) = (&site.head, self.uses(operands)?);
        let opcode = self.real_opcode(opcode, head)?;
        let built = match (opcode, &head.detail) {
            (Opcode::Phi, _) => self.phi(head, &uses, site.line)?,
            (_, Detail::Call(call)) => self.call(opcode, head, call, &uses)?,
            _ => {
                let (ty, values) = (self.items.ty(head.ty)?, self.operands_of(opcode, &uses)?);
                if self.items.is_fragment && is_identity(opcode, ty, &values) {
                    return self.adopt(head, values[0]);
                }
                let result = self.check(opcode, head, ty, &values)?;
                self.build_unfolded(opcode, head, ty, result, values)?
            }
        };
        self.decorate(built, opcode, head)?;
        if self.items.is_fragment && opcode != Opcode::Phi {
            self.check_place(built, opcode)?;
        }
        self.code.last = Some(built);
        if let Some(result) = head.result {
            self.check_earlier_uses(result, built.ty())?;
            self.code.define(result, built);
        }
        Ok(())
    }

    /// Makes an existing value the result, leaving it as it is.
    pub(crate) fn adopt(&mut self, head: &Head, value: Val<'ctx>) -> Made<()> {
        self.code.last = Some(value);
        if let Some(result) = head.result {
            self.check_earlier_uses(result, value.ty())?;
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
        if opcode.is_terminator()
            && values
                .iter()
                .any(|&value| Some(value) == self.code.function.entry_block())
        {
            return Err(Fault::invalid(
                "nothing may branch to a function's entry block",
            ));
        }
        Ok(typing::result_type(&mut self.items.context, &operation)?)
    }

    /// LLVM's builder folds an operation on constants, and drops a cast that changes nothing. Text
    /// means the instruction, so this builds it on a stand-in and then puts the operand in.
    #[inline]
    fn build_unfolded(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        ty: Ty<'ctx>,
        result: Ty<'ctx>,
        mut values: Values<'ctx>,
    ) -> Made<Val<'ctx>> {
        match result.shape() {
            Shape::Void => return self.build_effect(opcode, head, &values),
            Shape::Special | Shape::Token | Shape::Label | Shape::Metadata => {
                return Err(Fault::unsupported(format_args!(
                    "`{}` of type `{result}`",
                    opcode.keyword()
                )));
            }
            _ if is_identity(opcode, ty, &values) => {
                return self.build_from_text("bitcast ?0 poison to ?0".into(), &[ty], ty, &values);
            }
            _ => {}
        }
        let may_fold = !matches!(head.detail, Detail::Alloca { .. } | Detail::Access(_))
            && opcode != Opcode::LandingPad;
        if !may_fold || !values.iter().all(|value| value.is_constant()) {
            return self.build_value(opcode, head, ty, result, &values);
        }
        let placeholder = self.build().placeholder(values[0].ty());
        let first = std::mem::replace(&mut values[0], placeholder);
        let built = self.build_value(opcode, head, ty, result, &values);
        placeholder.replace_uses(first);
        placeholder.delete();
        built
    }

    #[inline]
    fn build_value(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        ty: Ty<'ctx>,
        result: Ty<'ctx>,
        values: &[Val<'ctx>],
    ) -> Made<Val<'ctx>> {
        let (builder, build) = (self.builder, self.build());
        Ok(match (opcode, to_inkwell(opcode), values) {
            (_, Some(operation), &[left, right]) => {
                Val::of(&builder.build_binop(operation, left, right, "")?)
            }
            (_, Some(cast), &[value]) => Val::of(&builder.build_cast(cast, value, ty, "")?),
            (Opcode::ICmp | Opcode::FCmp, _, &[left, right]) => {
                self.compare(&head.detail, left, right)?
            }
            (Opcode::FNeg, _, &[value]) => builder.build_float_neg(value, "")?,
            (Opcode::Freeze, _, &[value]) => build.freeze(value),
            (Opcode::Select, _, &[condition, yes, no]) => {
                Val::of(&builder.build_select(condition, yes, no, "")?)
            }
            (Opcode::GetElementPtr, _, [base, indices @ ..]) => {
                build.gep(ty, *base, indices, head.flags)
            }
            (Opcode::ExtractElement, _, &[vector, at]) => {
                Val::of(&builder.build_extract_element(vector, at.as_int(), "")?)
            }
            (Opcode::InsertElement, _, &[vector, value, at]) => {
                builder.build_insert_element(vector, value, at.as_int(), "")?
            }
            (Opcode::ShuffleVector, _, &[left, right, mask]) => {
                builder.build_shuffle_vector(left, right, mask, "")?
            }
            (Opcode::ExtractValue, ..) => {
                self.aggregate_access(opcode, result, &values[..1], &values[1..])?
            }
            (Opcode::InsertValue, ..) => {
                self.aggregate_access(opcode, result, &values[..2], &values[2..])?
            }
            (Opcode::VaArg, _, &[list]) => {
                Val::of(&builder.build_va_arg(list.as_pointer(), ty, "")?)
            }
            (Opcode::LandingPad, _, clauses) => {
                let pad = build.landing_pad(ty);
                clauses.iter().for_each(|&clause| pad.add_clause(clause));
                pad
            }
            _ => self.memory(opcode, head, ty, values)?,
        })
    }

    fn build_effect(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        values: &[Val<'ctx>],
    ) -> Made<Val<'ctx>> {
        let builder = self.builder;
        Ok(Val::of(&match (opcode, values) {
            (Opcode::Ret, []) => builder.build_return(None)?,
            (Opcode::Ret, [value]) => builder.build_return(Some(value))?,
            (Opcode::Br, [to]) => builder.build_unconditional_branch(to.as_block())?,
            (Opcode::Br, [condition, yes, no]) => builder.build_conditional_branch(
                condition.as_int(),
                yes.as_block(),
                no.as_block(),
            )?,
            (Opcode::Switch, [value, default, cases @ ..]) => {
                let cases: Vec<_> = cases
                    .chunks_exact(2)
                    .map(|case| (case[0].as_int(), case[1].as_block()))
                    .collect();
                builder.build_switch(value.as_int(), default.as_block(), &cases)?
            }
            (Opcode::IndirectBr, [address, labels @ ..]) => builder.build_indirect_branch(
                *address,
                &labels
                    .iter()
                    .map(|label| label.as_block())
                    .collect::<Vec<_>>(),
            )?,
            (Opcode::Resume, &[value]) => builder.build_resume(value)?,
            (Opcode::Unreachable, _) => builder.build_unreachable()?,
            _ => return self.memory(opcode, head, self.items.context.void_type(), values),
        }))
    }

    fn compare(&self, predicate: &Detail, left: Val<'ctx>, right: Val<'ctx>) -> Made<Val<'ctx>> {
        let ints = |predicate| self.builder.build_int_compare(predicate, left, right, "");
        let floats = |predicate| self.builder.build_float_compare(predicate, left, right, "");
        Ok(Val::of(&match *predicate {
            Detail::IntPredicate(predicate) => ints(INT_PREDICATES[predicate as usize])?,
            Detail::FloatPredicate(predicate) => floats(FLOAT_PREDICATES[predicate as usize])?,
            Detail::Splice(id)
                if let &Spliced::IntPredicate(predicate) = self.items.splice(id)? =>
            {
                ints(predicate)?
            }
            Detail::Splice(id)
                if let &Spliced::FloatPredicate(predicate) = self.items.splice(id)? =>
            {
                floats(predicate)?
            }
            _ => return Err(Fault::invalid("a comparison needs a predicate")),
        }))
    }

    /// `extractvalue` and `insertvalue`, for which the C API takes one index only.
    fn aggregate_access(
        &mut self,
        opcode: Opcode,
        result: Ty<'ctx>,
        values: &[Val<'ctx>],
        indices: &[Val<'ctx>],
    ) -> Made<Val<'ctx>> {
        let number = |index: &Val<'ctx>| {
            index
                .as_int()
                .get_zero_extended_constant()
                .unwrap_or_default() as u32
        };
        // inkwell cuts an array's length to 32 bits before it checks the index.
        let is_huge = matches!(values[0].ty().shape(), Shape::Array { len: Some(len), .. } if len > u32::MAX.into());
        match (values, indices, is_huge) {
            (&[whole], [index], false) => Ok(Val::of(&self.builder.build_extract_value(
                whole,
                number(index),
                "",
            )?)),
            (&[whole, part], [index], false) => Ok(Val::of(&self.builder.build_insert_value(
                whole,
                part,
                number(index),
                "",
            )?)),
            _ => {
                let operands = if values.len() == 1 {
                    "?0 poison"
                } else {
                    "?0 poison, ?1 poison"
                };
                let indices: String = indices
                    .iter()
                    .map(|index| format!(", {}", number(index)))
                    .collect();
                let types: Vec<_> = values.iter().map(|value| value.ty()).collect();
                self.build_from_text(
                    format!("{} {operands}{indices}", opcode.keyword()),
                    &types,
                    result,
                    values,
                )
            }
        }
    }

    /// Builds what the C API cannot, from a line of text whose operands are then replaced.
    pub(super) fn build_from_text(
        &mut self,
        text: String,
        types: &[Ty<'ctx>],
        result: Ty<'ctx>,
        operands: &[Val<'ctx>],
    ) -> Made<Val<'ctx>> {
        let instruction = self.items.instantiate(text, types, result, operands)?;
        self.build().insert(instruction);
        Ok(instruction)
    }

    /// Adds the flags and the metadata.
    #[inline]
    fn decorate(&mut self, built: Val<'ctx>, opcode: Opcode, head: &'static Head) -> Made<()> {
        if !head.flags.is_empty() && !matches!(opcode, Opcode::GetElementPtr | Opcode::Alloca) {
            let refused: Flags = built.set_flags(head.flags);
            if let Some((flag, _)) = refused.iter_names().next() {
                return Err(Fault::unsupported(format_args!(
                    "`{}` on `{}`",
                    flag.to_lowercase(),
                    opcode.keyword()
                )));
            }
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
