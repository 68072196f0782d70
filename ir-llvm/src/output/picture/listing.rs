//! Cuts LLVM's printout of a module into functions and blocks, and fits its lines to a picture.
//!
//! Printing one instruction numbers its whole function, so the module is printed only once.

use std::str;

/// Longer lines are wrapped.
const MAX_COLUMNS: usize = 88;
const CONTINUATION: &str = "    ";

/// The text of a defined function.
pub(super) struct FunctionText<'a> {
    pub(super) header: &'a str,
    pub(super) blocks: Vec<BlockText<'a>>,
}

/// The text of a block. An entry block without a name has no label.
pub(super) struct BlockText<'a> {
    pub(super) label: Option<&'a str>,
    pub(super) lines: Vec<&'a str>,
}

/// The defined functions, in the module's order. LLVM escapes line breaks in names and strings, so
/// the start of a line tells what it is.
pub(super) fn functions(printout: &str) -> Vec<FunctionText<'_>> {
    let mut lines = printout.lines().filter(|line| !line.is_empty());
    let mut functions = Vec::new();
    while let Some(header) = lines.find(|line| line.starts_with("define ")) {
        let mut blocks: Vec<BlockText<'_>> = Vec::new();
        for line in lines.by_ref().take_while(|&line| line != "}") {
            match (line.strip_prefix("  "), blocks.last_mut()) {
                (Some(line), _) if line.trim_start().starts_with("#dbg_") => {}
                (Some(line), Some(block)) => block.lines.push(line),
                (Some(line), None) => blocks.push(BlockText {
                    label: None,
                    lines: vec![line],
                }),
                (None, _) => blocks.push(BlockText {
                    label: Some(label(line)),
                    lines: Vec::new(),
                }),
            }
        }
        functions.push(FunctionText {
            header: header.trim_end_matches(" {"),
            blocks,
        });
    }
    functions
}

/// `name:`, without the comment that lists its predecessors.
fn label(line: &str) -> &str {
    let end = match line.strip_prefix('"') {
        Some(quoted) => quoted.find('"').map(|at| at + 2),
        None => line.find(':'),
    };
    end.and_then(|colon| line.get(..=colon)).unwrap_or(line)
}

impl BlockText<'_> {
    /// The values of the `switch` that ends this block, from lines such as `i32 7, label %seven`.
    pub(super) fn case_values(&self, count: usize) -> impl Iterator<Item = &str> {
        let cases = self.lines.iter().rev().skip(1).take(count).rev();
        cases.map(|case| {
            case.trim_start()
                .split([' ', ','])
                .nth(1)
                .unwrap_or_default()
        })
    }

    /// Whether the `catchswitch` that ends this block unwinds to a block, and not to the caller.
    pub(super) fn unwinds_to_label(&self) -> bool {
        self.lines
            .last()
            .is_some_and(|line| line.contains("] unwind label "))
    }
}

/// The line as a picture shows it: with letters of any script, and wrapped.
pub(super) fn display(line: &str) -> Vec<String> {
    let mut lines = Vec::new();
    let mut current = String::new();
    let mut used = 0;
    for word in unescape_letters(line).split_inclusive(' ') {
        // A word that is longer than a line is broken wherever the line ends.
        let mut needed = Some(columns(word.trim_end())).filter(|&width| width < MAX_COLUMNS / 2);
        for c in word.chars() {
            if c != ' ' && used + needed.take().unwrap_or(width(c)) > MAX_COLUMNS {
                lines.push(std::mem::replace(&mut current, CONTINUATION.to_owned()));
                used = CONTINUATION.len();
            }
            current.push(c);
            used += width(c);
        }
    }
    lines.push(current);
    lines
}

/// LLVM prints every byte outside ASCII as `\XX`. Letters read better as themselves, and mean the
/// same to LLVM; anything that could control or reorder the text stays escaped.
fn unescape_letters(mut rest: &str) -> String {
    let mut text = String::with_capacity(rest.len());
    while let Some(first) = rest.chars().next() {
        let (shown, length) = match escaped_letter(rest) {
            Some(letter) => (letter, 3 * letter.len_utf8()),
            None if rest.starts_with(r"\\") => {
                text.push('\\');
                ('\\', 2)
            }
            None => (first, first.len_utf8()),
        };
        text.push(shown);
        rest = &rest[length..];
    }
    text
}

fn escaped_letter(text: &str) -> Option<char> {
    let byte = |index: usize| {
        u8::from_str_radix(text.get(3 * index..3 * index + 3)?.strip_prefix('\\')?, 16).ok()
    };
    let bytes: Vec<u8> = (0..byte(0)?.leading_ones() as usize)
        .map_while(byte)
        .collect();
    str::from_utf8(&bytes)
        .ok()?
        .chars()
        .next()
        .filter(|c| c.is_alphanumeric())
}

/// An upper bound on the width of `text` in a monospace font.
pub(super) fn columns(text: &str) -> usize {
    text.chars().map(width).sum()
}

fn width(c: char) -> usize {
    if c.is_ascii() { 1 } else { 2 }
}
