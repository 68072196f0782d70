//! Upgrades old spellings as LLVM's parser does, since its builder does not. Intrinsics are left to LLVM itself.

mod attributes;
mod flags;
mod tbaa;

use ir_model::{Int, Metadata, Module, Operand, TypeId, Value};

use crate::diagnostic::Diagnostics;
use crate::source::Span;

pub(super) fn upgrade(module: &mut Module, diagnostics: &mut Diagnostics) {
    attributes::upgrade(module);
    flags::upgrade(&mut module.tables, diagnostics);
    tbaa::upgrade(module);
}

fn integer(ty: TypeId, value: i128, span: Span) -> Metadata {
    Metadata::Value(Operand {
        ty,
        value: Value::Int(Int::Small(value)),
        span,
        type_span: span,
    })
}
