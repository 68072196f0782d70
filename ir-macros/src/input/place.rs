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
    pub fn of(span: Span, spelling: &str) -> Self {
        let start = span.start();
        // Each query is a call into the compiler, and the spelling nearly always gives the end.
        let end = if spelling.is_ascii() && !spelling.contains('\n') {
            LineColumn {
                line: start.line,
                column: start.column + spelling.len(),
            }
        } else {
            span.end()
        };
        Self { start, end }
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
