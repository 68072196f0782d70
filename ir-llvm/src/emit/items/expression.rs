//! Constant expressions. Those that the C API has no call for are read by LLVM's parser.

use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};
use ir_model::plan::is_plain;
use ir_model::typing::{self, Constness, Operation, Shape, TypeSystem, Typed};
use ir_model::{Detail, Expression, GlobalId};
use smallvec::SmallVec;

use super::Items;
use crate::emit::failure::{Failure, Result};
use crate::llvm::ir::{Ty, Val, scratch};

impl<'ctx> Items<'ctx> {
    pub(super) fn expression(&mut self, expression: &'static Expression) -> Result<Val<'ctx>> {
        let &Expression {
            opcode,
            flags,
            in_range,
            ..
        } = expression;
        let (ty, values) = (
            self.ty(expression.ty)?,
            self.constants(&expression.operands)?,
        );
        if self.is_fragment && is_identity(opcode, ty, &values) {
            return Ok(values[0]);
        }
        let is_written_out = |ty| is_plain(&self.plan.tables.types, ty);
        let opcode =
            match is_written_out(expression.ty) && is_written_out(expression.operands[0].ty) {
                true => cast_without_bytes(opcode, values[0].ty(), ty)?,
                false => opcode,
            };
        let mut operands = SmallVec::new();
        typed(opcode, &values, &mut operands);
        let operation = Operation {
            opcode,
            flags,
            ty,
            detail: &Detail::None,
            operands: &operands,
            returns: self.context.void_type(),
        };
        let result = typing::result_type(&mut self.context, &operation)?;
        if let (None, Some(constant)) = (in_range, Val::expression(opcode, flags, ty, &values)) {
            return Ok(constant);
        }

        let mut words = vec![opcode.keyword().to_owned()];
        words.extend(flags.words());
        words.extend(in_range.map(|(start, end)| format!("inrange({start}, {end})")));
        let head = words.join(" ");
        let types = if opcode == Opcode::GetElementPtr {
            &[ty][..]
        } else {
            &[]
        };
        let read = scratch::constant(result, types, &values, |spelled| {
            let operands = values
                .iter()
                .zip(spelled)
                .map(|(value, text)| format!("{} {text}", value.ty()));
            let operands = operands.collect::<Vec<_>>().join(", ");
            match opcode {
                Opcode::GetElementPtr => format!("{head} (?0, {operands})"),
                _ if opcode.form() == Form::Cast => format!("{head} ({operands} to {ty})"),
                _ => format!("{head} ({operands})"),
            }
        });
        read.map_err(|reason| Failure::unsupported(format_args!("this `{head}` ({reason})")))
    }

    /// `dso_local_equivalent @f`
    pub(super) fn local_equivalent(&self, id: GlobalId) -> Result<Val<'ctx>> {
        let global = self.global(id)?;
        // LLVM looks through an alias when it puts one in place of a placeholder.
        if !global.is_function() {
            return Err(Failure::unsupported(
                "`dso_local_equivalent` of an alias or an ifunc",
            ));
        }
        wrapped_global("dso_local_equivalent", global)
    }
}

/// A constant that wraps a global, as in `no_cfi @f`.
pub(super) fn wrapped_global<'ctx>(word: &str, global: Val<'ctx>) -> Result<Val<'ctx>> {
    scratch::constant(global.ty(), &[], &[global], |spelled| {
        format!("{word} {}", spelled[0])
    })
    .map_err(Failure::invalid)
}

/// Appends what the opcode's type rule needs to know of each value.
#[inline]
pub(crate) fn typed<'ctx>(
    opcode: Opcode,
    values: &[Val<'ctx>],
    operands: &mut SmallVec<[Typed<Ty<'ctx>>; 4]>,
) {
    let reads_constants = typing::reads_constants(opcode);
    for value in values {
        let constant = match reads_constants {
            true => value.constness(),
            false => Constness::Unknown,
        };
        operands.push(Typed {
            ty: value.ty(),
            constant,
        });
    }
}

/// Whether an operation casts a value to the type that it has.
#[inline]
pub(crate) fn is_identity<'ctx>(opcode: Opcode, ty: Ty<'ctx>, operands: &[Val<'ctx>]) -> bool {
    opcode.form() == Form::Cast && operands[0].ty() == ty
}

/// The opcode for a cast that the checker has accepted. Before LLVM 23, a byte type is built as an
/// integer, so a `bitcast` between it and a pointer becomes `inttoptr` or `ptrtoint`.
#[inline]
pub(crate) fn cast_without_bytes<'ctx>(
    opcode: Opcode,
    from: Ty<'ctx>,
    to: Ty<'ctx>,
) -> Result<Opcode> {
    if cfg!(llvm_at_least = "23") || opcode != Opcode::BitCast {
        return Ok(opcode);
    }
    let context = from.context();
    let is_pointer = |ty| matches!(context.lane(ty), Shape::Pointer(_));
    match typing::conversion(&context, from, to) {
        _ if is_pointer(from) == is_pointer(to) => Ok(opcode),
        &[cast] => Ok(cast),
        _ => Err(Failure::unsupported(
            "a `bitcast` between pointers and another number of byte values",
        )),
    }
}
