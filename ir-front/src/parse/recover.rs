//! Finding the next instruction or top-level entity after a mistake.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;

use super::{Parsed, Parser};
use crate::lex::{Kind, Token};

impl Parser<'_> {
    /// Whether a top-level entity starts this far ahead, or the text ends there.
    pub(super) fn entity_at(&self, ahead: usize) -> bool {
        let assigned = matches!(self.peek(ahead + 1).kind, Kind::Equals);
        match self.peek(ahead).kind {
            Kind::End => true,
            Kind::Comdat | Kind::MetadataName | Kind::Node | Kind::Summary => assigned,
            Kind::Global => assigned && !self.opcode_at(ahead + 2),
            Kind::Local => {
                assigned && matches!(self.peek_word(ahead + 2), "type" | "global" | "constant")
            }
            Kind::Word => match self.peek_word(ahead) {
                "define" | "declare" | "attributes" | "source_filename" | "module"
                | "uselistorder_bb" => true,
                "target" => self.peek(ahead + 1).kind == Kind::Word,
                _ => false,
            },
            _ => false,
        }
    }

    /// Whether the word this far ahead can start an instruction.
    pub(super) fn opcode_at(&self, ahead: usize) -> bool {
        match self.peek_word(ahead) {
            "" => false,
            "tail" | "musttail" | "notail" | "uselistorder" => true,
            word => is_funclet(word) || Opcode::from_keyword(word.as_bytes()).is_some(),
        }
    }

    /// Whether the current token is a name that is being defined.
    pub(super) fn at_assignment(&self) -> bool {
        matches!(self.peek(1).kind, Kind::Equals)
    }

    /// Whether the current token, where a value is expected, starts the next statement instead. If the `=` is
    /// on the next line, this token is the value, and that statement lacks its name.
    pub(super) fn at_next_assignment(&self) -> bool {
        self.at_assignment() && !self.peek(1).starts_line
    }

    /// Whether the text here is like `%x add`.
    pub(super) fn at_result_without_equals(&self) -> bool {
        self.at(Kind::Local) && !self.peek(1).starts_line && self.opcode_at(1)
    }

    /// Whether an instruction, a label or an entity seems to start here, or a function to end.
    pub(super) fn at_boundary(&self) -> bool {
        let before = self.tokens[self.at.saturating_sub(1)];
        let own_line = self.token.starts_line;
        match self.token.kind {
            Kind::Local | Kind::Global if self.at_assignment() => true,
            Kind::Local if let Some(count) = self.several_results() => {
                self.peek_word(2 * count) == "rust"
            }
            Kind::Record => true,
            Kind::Local if own_line && self.at_result_without_equals() => true,
            Kind::Local | Kind::Word if matches!(self.peek(1).kind, Kind::Colon) => own_line,
            // Fields such as `line:` and `argmem:` look like labels.
            Kind::Label => own_line || !matches!(before.kind, Kind::OpenParen | Kind::Comma),
            Kind::CloseBrace => self.entity_at(1) || (own_line && self.peek(1).starts_line),
            Kind::Word if self.at_structured() => true,
            Kind::Word if self.opcode_at(0) => {
                let continues = before.kind == Kind::Equals
                    || matches!(
                        self.word_of(before),
                        "tail" | "musttail" | "notail" | "call"
                    );
                // An opcode with a result may also be a constant expression or an `atomicrmw` operation, so
                // only the others surely start a statement.
                let plain = matches!(
                    self.word,
                    "store" | "fence" | "call" | "tail" | "rust" | "yield"
                ) || Opcode::from_keyword(self.word.as_bytes())
                    .is_some_and(Opcode::is_terminator);
                !continues && (plain || (own_line && self.peek(1).kind != Kind::OpenParen))
            }
            _ => self.entity_at(0),
        }
    }

    /// Skips the rest of the instruction whose first token has this index.
    pub(super) fn skip_statement(&mut self, first: usize) {
        self.seek(self.at.max(first + 1));
        let balance = |token: &Token| match token.kind {
            Kind::OpenBrace => 1,
            Kind::CloseBrace => -1,
            _ => 0,
        };
        // In the braces of an `if` or a loop, a `}` that the statement did not open ends it.
        let mut open: isize = self.tokens[first..self.at].iter().map(balance).sum();
        while !(self.at_boundary() || (self.depth > 0 && open <= 0 && self.at(Kind::CloseBrace))) {
            open += balance(&self.bump());
        }
    }

    /// Skips the rest of the entity whose first token has this index.
    pub(super) fn skip_entity(&mut self, first: usize) {
        self.seek(self.at.max(first + 1));
        while !self.entity_at(0) {
            self.bump();
        }
    }

    /// Skips `( … )`, whatever is inside.
    pub(super) fn skip_parentheses(&mut self) -> Parsed {
        let open = self.expect(Kind::OpenParen)?.span;
        let mut depth = 1;
        while depth > 0 {
            match self.token.kind {
                Kind::OpenParen => depth += 1,
                Kind::CloseParen => depth -= 1,
                Kind::Splice | Kind::Hole => {
                    return self.fail(self.token.span, "nothing can be spliced here");
                }
                _ if self.at(Kind::End) || self.at_assignment() => {
                    return self.fail(open, "this `(` has no closing `)`");
                }
                _ => {}
            }
            self.bump();
        }
        Ok(())
    }
}

/// Whether a word is an instruction of Windows' exception handling.
pub(super) fn is_funclet(word: &str) -> bool {
    matches!(
        word,
        "catchswitch" | "catchpad" | "cleanuppad" | "catchret" | "cleanupret"
    )
}
