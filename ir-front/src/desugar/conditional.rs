//! `if` and `else`.

use ir_model::{LocalId, Operand};

use super::lowering::Lowering;

/// An `if` whose last `}` is still to come.
pub(super) struct OpenIf {
    /// Where control goes if the latest condition is false.
    otherwise: LocalId,
    end: LocalId,
}

impl Lowering<'_> {
    pub fn start_if(&mut self, mut condition: Operand, has_else: bool, is_chained: bool) {
        let prefix = self.prefix("if");
        let end = match self.ifs.pop_if(|_| is_chained) {
            Some(chain) => chain.end,
            None => {
                self.open_braces();
                self.new_label(format!("{prefix}.end"))
            }
        };
        let then = self.new_label(format!("{prefix}.then"));
        let otherwise = match has_else {
            true => self.new_label(format!("{prefix}.else")),
            false => end,
        };
        self.load_variables(&mut condition);
        self.branch(condition, then, otherwise);
        self.start_block(then);
        self.ifs.push(OpenIf { otherwise, end });
    }

    pub fn start_else(&mut self) {
        let OpenIf { otherwise, end } = self.ifs[self.ifs.len() - 1];
        self.jump_if_open(end);
        self.close_braces();
        self.open_braces();
        self.start_block(otherwise);
    }

    pub fn end_if(&mut self) {
        let OpenIf { end, .. } = self.ifs.pop().expect("the parser pairs braces");
        self.jump_if_open(end);
        self.close_braces();
        self.start_block_if_used(end);
    }
}
