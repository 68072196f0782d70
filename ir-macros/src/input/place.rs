//! Where tokens stand in the Rust file.

use proc_macro2::{LineColumn, Span};

/// The extent of one token.
#[derive(Clone, Copy)]
pub struct Place {
    pub start: LineColumn,
    pub end: LineColumn,
}

/// What lies between two tokens that follow each other.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Gap {
    /// Nothing: they touch.
    None,
    /// White space or a Rust comment.
    Space,
    /// They were not written side by side: a macro has put them together.
    Unknown,
}

impl Place {
    /// The place of a token with this spelling.
    ///
    /// Its span may be longer or shorter than that: rustc can give a token the span of the metavariable that it
    /// replaces. The spelling gives the end only in an editor, whose spans are empty.
    pub fn of(span: Span, spelling: &str) -> Self {
        let place = Self::asked(span);
        if place.start == place.end {
            return Self::ascii(place.start, spelling.len());
        }
        place
    }

    /// The place of this many characters on one line.
    pub fn ascii(start: LineColumn, length: usize) -> Self {
        let end = LineColumn {
            column: start.column + length,
            ..start
        };
        Self { start, end }
    }

    /// Of a group's place, the part that is its closing bracket.
    pub fn last_character(self) -> Self {
        let column = self.end.column.saturating_sub(1);
        Self::ascii(LineColumn { column, ..self.end }, 1)
    }

    /// The place of any token.
    pub fn asked(span: Span) -> Self {
        Self {
            start: span.start(),
            end: span.end(),
        }
    }
}

impl Gap {
    pub fn between(before: Option<Place>, after: Option<Place>) -> Self {
        match (before, after) {
            (Some(before), Some(after)) if before.end == after.start => Self::None,
            (Some(before), Some(after)) if before.end < after.start => Self::Space,
            _ => Self::Unknown,
        }
    }
}
