//! `;` comments. Rust's lexer has made tokens of them, so positions say where they end.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use proc_macro2::{LineColumn, Span, TokenTree};

use super::place::Place;
use super::string::is_raw_string;

/// The comment that is being read, and the brackets that comments have left open.
#[derive(Default)]
pub struct Comments {
    current: Option<Comment>,
    brackets: Vec<Span>,
    pub errors: Vec<syn::Error>,
}

struct Comment {
    semicolon: Span,
    /// Where its latest token starts, or for one that spans lines, ends.
    reached: LineColumn,
}

impl Comments {
    pub fn start(&mut self, semicolon: Span, place: Place) {
        self.current = Some(Comment {
            semicolon,
            reached: place.start,
        });
    }

    /// Whether a token that starts on this line would be part of a comment.
    pub fn covers(&self, line: impl FnOnce() -> usize) -> bool {
        (self.current.as_ref()).is_some_and(|comment| comment.reached.line == line())
    }

    /// Whether the token is part of a comment. If it is not, the comment is over.
    pub fn take(&mut self, span: Span, place: Option<Place>) -> bool {
        let (Some(comment), Some(place)) = (self.current.take(), place) else {
            return false;
        };
        if place.start.line != comment.reached.line {
            return false;
        }
        if place.start < comment.reached {
            self.errors
                .push(syn::Error::new(comment.semicolon, REPEATED));
            return false;
        }
        let spans_lines = place.end.line != place.start.line;
        if spans_lines && !holds_only_comments(span) {
            self.errors.push(syn::Error::new(span, SPANS_LINES));
            return false;
        }
        let reached = if spans_lines { place.end } else { place.start };
        self.current = Some(Comment { reached, ..comment });
        true
    }

    /// Like [`take`](Self::take), for an opening bracket.
    pub fn take_open(&mut self, span: Span, place: Option<Place>) -> bool {
        let taken = self.take(span, place);
        if taken {
            self.brackets.push(span);
        }
        taken
    }

    /// Like [`take`](Self::take), for a closing bracket. Rust has paired brackets with no regard for
    /// comments, so one counts as commented only if a comment has opened one.
    pub fn take_close(&mut self, span: Span, place: Option<Place>) -> bool {
        if self.brackets.is_empty() {
            self.current = None;
        }
        self.take(span, place) && self.brackets.pop().is_some()
    }

    pub fn open_brackets(&self) -> usize {
        self.brackets.len()
    }

    /// Reports the brackets that comments opened and code closed.
    pub fn finish(&mut self) {
        let unclosed = self.brackets.drain(..);
        self.errors
            .extend(unclosed.map(|span| syn::Error::new(span, SPANS_LINES)));
    }
}

/// Whether each further line of a quotation starts with `;`.
fn holds_only_comments(quotation: Span) -> bool {
    let is_comment = |line: &str| line.trim_start().starts_with(';');
    (quotation.source_text()).is_some_and(|text| text.lines().skip(1).all(is_comment))
}

/// Whether a token evidently starts a line of IR or a Rust item, and is no word of a comment.
pub fn starts_code(token: &TokenTree) -> bool {
    const ITEMS: [&str; 7] = ["define", "declare", "include", "pub", "unsafe", "fn", "use"];
    match token {
        TokenTree::Ident(word) => {
            let word = word.to_string();
            ITEMS.contains(&&*word) || Opcode::from_keyword(word.as_bytes()).is_some()
        }
        TokenTree::Punct(punct) => matches!(punct.as_char(), '%' | '@' | '#'),
        TokenTree::Literal(literal) => is_raw_string(&literal.to_string()),
        TokenTree::Group(_) => false,
    }
}

pub const SEPARATOR: &str = "`;` starts a comment in IR, so the rest of this line would be dropped; \
    instructions need no separator, and a comment needs a space before its `;`";
const SPANS_LINES: &str = "this starts in a `;` comment and ends on another line, because Rust \
    pairs quotes and brackets even there; write the comment with `//`";
const REPEATED: &str = "`;` starts a comment in IR, and a macro's repetition would put code into \
    this one; remove it, or write the comment with `//`";
pub const UNPLACED: &str = "`;` starts a comment in IR, but these tokens have no positions that \
    say where it ends; remove it, or pass the IR as a raw string";
