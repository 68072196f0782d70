//! What only the optimiser reads. A module that will not be optimised is built without it, since building,
//! verifying and freeing it is a seventh of the time to compile clang's IR.

use ir_model::attribute::{self, Fallback};
use ir_model::intrinsic::{self, Property};
use ir_model::{Attachment, Attribute, GlobalId, GlobalKind, Value};

use super::Items;
use crate::llvm::ir::Slot;

/// The kinds of metadata that promise something about an instruction, or advise on it.
#[rustfmt::skip]
const METADATA: &[&[u8]] = &[
    b"tbaa", b"llvm.loop", b"alias.scope", b"noalias", b"noundef", b"nonnull", b"range", b"align",
    b"dereferenceable", b"tbaa.struct", b"llvm.access.group",
];

impl Items<'_> {
    pub(super) fn omits_attachment(&self, attachment: &Attachment) -> bool {
        self.omits_hints && METADATA.contains(&&attachment.kind[..])
    }

    /// A function's own attributes stay, since the code generator reads some, such as `nounwind`.
    pub(super) fn omits_attribute(&self, slot: Slot, attribute: &Attribute) -> bool {
        self.omits_hints
            && !matches!(slot, Slot::Function)
            && attribute::find(attribute.name())
                .is_some_and(|row| matches!(row.fallback, Fallback::Omit))
    }

    /// Whether to leave out a declaration, and the calls to it.
    pub(super) fn omits_global(&self, id: GlobalId) -> bool {
        let global = &self.plan.tables.globals[id];
        self.omits_hints
            && (matches!(global.kind, GlobalKind::Undefined) || self.declares_intrinsic(global))
            && (global.name.text().and_then(intrinsic::find))
                .is_some_and(|it| it.has(Property::MarksLifetime))
    }

    /// `operands` are those of a `call`'s step, which start with its callee.
    pub(crate) fn omits_call(&self, operands: &[i32]) -> bool {
        self.omits_hints
            && operands[0] < 0
            && matches!(self.plan.operands[!operands[0] as usize].value, Value::Global(id) if self.omits_global(id))
    }
}
