//! The documentation of a wrapper. All that the user wrote in IR goes inside a fence, and so stays text.

use std::fmt::Write;

use ir_front::source::{Sources, Span};

use super::bindings::Wrapper;
use super::signature::Claim;

/// A longer function is cut short.
const MAX_LINES: usize = 1000;

/// What follows the signature's own doc comment, if there is one.
pub fn describe(wrapper: &Wrapper, sources: &Sources) -> String {
    let mut attributes = wrapper
        .signature
        .iter()
        .flat_map(|signature| &signature.attributes);
    let mut docs = String::new();
    if !attributes.any(is_text) {
        let _ = writeln!(docs, "Calls the IR function for `{}`.", wrapper.name);
    }
    if let Some(callee) = &wrapper.callee {
        fence(&mut docs, "llvm", &listing(callee.text, sources));
    }
    if matches!(wrapper.claim(), Claim::Unsafe) {
        describe_safety(&mut docs, wrapper, sources);
    }
    docs
}

/// Whether an attribute is a doc comment, which `#[doc(hidden)]` is not.
pub fn is_text(attribute: &syn::Attribute) -> bool {
    matches!(&attribute.meta, syn::Meta::NameValue(pair) if pair.path.is_ident("doc"))
}

fn describe_safety(docs: &mut String, wrapper: &Wrapper, sources: &Sources) {
    docs.push_str("\n# Safety\n\nThe call must not lead the IR to undefined behaviour.\n");
    if wrapper.verdict.needs_lock {
        docs.push_str(
            "It uses mutable globals, and must not overlap another thread's use of them.\n",
        );
    }
    let mut lines = String::new();
    for obstacle in &wrapper.verdict.obstacles {
        let text = String::from_utf8_lossy(sources.text(obstacle.span));
        let (line, code) = (
            sources.locate(obstacle.span).line,
            text.lines().next().unwrap_or(""),
        );
        let _ = writeln!(lines, "line {line}: {code}\n    {}", obstacle.reason);
    }
    if !lines.is_empty() {
        docs.push_str("These lines stood in the way of a proof:\n");
        fence(docs, "text", &lines);
    }
}

/// The text of a function, without the indentation that its surroundings gave it.
fn listing(span: Span, sources: &Sources) -> String {
    let text = String::from_utf8_lossy(sources.text(span));
    let mut rest = text.lines();
    let lines: Vec<_> = rest.by_ref().take(MAX_LINES).map(str::trim_end).collect();
    let indentation = |line: &str| line.len() - line.trim_ascii_start().len();
    let later = lines.iter().skip(1).filter(|line| !line.is_empty());
    let margin = later.map(|line| indentation(line)).min().unwrap_or(0);
    let mut listing = String::new();
    for line in lines {
        listing.push_str(&line[margin.min(indentation(line))..]);
        listing.push('\n');
    }
    if let more @ 1.. = rest.count() {
        let _ = writeln!(listing, "; and {more} more lines");
    }
    listing
}

/// Appends a code block that nothing in `text` can close, and that rustdoc does not run.
fn fence(docs: &mut String, language: &str, text: &str) {
    // IR seldom has a backtick, and `find` is quick even in a debug build.
    let rest = text.find('`').map_or("", |first| &text[first..]);
    let longest = rest.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    let _ = writeln!(docs, "\n{fence}{language}\n{text}{fence}");
}

#[cfg(test)]
mod tests {
    #[test]
    fn text_cannot_close_its_fence() {
        let mut docs = String::new();
        super::fence(&mut docs, "llvm", "````\npanic!()\n");
        assert_eq!(docs, "\n`````llvm\n````\npanic!()\n`````\n");
    }
}
