//! Moving over tokens, and saying what was expected.

use ir_model::keyword::Keyword;
use ir_model::{Bytes, Int, MAX_DEPTH, Text, too_deep};

use super::{Parsed, Parser, Reported};
use crate::diagnostic::Diagnostic;
use crate::lex::{Kind, Token, literal};
use crate::source::Span;

/// How much of the source a message quotes.
const LONGEST_QUOTE: usize = 60;

impl<'a> Parser<'a> {
    pub(super) fn seek(&mut self, index: usize) {
        self.at = if index < self.tokens.len() {
            index
        } else {
            self.tokens.len() - 1
        };
        self.token = self.tokens[self.at];
        self.word = self.word_of(self.token);
        if self.at > 0 {
            self.previous = self.tokens[self.at - 1].span;
        }
    }

    /// Moves on, and gives the token that was current.
    pub(super) fn bump(&mut self) -> Token {
        let token = self.token;
        self.seek(self.at + 1);
        token
    }

    pub(super) fn peek(&self, ahead: usize) -> Token {
        let index = self.at + ahead;
        self.tokens[if index < self.tokens.len() {
            index
        } else {
            self.tokens.len() - 1
        }]
    }

    pub(super) fn peek_word(&self, ahead: usize) -> &'a str {
        self.word_of(self.peek(ahead))
    }

    pub(super) fn word_of(&self, token: Token) -> &'a str {
        match token.kind {
            Kind::Word => str::from_utf8(self.slice(token.span)).unwrap_or_default(),
            _ => "",
        }
    }

    #[inline(always)]
    pub(super) fn slice(&self, span: Span) -> &'a [u8] {
        &self.text[span.start as usize..span.end as usize]
    }

    /// Source text for a message: on one line, and cut short if it is long.
    pub(super) fn quote(&self, span: Span) -> String {
        let text = self.slice(span);
        let shown = String::from_utf8_lossy(&text[..text.len().min(LONGEST_QUOTE)]);
        let words: Vec<_> = shown.split_ascii_whitespace().collect();
        let ellipsis = if text.len() > LONGEST_QUOTE {
            "…"
        } else {
            ""
        };
        words.join(" ").replace(char::is_control, "\u{FFFD}") + ellipsis
    }

    /// From `first` to the last token that was read.
    pub(super) fn since(&self, first: Span) -> Span {
        Span {
            start: first.start,
            end: self.previous.end.max(first.end),
        }
    }

    #[inline(always)]
    pub(super) fn at(&self, kind: Kind) -> bool {
        self.token.kind as u8 == kind as u8
    }

    pub(super) fn eat(&mut self, kind: Kind) -> bool {
        let found = self.at(kind);
        if found {
            self.bump();
        }
        found
    }

    pub(super) fn eat_word(&mut self, word: &str) -> bool {
        let found = self.word == word;
        if found {
            self.bump();
        }
        found
    }

    pub(super) fn expect(&mut self, kind: Kind) -> Parsed<Token> {
        match self.at(kind) {
            true => Ok(self.bump()),
            false => self.expected(kind.describe()),
        }
    }

    pub(super) fn comma(&mut self) -> Parsed {
        self.expect(Kind::Comma).map(drop)
    }

    pub(super) fn expect_word(&mut self, word: &str) -> Parsed {
        match self.eat_word(word) {
            true => Ok(()),
            false => self.expected(&format!("`{word}`")),
        }
    }

    pub(super) fn eat_keyword<K: Keyword>(&mut self) -> Option<K> {
        if !self.at(Kind::Word) {
            return None;
        }
        let keyword = K::from_keyword(self.word.as_bytes())?;
        self.bump();
        Some(keyword)
    }

    /// Reads one of the words of `K`, which a message calls `what`.
    pub(super) fn keyword<K: Keyword>(&mut self, what: &str) -> Parsed<K> {
        match self.eat_keyword() {
            Some(keyword) => Ok(keyword),
            None => self.expected_one_of(what, &spellings::<K>().collect::<Vec<_>>()),
        }
    }

    /// Reads one of `words`, and gives its index.
    pub(super) fn one_of(&mut self, what: &str, words: &[&'static str]) -> Parsed<usize> {
        match words.iter().position(|word| self.eat_word(word)) {
            Some(index) => Ok(index),
            None => self.expected_one_of(what, words),
        }
    }

    pub(super) fn string(&mut self) -> Parsed<Bytes> {
        let token = self.expect(Kind::String)?;
        Ok(literal::unescape(self.slice(token.span)))
    }

    pub(super) fn located_string(&mut self) -> Parsed<Text> {
        Ok(Text {
            bytes: self.string()?,
            span: self.previous,
        })
    }

    pub(super) fn int(&mut self) -> Parsed<Int> {
        let span = self.expect(Kind::Int)?.span;
        literal::int(self.slice(span)).or_else(|message| self.fail(span, message))
    }

    /// Reads an integer from 0 to `max`, which a message calls `what`.
    pub(super) fn unsigned(&mut self, what: &str, max: u64) -> Parsed<u64> {
        if !self.at(Kind::Int) {
            return self.expected(what);
        }
        match self.int()? {
            Int::Small(value) if (0..=max.into()).contains(&value) => Ok(value as u64),
            _ => {
                let found = self.quote(self.previous);
                self.fail(
                    self.previous,
                    format!("expected {what} from 0 to {max}, found `{found}`"),
                )
            }
        }
    }

    pub(super) fn parenthesised<T>(
        &mut self,
        inside: impl FnOnce(&mut Self) -> Parsed<T>,
    ) -> Parsed<T> {
        self.expect(Kind::OpenParen)?;
        let value = inside(self)?;
        self.expect(Kind::CloseParen)?;
        Ok(value)
    }

    /// Reads items with commas between them, and then `close`.
    pub(super) fn list(
        &mut self,
        close: Kind,
        item: &mut dyn FnMut(&mut Self) -> Parsed,
    ) -> Parsed {
        while !self.eat(close) {
            item(self)?;
            self.separator(close)?;
        }
        Ok(())
    }

    /// Reads what follows an item of a list. Beside a repetition, the comma may be inside it.
    pub(super) fn separator(&mut self, close: Kind) -> Parsed {
        if self.eat(Kind::Comma) {
            if self.at(close) && close != Kind::RepeatClose {
                self.error(self.previous, "a list does not end with a comma; remove it");
            }
        } else if !self.at(close) && !self.beside_repetition() {
            return self.expected(&format!("`,` or {}", close.describe()));
        }
        Ok(())
    }

    /// Reads a construct that can nest, and enforces the limit on depth.
    pub(super) fn nested<T>(&mut self, inside: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        if self.depth == MAX_DEPTH {
            return self.too_deep(self.token.span);
        }
        self.depth += 1;
        let value = inside(self);
        self.depth -= 1;
        value
    }

    pub(super) fn too_deep<T>(&mut self, span: Span) -> Parsed<T> {
        self.fail(span, too_deep())
    }

    /// Reports a mistake that parsing can go on from.
    pub(super) fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.diagnostics.error(span, message)
    }

    /// Reports a mistake and gives up.
    pub(super) fn fail<T>(&mut self, span: Span, message: impl Into<String>) -> Parsed<T> {
        self.error(span, message);
        Err(Reported)
    }

    /// Gives up, as the current token is not `what`.
    pub(super) fn expected<T>(&mut self, what: &str) -> Parsed<T> {
        self.report_expected(what);
        Err(Reported)
    }

    pub(super) fn report_expected(&mut self, what: &str) {
        if self.at(Kind::Broken) || self.follows(Kind::Broken) {
            return;
        }
        // What is missing belongs to the line above, not to the statement that comes next.
        if self.at > 0 && self.token.starts_line && self.at_boundary() {
            let last = self.quote(self.previous);
            self.error(self.previous, format!("expected {what} after `{last}`"));
        } else {
            self.report_found(what);
        }
    }

    /// Reports that `what` was expected, at the current token.
    pub(super) fn report_found(&mut self, what: &str) {
        let message = match self.token.kind {
            Kind::Broken => return,
            // Its `#(` has been reported, or passed over after another mistake.
            Kind::RepeatClose if self.repetition.is_none() => return,
            Kind::End => format!("expected {what}"),
            _ => format!(
                "expected {what}, found `{}`{}",
                self.quote(self.token.span),
                self.stray_advice()
            ),
        };
        self.error(self.token.span, message);
    }

    pub(super) fn follows(&self, kind: Kind) -> bool {
        self.at > 0 && self.tokens[self.at - 1].kind == kind
    }

    pub(super) fn expected_one_of<T>(&mut self, what: &str, words: &[&'static str]) -> Parsed<T> {
        match self.nearest(words.iter().copied()) {
            Some(near) => {
                let message = format!(
                    "expected {what}, found `{}`; did you mean `{near}`?",
                    self.word
                );
                self.fail(self.token.span, message)
            }
            None => self.expected(&format!("{what} (`{}`)", words.join("`, `"))),
        }
    }

    /// The word that the current one may be a typo of.
    pub(super) fn nearest(
        &mut self,
        words: impl IntoIterator<Item = &'static str>,
    ) -> Option<&'static str> {
        self.suggester
            .nearest(self.word.as_bytes(), &mut words.into_iter())
    }

    /// Reports a construct that `ir!` does not support, only at its first use.
    pub(super) fn refuse(&mut self, span: Span, construct: &'static str) {
        if !self.refused.contains(&construct) {
            self.refused.push(construct);
            self.error(span, format!("`ir!` does not support {construct}"));
        }
    }
}

/// The words of `K`.
pub(super) fn spellings<K: Keyword>() -> impl Iterator<Item = &'static str> {
    K::ALL
        .iter()
        .map(|keyword| keyword.keyword())
        .filter(|word| !word.is_empty())
}
