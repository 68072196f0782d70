//! The text that IR is read from, and positions in it.

use std::ops::Range;

use nanoserde::{DeBin, DeBinErr, SerBin};

use crate::model::SpliceId;

/// A range of bytes. Each [`Source`] has its own stretch of one offset space, so a span also names its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span {
            start: self.start,
            end: last.end,
        }
    }
}

/// Spans mean nothing at run time, so they take no room in a plan.
impl SerBin for Span {
    fn ser_bin(&self, _: &mut Vec<u8>) {}
}

impl DeBin for Span {
    fn de_bin(_: &mut usize, _: &[u8]) -> Result<Self, DeBinErr> {
        Ok(Span::default())
    }
}

/// One piece of IR text: a file, a string, or Rust tokens that the macro has spelled out.
#[derive(Clone, Debug, Default)]
pub struct Source {
    /// The file to name in messages.
    pub file: String,
    /// The line of that file on which the text starts, from 1.
    pub line: u32,
    /// How many characters of that line come before the text.
    pub column: u32,
    /// The text, in any encoding that extends ASCII.
    pub text: Vec<u8>,
    /// Whether the text was Rust tokens, where a `c"…"` one byte short gets the final NUL.
    pub from_tokens: bool,
    /// The stretches of the text that are Rust, in order. The lexer makes one token of each.
    pub opaque: Vec<(Range<usize>, Opaque)>,
}

/// A piece of Rust in the middle of IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    /// `#name` or `#{expression}`. Splices are numbered from 0 in the order of the text.
    Splice(SpliceId),
    /// The `{ … }` of a `rust` hole. Holes are numbered from 0 in the order of the text.
    Hole(u32),
    /// `#(`
    RepeatOpen,
    /// `)*` or `),*`
    RepeatClose,
}

/// The sources that make up one module or fragment.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    sources: Vec<(u32, Source)>,
}

impl Sources {
    /// Appends a source and gives the offset of its first byte.
    pub fn add(&mut self, source: Source) -> u32 {
        // The gap keeps the end of one source apart from the start of the next.
        let start = self
            .sources
            .last()
            .map_or(1, |(start, last)| start + last.text.len() as u32 + 1);
        self.sources.push((start, source));
        start
    }

    /// Each source, with the offset of its first byte.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Source)> {
        self.sources.iter().map(|(start, source)| (*start, source))
    }

    /// Where a span starts.
    pub fn locate(&self, span: Span) -> Position {
        let _ = span;
        todo!()
    }
}

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The index of the source, in the order of [`Sources::iter`].
    pub source: usize,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}
