//! Values that Rust code branches past. A phi's edge from a label stands for the branches that holes
//! turn out to make, so whether its value is defined on each is known only at run time.

use ir_model::LocalId;
use ir_model::hash::Set;

use super::BodyWriter;
use crate::emit::failure::{Failure, invalid};
use crate::llvm::ir::Val;

impl<'ctx> BodyWriter<'_, 'ctx> {
    /// Notes a local whose code was dropped, or that comes after Rust code that may have left its label.
    #[inline]
    pub(super) fn note_definition(&mut self, local: LocalId, value: Option<Val<'ctx>>) {
        if value.is_none() || self.body.may_have_branched {
            self.note_if_skipped(local, value);
        }
    }

    #[cold]
    fn note_if_skipped(&mut self, local: LocalId, value: Option<Val<'ctx>>) {
        let block = Some(self.body.block);
        let is_here = |value: Val<'ctx>| value.is_instruction() && value.block() == block;
        if value.is_none_or(is_here) {
            let skipped = self.body.skipped.get_or_insert_default();
            skipped.insert(local, value.and(block));
        }
    }

    /// Whether control can come to the end of `block` without defining the local.
    pub(super) fn is_skipped(&self, local: LocalId, block: Val<'ctx>) -> bool {
        let skipped = self.body.skipped.as_ref();
        let definition = skipped.and_then(|skipped| skipped.get(&local));
        definition.is_some_and(|&definition| self.has_path_to(block, definition))
    }

    pub(super) fn undefined_on_edge(&self, local: LocalId) -> Failure {
        invalid!(
            "`%{}` has no value on an edge of this `phi`, because Rust code branches past its definition; define it before that `rust` block",
            self.body.scope.locals[local].name
        )
    }

    /// Whether control can come from the fragment's start to a block without entering `avoided`.
    pub(super) fn has_path_to(&self, block: Val<'ctx>, avoided: Option<Val<'ctx>>) -> bool {
        let start = self.body.first_block;
        let (mut pending, mut seen) = (vec![block], Set::default());
        while let Some(block) = pending.pop() {
            if Some(block) == avoided {
                continue;
            }
            if block == start || Some(block) == self.body.function.entry_block() {
                return true;
            }
            pending.extend(block.predecessors().filter(|&before| seen.insert(before)));
        }
        false
    }
}
