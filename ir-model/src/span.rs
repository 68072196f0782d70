//! Places in the text.

use nanoserde::{DeBin, DeBinErr, SerBin};

/// A range of bytes. Each source has its own stretch of one offset space, so a span also names its source.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The first byte.
    pub start: u32,
    /// One past the last byte.
    pub end: u32,
}

impl Span {
    /// Whether another span starts inside this one.
    pub fn contains(self, other: Span) -> bool {
        (self.start..self.end).contains(&other.start)
    }

    /// From the start of this span to the end of `last`.
    pub fn to(self, last: Span) -> Span {
        Span {
            start: self.start,
            end: last.end,
        }
    }
}

/// Spans mean nothing at run time, so a plan does not store them.
impl SerBin for Span {
    fn ser_bin(&self, _: &mut Vec<u8>) {}
}

impl DeBin for Span {
    fn de_bin(_: &mut usize, _: &[u8]) -> Result<Self, DeBinErr> {
        Ok(Span::default())
    }
}
