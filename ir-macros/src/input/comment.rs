//! `;` comments. Rust's lexer has made tokens of them, so positions say where they end.

use proc_macro2::{Span, TokenTree};

use super::place::{Gap, Place};

/// The comment that is being read, and the brackets that comments have left open.
#[derive(Default)]
pub struct Comments {
    current: Option<Comment>,
    brackets: Vec<Span>,
    pub errors: Vec<syn::Error>,
}

struct Comment {
    semicolon: Span,
    /// Its latest token.
    last: Place,
    /// Whether the `;` touches the code before it, and so looks like a separator.
    separates: bool,
}

impl Comments {
    pub fn start(&mut self, semicolon: Span, place: Place, gap: Gap) {
        self.current = Some(Comment {
            semicolon,
            last: place,
            separates: gap == Gap::None,
        });
    }

    /// Whether a token that starts on this line would be part of a comment.
    pub fn covers(&self, line: impl FnOnce() -> usize) -> bool {
        (self.current.as_ref()).is_some_and(|comment| comment.last.start.line == line())
    }

    /// Whether the token is part of a comment. If it is not, the comment is over.
    pub fn take(&mut self, span: Span, place: Option<Place>) -> bool {
        let (Some(comment), Some(place)) = (self.current.take(), place) else {
            return false;
        };
        if place.start.line != comment.last.start.line {
            return false;
        }
        let fault = if place.start < comment.last.start {
            Some((comment.semicolon, REPEATED))
        } else if comment.separates {
            Some((comment.semicolon, SEPARATOR))
        } else if place.end.line != place.start.line {
            Some((span, SPANS_LINES))
        } else {
            None
        };
        if let Some((span, message)) = fault {
            self.errors.push(syn::Error::new(span, message));
            return false;
        }
        self.current = Some(Comment {
            last: place,
            ..comment
        });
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

/// How many tokens a comment has if there are no positions: up to one that may start a line of IR or a
/// Rust item. That is enough for an editor to find the functions.
pub fn guess_length(tokens: &[TokenTree]) -> usize {
    const STARTS: [&str; 9] = [
        "define", "declare", "include", "pub", "unsafe", "fn", "use", "ret", "br",
    ];
    let starts_line = |token: &TokenTree| match token {
        TokenTree::Ident(word) => STARTS.iter().any(|start| word == start),
        TokenTree::Punct(punct) => matches!(punct.as_char(), '%' | '@' | '#'),
        TokenTree::Literal(literal) => super::is_raw_string(&literal.to_string()),
        TokenTree::Group(_) => false,
    };
    tokens
        .iter()
        .take_while(|token| !starts_line(token))
        .count()
}

const SEPARATOR: &str = "`;` starts a comment in IR, so the rest of this line would be dropped; \
    instructions need no separator, and a comment needs a space before its `;`";
const SPANS_LINES: &str = "this starts in a `;` comment and ends on another line, because Rust \
    pairs quotes and brackets even there; write the comment with `//`";
const REPEATED: &str = "`;` starts a comment in IR, and a macro's repetition would put code into \
    this one; remove it, or write the comment with `//`";
pub const UNPLACED: &str = "`;` starts a comment in IR, but these tokens have no positions that \
    say where it ends; remove it, or pass the IR as a raw string";
