//! Decides which tokens are written with no space between them.

use proc_macro2::{Span, TokenTree};

use super::Speller;
use crate::input::place::{Gap, Place};

/// What decides whether a token joins its neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    /// `%`, `@`, `!`, `$`, `^`, `#`, or the sign of a number: it takes the next token.
    Sigil,
    /// An identifier or a number.
    Word,
    /// `.`, `-` or `$` inside a name.
    Link,
    /// `+`, which may be the sign of a number.
    Plus,
    Colon,
    CloseParenthesis,
    Other,
}

impl Speller<'_> {
    pub(super) fn write(&mut self, spelling: &str, kind: Kind, span: Span, place: Option<Place>) {
        let joins = self.joins(kind, place);
        if !joins && !self.text.is_empty() {
            self.text
                .separate(self.place, place, self.cursor.last_line());
        }
        self.text.push(spelling, span);
        self.in_name = match kind {
            Kind::Sigil => true,
            Kind::Word | Kind::Link => self.in_name && joins,
            _ => false,
        };
        (self.place, self.last, self.wants_string) = (place, kind, false);
    }

    /// Whether a token is written with no space before it.
    pub(super) fn joins(&self, kind: Kind, place: Option<Place>) -> bool {
        match (self.last, Gap::between(self.place, place), kind) {
            (Kind::Sigil, ..) | (.., Kind::Colon) | (_, Gap::None, _) => true,
            (_, Gap::Space, _) => false,
            // With no positions, join what could not stand apart: `%x.addr`, `if.then:`, `...` and `+inf`.
            (Kind::Link, _, Kind::Word | Kind::Link) | (Kind::Plus, _, Kind::Word) => true,
            (Kind::Word, _, Kind::Link) => self.in_name || self.in_label(),
            _ => false,
        }
    }

    /// Whether the tokens ahead are the rest of a label such as `for.cond.1:`.
    fn in_label(&self) -> bool {
        const LONGEST: usize = 32;
        let mut after_word = false;
        for token in self.cursor.rest().iter().take(LONGEST) {
            match token {
                TokenTree::Punct(punct) if matches!(punct.as_char(), '.' | '-') => {
                    after_word = false
                }
                TokenTree::Punct(punct) => return punct.as_char() == ':',
                TokenTree::Ident(_) | TokenTree::Literal(_) if !after_word => after_word = true,
                _ => break,
            }
        }
        false
    }
}
