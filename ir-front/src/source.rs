//! The text that IR is read from, and positions in it.

use std::ops::Range;
use std::sync::OnceLock;

pub use ir_model::Span;
use ir_model::SpliceId;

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
    /// The parts of the text that are Rust, in order. The lexer makes one token of each.
    pub opaque: Vec<(Range<usize>, Opaque)>,
}

/// A piece of Rust in the middle of IR.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Opaque {
    /// `#name` or `#{expression}`. Splices are numbered from 0 in the order of the text.
    Splice(SpliceId),
    /// `#<T>` or `#<T>.field`, which is numbered as a splice.
    RustType(SpliceId),
    /// The `.field` of a `getelementptr`, likewise.
    Field(SpliceId),
    /// The `{ … }` of a `rust` hole. Holes are numbered from 0 in the order of the text.
    Hole(u32),
    /// `#(`
    RepeatOpen,
    /// `)*` or `),*`
    RepeatClose,
}

/// The most IR that one `ir!` accepts, in bytes.
pub const MAX_BYTES: usize = 16 << 20;

/// Line and column are cached at every multiple of this many bytes. A cache for each line would not do, as
/// one line may hold a whole module.
const STRIDE: usize = 32;

impl Source {
    /// The whole of a file.
    pub fn file(name: impl Into<String>, text: impl Into<Vec<u8>>) -> Self {
        Self {
            file: name.into(),
            line: 1,
            text: text.into(),
            ..Self::default()
        }
    }

    /// Moves a line and a column over a range of the text.
    fn advance(&self, (mut line, mut column): (u32, u32), range: Range<usize>) -> (u32, u32) {
        let text = self.text.as_slice();
        let mut at = range.start;
        while at < range.end {
            match text[at] {
                b'\r' if text.get(at + 1) == Some(&b'\n') => {}
                b'\n' | b'\r' => (line, column) = (line + 1, 1),
                0x80..0xC0 => {}
                _ => column += 1,
            }
            at += 1;
        }
        (line, column)
    }

    /// The line and column at each multiple of [`STRIDE`].
    fn checkpoints(&self) -> Vec<(u32, u32)> {
        let mut checkpoints = vec![(self.line.max(1), self.column + 1)];
        for index in 0..self.text.len() / STRIDE {
            checkpoints
                .push(self.advance(checkpoints[index], index * STRIDE..(index + 1) * STRIDE));
        }
        checkpoints
    }
}

/// The sources that make up one module or fragment.
#[derive(Clone, Debug, Default)]
pub struct Sources {
    entries: Vec<Entry>,
    /// The names of the module's Rust parameters, for advice on one that is written without its `#`.
    pub parameters: Vec<String>,
}

#[derive(Clone, Debug)]
struct Entry {
    start: u32,
    source: Source,
    checkpoints: OnceLock<Vec<(u32, u32)>>,
}

impl Sources {
    /// Appends a source and gives the offset of its first byte. Unless rustc has lexed the text,
    /// its Unicode spaces are normalised first, and spans refer to the result.
    pub fn add(&mut self, mut source: Source) -> u32 {
        let is_pasted = !source.from_tokens && source.opaque.is_empty();
        if is_pasted && source.text.len() <= MAX_BYTES && !source.text.is_ascii() {
            source.text = crate::spaces::normalise(&source.text);
        }
        // The gap keeps the end of one source apart from the start of the next.
        let start = self.entries.last().map_or(1, |last| {
            let end = last.start as usize + last.source.text.len();
            u32::try_from(end + 1).unwrap_or(u32::MAX)
        });
        self.entries.push(Entry {
            start,
            source,
            checkpoints: OnceLock::new(),
        });
        start
    }

    /// Each source, with the offset of its first byte.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &Source)> {
        self.entries
            .iter()
            .map(|entry| (entry.start, &entry.source))
    }

    /// The source that a span starts in, and the span's bytes within it.
    pub fn find(&self, span: Span) -> Option<(&Source, Range<usize>)> {
        let (index, range) = self.resolve(span)?;
        Some((&self.entries[index].source, range))
    }

    /// The text of a span.
    pub fn text(&self, span: Span) -> &[u8] {
        match self.find(span) {
            Some((source, range)) => &source.text[range],
            None => &[],
        }
    }

    /// Where a span starts.
    pub fn locate(&self, span: Span) -> LineColumn {
        let Some((source, Range { start, .. })) = self.resolve(span) else {
            return LineColumn {
                source: 0,
                line: 1,
                column: 1,
            };
        };
        let entry = &self.entries[source];
        let checkpoint =
            entry.checkpoints.get_or_init(|| entry.source.checkpoints())[start / STRIDE];
        let (line, column) = entry
            .source
            .advance(checkpoint, start - start % STRIDE..start);
        LineColumn {
            source,
            line,
            column,
        }
    }

    fn resolve(&self, span: Span) -> Option<(usize, Range<usize>)> {
        let after = self
            .entries
            .partition_point(|entry| entry.start <= span.start);
        let index = after.saturating_sub(1);
        let entry = self.entries.get(index)?;
        let within =
            |at: u32| (at.saturating_sub(entry.start) as usize).min(entry.source.text.len());
        Some((index, within(span.start)..within(span.end.max(span.start))))
    }
}

impl From<Source> for Sources {
    fn from(source: Source) -> Self {
        let mut sources = Self::default();
        sources.add(source);
        sources
    }
}

/// A place in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LineColumn {
    /// The index of the source, in the order of [`Sources::iter`].
    pub source: usize,
    /// The line, from 1.
    pub line: u32,
    /// The column in characters, from 1.
    pub column: u32,
}
