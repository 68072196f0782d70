//! Lays tokens out as text, on the lines and in the columns where Rust has them.

use std::ops::Range;

use ir_front::source::{Opaque, Source};
use proc_macro2::Span;

use super::Input;
use super::place::Place;

/// Wider gaps come from tokens that a macro has moved.
const WIDEST_GAP: usize = 120;

/// The source that is being written.
#[derive(Default)]
pub struct Text {
    source: Source,
    marks: Vec<(u32, Span)>,
    /// The line of the Rust file that the text has reached.
    line: usize,
}

impl Text {
    pub fn is_empty(&self) -> bool {
        self.marks.is_empty()
    }

    pub fn len(&self) -> usize {
        self.source.text.len()
    }

    pub fn last_span(&self) -> Option<Span> {
        self.marks.last().map(|(_, span)| *span)
    }

    /// Moves from one token to the next, which lies in a group that ends on `last_line`.
    pub fn separate(&mut self, from: Option<Place>, to: Option<Place>, last_line: usize) {
        let (Some(from), Some(to)) = (from, to) else {
            return self.pad(b' ', 1);
        };
        let line = to.start.line;
        let breaks = if line > self.line && line <= last_line {
            line - self.line
        } else {
            // Tokens that came through a macro still break where their own lines do.
            usize::from(matches!(line.wrapping_sub(from.end.line), 1 | 2))
        };
        if breaks > 0 {
            self.line += breaks;
            self.pad(b'\n', breaks);
            self.pad(b' ', to.start.column.min(WIDEST_GAP));
        } else if line == from.end.line {
            let width = to.start.column.saturating_sub(from.end.column);
            self.pad(b' ', width.clamp(1, WIDEST_GAP));
        } else {
            self.pad(b' ', 1);
        }
    }

    pub fn push(&mut self, spelling: &str, span: Span) {
        if self.is_empty() {
            let start = span.start();
            self.line = start.line;
            self.source.file = span.file();
            self.source.line = start.line as u32;
            self.source.column = start.column as u32;
            self.source.from_tokens = true;
        }
        self.marks.push((self.len() as u32, span));
        self.source.text.extend_from_slice(spelling.as_bytes());
    }

    pub fn make_opaque(&mut self, range: Range<usize>, opaque: Opaque) {
        self.source.opaque.push((range, opaque));
    }

    /// Hands the source over, unless nothing was written.
    pub fn add_to(self, input: &mut Input) {
        if !self.is_empty() {
            let start = input.sources.add(self.source);
            let marks = self.marks.into_iter();
            input
                .marks
                .extend(marks.map(|(offset, span)| (start + offset, span)));
        }
    }

    fn pad(&mut self, byte: u8, count: usize) {
        self.source.text.resize(self.len() + count, byte);
    }
}
