//! Terminators, the entry block, and `blockaddress`.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::{Block, Body, GlobalKind, Instruction, Name, Operand, TypeId};

use super::checker::{Checker, Code};
use crate::analysis::cfg::targets;

impl Checker<'_> {
    pub(super) fn blocks(&mut self, code: Code<'_>) {
        let body = code.body;
        for (index, block) in body.blocks.iter().enumerate() {
            let may_stay_open = body.function.is_none() && index + 1 == body.blocks.len();
            if !may_stay_open && !body.damaged && !is_closed(block) {
                self.unterminated(code, index);
            }
        }
        if code.flow.cfg.predecessors.first().is_none_or(Vec::is_empty) {
            return;
        }
        for (_, jump) in code.instructions() {
            for (target, operand) in targets(body, jump) {
                if target == 0 && jump.opcode.is_terminator() {
                    self.branch_to_entry(code, operand);
                }
            }
        }
    }

    fn unterminated(&mut self, code: Code<'_>, index: usize) {
        let (label, last) = (
            code.label(index),
            code.body.blocks[index].instructions.last(),
        );
        let fix = match code.body.blocks.get(index + 1) {
            Some(_) => format!(
                "control never falls through, so end it with `br label %{}`",
                code.label(index + 1).name
            ),
            None if code
                .function
                .is_some_and(|(global, _)| self.return_type(global.ty) == TypeId::VOID) =>
            {
                "end it with `ret void`".into()
            }
            None => "end it with `ret`, `br` or `unreachable`".into(),
        };
        let error = self.error(
            label.span,
            format!("block `%{}` has no terminator; {fix}", label.name),
        );
        let before = index
            .checked_sub(1)
            .and_then(|before| code.body.blocks[before].instructions.last());
        if let (Name::Number(_), Some(before)) = (&label.name, before) {
            error.note(before.span, "it follows the end of another block");
        }
        if let Some(last) = last {
            error.note(last.span, "its last instruction is");
        }
    }

    fn branch_to_entry(&mut self, code: Code<'_>, operand: &Operand) {
        let entry = code.label(0);
        let role = if code.body.function.is_some() {
            "the entry block"
        } else {
            "the builder's own block"
        };
        let message = format!(
            "`%{}` is {role}, which nothing may branch to; start the loop in a block of its own",
            entry.name
        );
        self.error(operand.span, message)
            .note(entry.span, "it starts");
    }

    pub(super) fn block_addresses(&mut self, bodies: &[Body]) {
        let addresses = std::mem::take(&mut self.addresses);
        if addresses.is_empty() {
            return;
        }
        let mut indices = Map::default();
        for body in bodies {
            for (index, block) in body.blocks.iter().enumerate() {
                // A generated block has the name of the label before it.
                let name = &body.locals[block.label].name;
                indices.entry((body.function, name)).or_insert(index);
            }
        }
        for (span, function, label) in &addresses {
            let global = &self.tables.globals[*function];
            let name = &global.name;
            let message = match indices.get(&(Some(*function), label)) {
                Some(0) => "the entry block has no address, as nothing may branch to it".into(),
                Some(_) => continue,
                None if self.recovering || matches!(global.kind, GlobalKind::Undefined) => continue,
                None if global.function().is_some_and(|function| function.defined) => {
                    format!("`@{name}` has no block `%{label}`")
                }
                None => format!(
                    "`blockaddress` takes a function that is defined here, but `@{name}` is none"
                ),
            };
            self.error_once(*span, message);
        }
    }
}

/// Whether a block ends in a terminator, or in a `void` hole, which is expected to emit one.
pub fn is_closed(block: &Block) -> bool {
    let ends = |last: &Instruction| {
        last.opcode.is_terminator() || (last.opcode == Opcode::Rust && last.head.ty == TypeId::VOID)
    };
    block.instructions.last().is_some_and(ends)
}
