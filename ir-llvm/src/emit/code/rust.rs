//! The instructions that `ir!` adds to LLVM's own: accesses to Rust's fields, and debug records
//! with spliced nodes.

use ir_model::opcode::Opcode;
use ir_model::{Detail, Flags, Head, SpliceId, Update};

use super::BodyWriter;
use crate::emit::failure::{Failure, Result};
use crate::emit::splice::{RustData, ScalarType, Spliced};
use crate::llvm::ir::{Cursor, Val};

impl<'ctx> BodyWriter<'_, 'ctx> {
    /// A load, a store or an atomic update of a `#<T>` or of its field. It gives none if it has bound
    /// the result itself.
    #[inline(never)]
    pub(super) fn access_field(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        field: SpliceId,
        values: &mut [Val<'ctx>],
    ) -> Result<Option<Val<'ctx>>> {
        let Spliced::Data(RustData::Type(rust)) = self.items.splice(field)? else {
            return Err(Failure::Unreachable);
        };
        // Rust keeps a `bool` in a whole byte, whose other bits a `store i1` would leave undefined.
        let is_bool = rust.scalar == Some(ScalarType::Int(1));
        if is_bool
            && let Detail::Access(access) = &head.detail
            && access.update.is_some_and(|it| !suits_bool(it))
        {
            let problem = "is a `bool`, so its `atomicrmw` must be `xchg`, `and`, `or`, `xor`, `umax` or `umin`";
            return Err(self.items.splice_error(field, problem));
        }
        let (offset, context) = (rust.offset as u64, self.items.context);
        let (pointer, byte) = (usize::from(opcode == Opcode::Store), context.int_type(8));
        let ty = if is_bool {
            byte
        } else {
            self.items.ty(head.ty)?
        };
        for index in (0..values.len()).filter(|&index| is_bool && index != pointer) {
            values[index] = self.resize(values[index], 8)?;
        }
        self.check(opcode, head, ty, values)?;
        if offset != 0 {
            let offset = context.int_type(64).int(offset);
            values[pointer] = (self.build()).gep(byte, values[pointer], &[offset], Flags::INBOUNDS);
        }
        let built = self.memory(opcode, head, ty, values)?;
        let Some(result) = head.result.filter(|_| is_bool) else {
            return Ok(Some(built));
        };
        self.add_flags_and_metadata(built, opcode, head)?;
        let narrow = match opcode {
            Opcode::CmpXchg => self.narrow_pair(built)?,
            _ => self.resize(built, 1)?,
        };
        self.body.name(result, narrow);
        self.bind_existing(head, narrow).map(|()| None)
    }

    /// Turns the `{ i8, i1 }` of a `cmpxchg` into `{ i1, i1 }`.
    fn narrow_pair(&self, wide: Val<'ctx>) -> Result<Val<'ctx>> {
        let bit = self.items.context.int_type(1);
        let mut pair = self.items.context.struct_type(&[bit, bit], false).poison();
        for index in 0..2 {
            let member = Val::of(&self.builder.build_extract_value(wide, index, "")?);
            let member = self.resize(member, 1)?;
            pair = Val::of(&self.builder.build_insert_value(pair, member, index, "")?);
        }
        Ok(pair)
    }

    fn resize(&self, int: Val<'ctx>, bits: u32) -> Result<Val<'ctx>> {
        let to = self.items.context.int_type(bits).zero().as_int().get_type();
        Ok(Val::of(&(self.builder).build_int_cast_sign_flag(
            int.as_int(),
            to,
            false,
            "",
        )?))
    }

    /// `#dbg_declare` or `#dbg_value`, whose nodes are the three splices from `first`.
    #[inline(never)]
    pub(super) fn debug_record(
        &mut self,
        opcode: Opcode,
        head: &Head,
        first: SpliceId,
        value: Val<'ctx>,
    ) -> Result<()> {
        self.check(opcode, head, value.ty(), &[value])?;
        let node = |index| self.items.spliced_node(SpliceId(first.0 + index));
        let nodes = [node(0)?, node(1)?, node(2)?];
        let cursor = Cursor::of(self.builder).ok_or(Failure::Unreachable)?;
        cursor.insert_debug_record(opcode == Opcode::DbgDeclare, value, nodes);
        Ok(())
    }
}

/// Whether an update of a byte that holds 0 or 1 does what it would do to an `i1`.
fn suits_bool(update: Update) -> bool {
    use Update::*;
    matches!(update, Xchg | And | Or | Xor | UMax | UMin)
}
