//! The words that modify an opcode.

use ir_model::Flags;
use ir_model::keyword::Keyword;
use ir_model::opcode::{Form, Opcode};

use super::Parser;
use crate::lex::Kind;

/// The flag that a word stands for, if it is one that comes right after an opcode.
pub(super) fn flag(word: &str) -> Option<Flags> {
    let &(_, flag) = Flags::WORDS.iter().find(|(name, _)| *name == word)?;
    (!flag.intersects(Flags::CLEANUP | Flags::TAIL | Flags::MUSTTAIL | Flags::NOTAIL))
        .then_some(flag)
}

impl Parser<'_> {
    /// Reads the flags of `opcode`.
    pub(super) fn flags(&mut self, opcode: Opcode) -> Flags {
        let mut flags = Flags::empty();
        while self.at(Kind::Word) && !self.at_type_word() {
            match flag(self.word) {
                Some(flag) if opcode.flags().contains(flag) => flags |= flag,
                Some(flag) => self.misplaced_flag(opcode, flag),
                None if self.misspelt_flag(opcode) => {}
                None => break,
            }
            self.bump();
        }
        if flags.contains(Flags::INBOUNDS) {
            flags |= Flags::NUSW;
        }
        flags
    }

    fn misplaced_flag(&mut self, opcode: Opcode, flag: Flags) {
        let takers = Opcode::ALL
            .iter()
            .filter(|other| other.flags().contains(flag));
        let takers: Vec<_> = takers
            .map(|other| other.keyword())
            .filter(|word| !word.starts_with('#'))
            .collect();
        let message = format!(
            "`{}` does not take `{}`, which is for `{}`",
            opcode.keyword(),
            self.word,
            takers.join("`, `")
        );
        self.error(self.token.span, message);
    }

    /// Reports the current word if it is nearly a flag of `opcode`.
    fn misspelt_flag(&mut self, opcode: Opcode) -> bool {
        if matches!(opcode.form(), Form::Compare | Form::Call) || opcode == Opcode::AtomicRmw {
            return false;
        }
        let own = Flags::WORDS
            .iter()
            .filter(|(name, _)| flag(name).is_some_and(|flag| opcode.flags().contains(flag)));
        let Some(near) = self.nearest(own.map(|(name, _)| *name)) else {
            return false;
        };
        self.error(
            self.token.span,
            format!("unknown flag `{}`; did you mean `{near}`?", self.word),
        );
        true
    }
}
