//! Upgrades old spellings as LLVM's parser does, since its builder does not. Intrinsics are left to LLVM itself.

mod attributes;
mod module_flags;
mod tbaa;

use ir_model::{Int, Metadata, Module, Operand, TypeId, Value};

use crate::diagnostic::Diagnostics;
use crate::source::Span;

pub(super) fn upgrade(module: &mut Module, diagnostics: &mut Diagnostics) {
    attributes::upgrade(module);
    module_flags::upgrade(&mut module.tables, diagnostics);
    tbaa::upgrade(module);
}

fn integer(ty: TypeId, value: u64, span: Span) -> Metadata {
    Metadata::Value(Operand::new(ty, Value::Int(Int::Small(value.into())), span))
}
