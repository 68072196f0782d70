//! Calling conventions.

use ir_model::convention;

use super::{Parsed, Parser};
use crate::lex::{Kind, literal};

const MAX: u64 = 1023;

/// The number of `riscv_vls_cc(32)`. Each doubling of the length adds one.
const RISCV_VLS: u32 = 112;

impl Parser<'_> {
    /// Reads a convention, if there is one, and gives LLVM's number for it.
    pub(super) fn convention(&mut self) -> Parsed<Option<u32>> {
        if !self.at(Kind::Word) || self.at_type_word() {
            return Ok(None);
        }
        if self.eat_word("cc") {
            return self
                .unsigned("a convention's number", MAX)
                .map(|number| Some(number as u32));
        }
        if self.eat_word("riscv_vls_cc") {
            return self
                .vector_length()
                .map(|length| Some(RISCV_VLS + (length / 32).ilog2()));
        }
        let number = match self
            .word
            .strip_prefix("cc")
            .and_then(|digits| literal::unsigned(digits.as_bytes()))
        {
            Some(number @ 0..=MAX) => Some(number as u32),
            _ => convention::all()
                .find(|(word, _)| *word == self.word)
                .map(|(_, number)| number),
        };
        if number.is_some() {
            self.bump();
        }
        Ok(number)
    }

    fn vector_length(&mut self) -> Parsed<u64> {
        if !self.at(Kind::OpenParen) {
            return Ok(128);
        }
        self.parenthesised(|parser| match parser.unsigned("a vector length", 65536)? {
            length @ 32.. if length.is_power_of_two() => Ok(length),
            _ => parser.fail(
                parser.previous,
                "this length is a power of two from 32 to 65536",
            ),
        })
    }
}
