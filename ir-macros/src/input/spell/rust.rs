//! Cuts the Rust out of IR: splices, `#<T>`, fields, repetitions and holes.

use ir_front::source::Opaque;
use ir_model::SpliceId;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

use super::{Kind, Speller};
use crate::input::place::Place;
use crate::input::{Splice, path};

impl Speller<'_> {
    /// Writes a `#`, and reads the Rust that follows it, if any does.
    pub(super) fn pound(&mut self, span: Span, place: Option<Place>) {
        self.write("#", Kind::Sigil, span, place);
        let start = self.text.len() - 1;
        match self.cursor.rest().first().cloned() {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis => {
                self.cursor.skip(1);
                self.open(&group, true);
                self.text.make_opaque(start..start + 2, Opaque::RepeatOpen);
            }
            Some(TokenTree::Punct(open)) if open.as_char() == '<' => {
                self.rust_type(start, open.span())
            }
            Some(token) if is_splice(&token) => {
                self.cursor.skip(1);
                self.write_rust(&token);
                let id = self.input.splices.push(Splice {
                    span: token.span(),
                    expression: token.into(),
                    path: Vec::new(),
                });
                let range = start..self.text.len();
                self.text.make_opaque(range, Opaque::Splice(id));
            }
            _ => {}
        }
    }

    /// Reads the `<T>.field` after the `#` that is at offset `start` of the text.
    fn rust_type(&mut self, start: usize, open: Span) {
        let Some(length) = path::type_length(self.cursor.rest()) else {
            self.input.garbled = true;
            return self.error(open, "this `#<` has no closing `>`");
        };
        let tokens = &self.cursor.rest()[..length];
        let ty: TokenStream = tokens[1..length - 1].iter().cloned().collect();
        let (first, close) = (tokens[1].span(), tokens[length - 1].span());
        if let Err(error) = syn::parse2::<syn::Type>(ty.clone()) {
            self.error(
                close,
                &format!("expected a Rust type before this `>`: {error}"),
            );
        }
        self.cursor.skip(length);
        self.text.push(&format!("<{}", on_one_line(&ty)), first);
        self.text.push(">", close);
        self.has_rust_type = true;
        let id = self.members(ty, first, close);
        self.text
            .make_opaque(start..self.text.len(), Opaque::RustType(id));
    }

    /// Reads the members ahead, and makes a splice of them. `last` is the token before them.
    fn members(&mut self, expression: TokenStream, span: Span, mut last: Span) -> SpliceId {
        let (path, length) = path::members(self.cursor.rest());
        for token in &self.cursor.rest()[..length] {
            last = token.span();
            self.text.push(&token.to_string().replace('>', ""), last);
        }
        self.cursor.skip(length);
        self.place = self.locate(self.cursor.last_place(), || Place::asked(last));
        (self.last, self.in_name) = (Kind::Other, false);
        self.input.splices.push(Splice {
            expression,
            path,
            span,
        })
    }

    /// Reads the `.field` that follows a comma, if there is one.
    pub(super) fn field_index(&mut self) {
        let rest = self.cursor.rest();
        if self.at_punct('.') && path::members(rest).1 > 0 {
            let (dot, name) = (rest[0].span(), rest[1].span());
            let place = self.locate(self.cursor.next_place(), || Place::of(dot, "."));
            self.write("", Kind::Other, dot, place);
            let start = self.text.len();
            let id = self.members(TokenStream::new(), name, dot);
            self.text
                .make_opaque(start..self.text.len(), Opaque::Field(id));
        }
    }

    /// Whether a group is the block of a `rust` hole.
    pub(super) fn is_hole(&self, group: &Group) -> bool {
        self.hole == Some(self.cursor.depth())
            && self.last == Kind::CloseParenthesis
            && matches!(group.delimiter(), Delimiter::Brace | Delimiter::None)
            && !self.comments.covers(|| group.span().start().line)
    }

    pub(super) fn write_hole(&mut self, block: Group) {
        self.hole = None;
        let length = self.write_rust(&block.clone().into());
        let (end, number) = (self.text.len(), self.input.holes.len() as u32);
        self.text
            .make_opaque(end - length..end, Opaque::Hole(number));
        self.input.holes.push(block);
    }

    pub(super) fn close_repetition(&mut self, span: Span, place: Option<Place>) {
        let spelling = if self.at_punct(',') { "),*" } else { ")*" };
        self.cursor.skip(spelling.len() - 2);
        if self.at_punct('*') {
            self.cursor.skip(1);
        } else {
            self.error(span, "expected `*` or `,*` after `#( … )`");
        }
        self.write(spelling, Kind::Other, span, place);
        self.place = place.map(|place| Place::ascii(place.start, spelling.len()));
        let end = self.text.len();
        self.text
            .make_opaque(end - spelling.len()..end, Opaque::RepeatClose);
    }

    /// Writes Rust on one line, for messages and documentation to show, and gives its length.
    fn write_rust(&mut self, token: &TokenTree) -> usize {
        let span = token.span();
        let spelling = on_one_line(token);
        let place = self.locate(self.cursor.last_place(), || Place::asked(span));
        self.write(&spelling, Kind::Other, span, place);
        spelling.len()
    }
}

fn on_one_line(rust: &impl ToString) -> String {
    Vec::from_iter(rust.to_string().split_whitespace()).join(" ")
}

/// Whether `#` and this token are a splice, rather than an attribute group or a debug record.
fn is_splice(token: &TokenTree) -> bool {
    const RECORDS: [&str; 5] = [
        "dbg_value",
        "dbg_declare",
        "dbg_declare_value",
        "dbg_assign",
        "dbg_label",
    ];
    match token {
        TokenTree::Ident(name) => !RECORDS.iter().any(|record| name == record),
        TokenTree::Group(group) => matches!(group.delimiter(), Delimiter::Brace | Delimiter::None),
        TokenTree::Literal(_) | TokenTree::Punct(_) => false,
    }
}
