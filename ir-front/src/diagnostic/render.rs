//! A diagnostic as text.

use std::fmt::Write;
use std::ops::Range;

use unicode_width::UnicodeWidthStr;

use super::Diagnostic;
use crate::source::{Source, Sources, Span};

/// How many bytes of a long line are shown on each side of a mistake.
const CONTEXT: usize = 100;

impl Diagnostic {
    /// The message and its notes, for a mistake that rustc itself can point to.
    pub fn describe(&self, sources: &Sources) -> String {
        self.message.clone() + &self.located_notes(sources)
    }

    /// The message, `file:line:column`, the line with a caret under the mistake, and the notes.
    pub fn render(&self, sources: &Sources) -> String {
        let Some((source, range)) = sources.find(self.span) else {
            return self.describe(sources);
        };
        let position = sources.locate(self.span);
        let (line, column) = (position.line, position.column);
        let margin = " ".repeat(line.to_string().len());
        let [before, marked, after] = excerpt(source, range);
        let indent = " ".repeat(before.width());
        let carets = "^".repeat(marked.width().max(1));
        let shown = format!("{line} | {before}{marked}{after}");
        format!(
            "{}\n{margin}--> {}:{line}:{column}\n{}\n{margin} | {indent}{carets}{}",
            self.message,
            source.file,
            shown.trim_end(),
            self.located_notes(sources),
        )
    }

    fn located_notes(&self, sources: &Sources) -> String {
        let file = |span: Span| sources.find(span).map_or("", |(source, _)| &source.file);
        let mut notes = String::new();
        for (span, text) in &self.notes {
            let line = sources.locate(*span).line;
            let _ = match file(*span) {
                other if other != file(self.span) => {
                    write!(notes, "\nnote: {text} at {other}:{line}")
                }
                _ => write!(notes, "\nnote: {text} at line {line}"),
            };
        }
        notes
    }
}

/// The line on which `range` starts, fit to print: what comes before the range, in it and after it.
fn excerpt(source: &Source, range: Range<usize>) -> [String; 3] {
    let text = &source.text;
    let is_break = |byte: &u8| matches!(byte, b'\n' | b'\r');
    let boundary = |at: usize| {
        let inside = text[at..].iter().take(3);
        at + inside.take_while(|byte| matches!(byte, 0x80..0xC0)).count()
    };
    let floor = boundary(range.start.saturating_sub(CONTEXT)).min(range.start);
    let ceiling = boundary((range.start + CONTEXT).min(text.len()));
    let start = text[floor..range.start]
        .iter()
        .rposition(is_break)
        .map(|at| floor + at + 1);
    let end = text[range.start..ceiling]
        .iter()
        .position(is_break)
        .map(|at| range.start + at);
    let ellipsis = |cut: bool| if cut { "..." } else { "" };
    let opening = ellipsis(start.is_none() && floor > 0);
    let closing = ellipsis(end.is_none() && ceiling < text.len());
    let (before, end) = (
        &text[start.unwrap_or(floor)..range.start],
        end.unwrap_or(ceiling),
    );
    let middle = range.end.min(end);
    [
        opening.to_owned() + &printable(before),
        printable(&text[range.start..middle]),
        printable(&text[middle..end]) + closing,
    ]
}

fn printable(bytes: &[u8]) -> String {
    let text = String::from_utf8_lossy(bytes).replace('\t', "    ");
    text.replace(char::is_control, "\u{FFFD}")
}
