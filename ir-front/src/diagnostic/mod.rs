//! Mistakes, and where they are.

mod render;
mod suggest;

pub use suggest::nearest;
pub(crate) use suggest::{Suggester, nearest_intrinsic};

use crate::source::Span;

/// A text with more mistakes than this is probably not IR, and rustc would take minutes to print them.
const MOST_SHOWN: usize = 1000;

/// One mistake in the IR.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// The smallest offending token.
    pub span: Span,
    /// What was expected, what was found, and the fix where one is evident.
    pub message: String,
    /// Related places, such as "`%n` is defined" and where that is.
    pub notes: Vec<(Span, String)>,
}

/// The mistakes found so far. Every stage adds to it and carries on.
#[derive(Clone, Debug, Default)]
pub struct Diagnostics {
    list: Vec<Diagnostic>,
}

/// The offsets at which the reported mistakes start, sorted.
pub(crate) struct Places(Vec<u32>);

impl Places {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn any_within(&self, span: Span) -> bool {
        let first = self.0.partition_point(|&start| start < span.start);
        self.0.get(first).is_some_and(|&start| start < span.end)
    }
}

impl Diagnostic {
    /// Adds a related place. Its position is appended to the text: "`%n` is defined" at line 3.
    pub fn note(&mut self, span: Span, text: impl Into<String>) -> &mut Self {
        self.notes.push((span, text.into()));
        self
    }
}

impl Diagnostics {
    /// Reports a mistake.
    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.list.push_mut(Diagnostic {
            span,
            message: message.into(),
            notes: Vec::new(),
        })
    }

    /// Whether nothing has been reported.
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    /// Where the mistakes so far are.
    pub(crate) fn places(&mut self) -> Places {
        self.sort();
        Places(self.list.iter().map(|it| it.span.start).collect())
    }

    fn sort(&mut self) {
        self.list.sort_by_key(|diagnostic| diagnostic.span);
    }

    /// The mistakes, in the order of the text.
    pub fn into_sorted(mut self) -> Vec<Diagnostic> {
        self.sort();
        if let Some(first_hidden) = self.list.get(MOST_SHOWN) {
            let (span, hidden) = (first_hidden.span, self.list.len() - MOST_SHOWN);
            self.list.truncate(MOST_SHOWN);
            self.error(
                span,
                format!("{hidden} more mistakes, from here on, are not shown"),
            );
        }
        self.list
    }
}
