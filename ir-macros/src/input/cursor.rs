//! A walk over token trees, in which delimiters are tokens like any other.

use proc_macro2::{Delimiter, Group, LineColumn, Span, TokenTree};

use super::place::Place;
use super::tokens::Tokens;

/// The next thing in the walk.
pub enum Next {
    /// A token. A group is walked only if it is then [entered](Cursor::enter).
    Token(TokenTree),
    /// The end of a group.
    Close(Close),
}

/// The end of a group that was entered.
#[derive(Clone, Copy)]
pub struct Close {
    pub delimiter: Delimiter,
    pub span: Span,
    /// Whether the group is the `( … )` of a repetition.
    pub repeats: bool,
}

/// The position of the walk. It keeps its own stack, so deep nesting costs no recursion.
pub struct Cursor {
    current: Frame,
    outer: Vec<Frame>,
}

struct Frame {
    tokens: std::vec::IntoIter<TokenTree>,
    /// As in [`Tokens`].
    places: Vec<Option<Place>>,
    close: Option<Close>,
    /// The line on which the group ends. Tokens from further down were passed in through a macro.
    last_line: usize,
    /// A token with at least this many after it in the group is not asked for its position.
    unplaced_above: usize,
}

impl Cursor {
    pub fn new(Tokens { list, places }: Tokens) -> Self {
        let current = Frame {
            last_line: list.last().map_or(0, |last| last.span().end().line),
            tokens: list.into_iter(),
            places,
            close: None,
            unplaced_above: usize::MAX,
        };
        Self {
            current,
            outer: Vec::new(),
        }
    }

    /// The tokens that are left in the current group.
    pub fn rest(&self) -> &[TokenTree] {
        self.current.tokens.as_slice()
    }

    /// The place of the token that was just passed, if it is known without asking rustc. At either end of a group, that
    /// token is the whole group.
    pub fn last_place(&self) -> Option<Place> {
        *self.current.places.get(self.rest().len())?
    }

    /// As [`Self::last_place`], for the token that comes next.
    pub fn next_place(&self) -> Option<Place> {
        *self.current.places.get(self.rest().len().checked_sub(1)?)?
    }

    pub fn skip(&mut self, count: usize) {
        self.current.tokens.by_ref().take(count).for_each(drop);
    }

    pub fn next(&mut self) -> Option<Next> {
        if let Some(token) = self.current.tokens.next() {
            return Some(Next::Token(token));
        }
        let close = self.current.close?;
        self.current = self.outer.pop()?;
        Some(Next::Close(close))
    }

    /// Walks the group that was just passed, whose opening bracket is at `start`.
    pub fn enter(&mut self, group: &Group, start: Option<LineColumn>, repeats: bool) {
        let Tokens { list, places } = Tokens::starting_at(group, start);
        let (delimiter, span) = (group.delimiter(), group.span_close());
        let last_line = match delimiter {
            _ if self.is_unplaced() => 0,
            Delimiter::None => self.current.last_line,
            _ => {
                self.last_place()
                    .map_or_else(|| span.start(), |place| place.end)
                    .line
            }
        };
        let inner = Frame {
            tokens: list.into_iter(),
            places,
            close: Some(Close {
                delimiter,
                span,
                repeats,
            }),
            last_line,
            unplaced_above: if self.is_unplaced() { 0 } else { usize::MAX },
        };
        self.outer.push(std::mem::replace(&mut self.current, inner));
    }

    pub fn last_line(&self) -> usize {
        self.current.last_line
    }

    /// Whether the last token lies on the far part of a long line.
    pub fn is_unplaced(&self) -> bool {
        self.rest().len() >= self.current.unplaced_above
    }

    /// Does without positions for the rest of this line. rustc takes time in proportion to a token's
    /// column to find one, which would make a table on one line quadratic.
    pub fn stop_placing(&mut self, line: usize) {
        let on_line = self
            .rest()
            .partition_point(|token| token.span().end().line <= line);
        self.current.unplaced_above = self.rest().len() - on_line;
    }

    pub fn resume_placing(&mut self) {
        self.current.unplaced_above = usize::MAX;
    }

    /// How many groups are open.
    pub fn depth(&self) -> usize {
        self.outer.len()
    }
}
