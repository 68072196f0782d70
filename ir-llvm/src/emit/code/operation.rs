//! The builder call for each opcode, on operands that have passed its rule.

use inkwell::values::InstructionOpcode;
use inkwell::{FloatPredicate, IntPredicate};
use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::typing::Shape;
use ir_model::{Detail, Head};

use super::BodyWriter;
use crate::emit::failure::{Failure, Result, bail};
use crate::emit::items::cast_without_bytes;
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

/// In the order of the model's predicates.
const INT_PREDICATES: [IntPredicate; 10] = {
    use IntPredicate::*;
    [EQ, NE, UGT, UGE, ULT, ULE, SGT, SGE, SLT, SLE]
};

#[rustfmt::skip]
const FLOAT_PREDICATES: [FloatPredicate; 16] = {
    use FloatPredicate::*;
    [PredicateFalse, OEQ, OGT, OGE, OLT, OLE, ONE, ORD, UNO, UEQ, UGT, UGE, ULT, ULE, UNE, PredicateTrue]
};

impl<'ctx> BodyWriter<'_, 'ctx> {
    /// LLVM's builder folds an operation on constants, and drops a cast that changes nothing. The
    /// user wrote an instruction, so this builds it on a placeholder and then puts the operand in.
    ///
    /// `ty` is the type that the instruction names. Of those that name none, only `extractvalue` and
    /// `insertvalue` read it, as the type of their result.
    #[inline]
    pub(super) fn build_unfolded(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        ty: Ty<'ctx>,
        values: &mut [Val<'ctx>],
    ) -> Result<Val<'ctx>> {
        if let Detail::Alloca { .. } | Detail::Access(_) = head.detail {
            return self.memory(opcode, head, ty, values);
        }
        if head.result.is_none() {
            return self.build_terminator(opcode, values);
        }
        let may_fold = opcode != Opcode::LandingPad;
        if opcode == Opcode::BitCast || may_fold && values.iter().all(|value| value.is_constant()) {
            return self.build_foldable(opcode, head, ty, values);
        }
        self.build_value(opcode, head, ty, values)
    }

    /// A `bitcast`, or an operation on constants.
    #[inline(never)]
    fn build_foldable(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        ty: Ty<'ctx>,
        values: &mut [Val<'ctx>],
    ) -> Result<Val<'ctx>> {
        let from = values[0].ty();
        let opcode = cast_without_bytes(opcode, from, ty)?;
        if opcode == Opcode::BitCast
            && (from == ty || matches!(ty.shape(), Shape::Special | Shape::Byte(_)))
        {
            return self.build_from_text("bitcast ?0 poison to ?1".into(), &[from, ty], ty, values);
        }
        if !values[0].is_constant() {
            return self.build_value(opcode, head, ty, values);
        }
        let placeholder = self.build().placeholder(from);
        let first = std::mem::replace(&mut values[0], placeholder);
        let built = self.build_value(opcode, head, ty, values);
        // SAFETY: it was made above, and the caller does not read `values` again.
        unsafe { placeholder.replace_and_delete(first) };
        built
    }

    #[inline]
    fn build_value(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        ty: Ty<'ctx>,
        values: &[Val<'ctx>],
    ) -> Result<Val<'ctx>> {
        let (builder, build) = (self.builder, self.build());
        Ok(match (opcode, to_inkwell(opcode), values) {
            // `build_binop` asks LLVM what it has built, which the commonest operations can do without.
            (Opcode::Add, _, &[left, right]) => builder.build_int_add(left, right, "")?,
            (Opcode::Sub, _, &[left, right]) => builder.build_int_sub(left, right, "")?,
            (Opcode::Mul, _, &[left, right]) => builder.build_int_mul(left, right, "")?,
            (Opcode::And, _, &[left, right]) => builder.build_and(left, right, "")?,
            (Opcode::Or, _, &[left, right]) => builder.build_or(left, right, "")?,
            (Opcode::Xor, _, &[left, right]) => builder.build_xor(left, right, "")?,
            (Opcode::Shl, _, &[left, right]) => builder.build_left_shift(left, right, "")?,
            (Opcode::FAdd, _, &[left, right]) => builder.build_float_add(left, right, "")?,
            (Opcode::FSub, _, &[left, right]) => builder.build_float_sub(left, right, "")?,
            (Opcode::FMul, _, &[left, right]) => builder.build_float_mul(left, right, "")?,
            (_, Some(operation), &[left, right]) => {
                Val::of(&builder.build_binop(operation, left, right, "")?)
            }
            (_, Some(cast), &[value]) => Val::of(&builder.build_cast(cast, value, ty, "")?),
            (Opcode::ICmp | Opcode::FCmp, _, &[left, right]) => {
                self.compare(&head.detail, left, right)?
            }
            (Opcode::FNeg, _, &[value]) => builder.build_float_neg(value, "")?,
            (Opcode::Freeze, _, &[value]) => build.freeze(value),
            (Opcode::Select, _, &[condition, yes, no]) => build.select(condition, yes, no),
            (Opcode::GetElementPtr, _, [base, indices @ ..]) => {
                build.gep(ty, *base, indices, head.flags)
            }
            (Opcode::ExtractElement, _, &[vector, at]) => build.extract_element(vector, at),
            (Opcode::InsertElement, _, &[vector, value, at]) => {
                builder.build_insert_element(vector, value, at.as_int(), "")?
            }
            (Opcode::ShuffleVector, _, &[left, right, mask]) => {
                builder.build_shuffle_vector(left, right, mask, "")?
            }
            (Opcode::ExtractValue, ..) => {
                self.aggregate_access(opcode, ty, &values[..1], &values[1..])?
            }
            (Opcode::InsertValue, ..) => {
                self.aggregate_access(opcode, ty, &values[..2], &values[2..])?
            }
            (Opcode::VaArg, _, &[list]) => build.va_arg(list, ty),
            (Opcode::LandingPad, _, clauses) => {
                let pad = build.landing_pad(ty);
                clauses.iter().for_each(|&clause| pad.add_clause(clause));
                pad
            }
            _ => return Err(Failure::unsupported_opcode(opcode)),
        })
    }

    #[inline(never)]
    fn build_terminator(&self, opcode: Opcode, values: &[Val<'ctx>]) -> Result<Val<'ctx>> {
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
            _ => return Err(Failure::unsupported_opcode(opcode)),
        }))
    }

    fn compare(&self, predicate: &Detail, left: Val<'ctx>, right: Val<'ctx>) -> Result<Val<'ctx>> {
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
            _ => bail!("a comparison needs a predicate"),
        }))
    }

    /// `extractvalue` and `insertvalue`, for which the C API takes one index only.
    #[inline(never)]
    fn aggregate_access(
        &mut self,
        opcode: Opcode,
        result: Ty<'ctx>,
        values: &[Val<'ctx>],
        indices: &[Val<'ctx>],
    ) -> Result<Val<'ctx>> {
        let number = |index: &Val<'ctx>| {
            index
                .as_int()
                .get_zero_extended_constant()
                .unwrap_or_default() as u32
        };
        // inkwell cuts an array's length to 32 bits before it checks the index, and panics on a byte type.
        let is_huge = matches!(values[0].ty().shape(), Shape::Array { len: Some(len), .. } if len > u32::MAX.into());
        match (
            values,
            indices,
            is_huge || matches!(result.shape(), Shape::Byte(_)),
        ) {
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
    ) -> Result<Val<'ctx>> {
        let instruction = self.items.instantiate(text, types, result, operands)?;
        self.build().insert(instruction);
        Ok(instruction)
    }
}
