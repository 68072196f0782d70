//! Spells Rust tokens out as IR text, and cuts out splices and holes.

use std::mem;

use ir_front::source::Opaque;
use ir_model::SpliceId;
use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};

use super::comment::{self, Comments};
use super::cursor::{Close, Cursor, Next};
use super::place::{Gap, Place};
use super::text::Text;
use super::{Input, Splice, path, string};

/// The column past which tokens are spelled without their positions.
const LONG_LINE: usize = 1000;

/// Turns tokens into sources of an [`Input`], one step at a time.
pub struct Speller<'a> {
    pub input: &'a mut Input,
    cursor: Cursor,
    comments: Comments,
    text: Text,
    /// The last token that was read, commented or not.
    place: Option<Place>,
    /// The last token that was written.
    last: Kind,
    /// Whether that token is part of a name that starts with a sigil.
    in_name: bool,
    /// Whether a string that follows that token is an operand.
    wants_string: bool,
    /// The depth of a `rust` whose block is still to come.
    hole: Option<usize>,
    /// Whether there has been a `#<T>`, after which `, .name` is a field.
    has_rust_type: bool,
}

/// What decides whether a token joins its neighbours.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    /// `%`, `@`, `!`, `$`, `^`, `#`, or the sign of a number: it takes the next token.
    Sigil,
    /// An identifier or a number.
    Word,
    /// `.`, `-` or `$` inside a name.
    Link,
    /// `+`, which may be the sign of a number.
    Plus,
    Colon,
    CloseParenthesis,
    Other,
}

impl<'a> Speller<'a> {
    pub fn new(tokens: Vec<TokenTree>, input: &'a mut Input) -> Self {
        Self {
            input,
            cursor: Cursor::new(tokens),
            comments: Comments::default(),
            text: Text::default(),
            place: None,
            last: Kind::Other,
            in_name: false,
            wants_string: false,
            hole: None,
            has_rust_type: false,
        }
    }

    /// The tokens ahead, if something other than IR may start here: outside brackets, comments and names.
    pub fn between_items(&self) -> Option<&[TokenTree]> {
        let rest = self.cursor.rest();
        let first = rest.first()?;
        let is_ir = self.cursor.depth() != self.comments.open_brackets()
            || matches!(self.last, Kind::Sigil | Kind::Link)
            || (self.wants_string && matches!(first, TokenTree::Literal(_)))
            || self.comments.covers(|| first.span().start().line);
        (!is_ir).then_some(rest)
    }

    /// Passes over tokens that are not IR.
    pub fn skip(&mut self, count: usize) {
        self.cursor.skip(count);
        self.place = self.place.map(|place| Place {
            end: place.start,
            ..place
        });
        self.in_name = false;
    }

    /// Ends the current source, so that text from elsewhere can follow it.
    pub fn flush(&mut self) {
        mem::take(&mut self.text).add_to(self.input);
        self.input.garbled |= !self.comments.errors.is_empty();
        self.input.errors.append(&mut self.comments.errors);
    }

    /// Reads one token; false at the end.
    pub fn step(&mut self) -> bool {
        match self.cursor.next() {
            Some(Next::Token(TokenTree::Group(group))) => self.open(&group),
            Some(Next::Token(token)) => self.leaf(&token),
            Some(Next::Close(close)) => self.close(close),
            None => {
                self.comments.finish();
                return false;
            }
        }
        true
    }

    fn leaf(&mut self, token: &TokenTree) {
        let (span, spelling) = (token.span(), token.to_string());
        if spelling == "#" && self.skip_doc_comment() {
            return;
        }
        if spelling == ";" {
            self.cursor.resume_placing();
            self.place = self
                .place
                .or_else(|| self.text.last_span().map(Place::asked));
        }
        let place = self.locate(span, &spelling);
        if self.comments.take(span, place) {
            self.place = place;
            return;
        }
        if let Some(Place { end, .. }) =
            place.filter(|place| place.end.column > LONG_LINE && spelling != ";")
        {
            self.cursor.stop_placing(end.line);
        }
        match token {
            TokenTree::Punct(punct) => self.punct(punct.as_char(), &spelling, span, place),
            TokenTree::Literal(_) => match string::respell(&spelling) {
                Some(string) => self.write(&string, Kind::Other, span, place),
                None => self.write(&spelling, Kind::Word, span, place),
            },
            _ => self.word(spelling.trim_start_matches("r#"), span, place),
        }
    }

    fn word(&mut self, word: &str, span: Span, place: Option<Place>) {
        self.write(word, Kind::Word, span, place);
        if self.in_name {
            return;
        }
        match word {
            "rust" if !self.at_punct(':') => self.hole = Some(self.cursor.depth()),
            "asm" | "section" | "gc" | "partition" => self.wants_string = true,
            _ => {}
        }
    }

    fn punct(&mut self, c: char, spelling: &str, span: Span, place: Option<Place>) {
        let continues_name = matches!(self.last, Kind::Sigil | Kind::Word | Kind::Link)
            && self.joins(Kind::Link, place);
        let kind = match c {
            ';' => return self.semicolon(span, place),
            '#' => return self.pound(span, place),
            '$' | '-' if continues_name => Kind::Link,
            '.' => Kind::Link,
            '%' | '@' | '!' | '$' | '^' | '-' => Kind::Sigil,
            '+' => Kind::Plus,
            ':' => Kind::Colon,
            _ => Kind::Other,
        };
        self.write(spelling, kind, span, place);
        self.wants_string = c == '=';
        if c == ',' && self.has_rust_type {
            self.field_index();
        }
    }

    fn semicolon(&mut self, span: Span, place: Option<Place>) {
        let starts_with_it = |other: Place| place.is_some_and(|place| place.start == other.start);
        let next = self.cursor.rest().first();
        let next_place = next.map(|next| Place::of(next.span(), ""));
        let has_position =
            !self.place.is_some_and(starts_with_it) && !next_place.is_some_and(starts_with_it);
        match place {
            Some(place) if has_position => {
                let separates = Gap::between(self.place, Some(place)) == Gap::None
                    && next_place.is_some_and(|next| next.start.line == place.start.line);
                // Read on as the user meant it, so that their other mistakes can be reported too.
                if !(separates && next.is_some_and(comment::starts_code)) {
                    self.comments.start(span, place);
                }
                if separates {
                    self.error(span, comment::SEPARATOR);
                }
            }
            // A guess lets an editor find the functions.
            _ if is_from_editor(span) => {
                self.input.guessed = true;
                let words = self.cursor.rest().iter();
                self.cursor.skip(
                    words
                        .take_while(|token| !comment::starts_code(token))
                        .count(),
                );
            }
            _ => self
                .comments
                .errors
                .push(syn::Error::new(span, comment::UNPLACED)),
        }
        self.place = place;
        self.in_name = false;
    }

    /// `///` and `//!` reach a macro as attributes.
    fn skip_doc_comment(&mut self) -> bool {
        let bang = usize::from(self.at_punct('!'));
        let is_doc = matches!(self.cursor.rest().get(bang), Some(TokenTree::Group(group))
            if group.delimiter() == Delimiter::Bracket
                && group.stream().into_iter().next().is_some_and(|first| first.to_string() == "doc"));
        if is_doc {
            self.cursor.skip(bang + 1);
        }
        is_doc
    }

    fn pound(&mut self, span: Span, place: Option<Place>) {
        self.write("#", Kind::Sigil, span, place);
        let start = self.text.len() - 1;
        match self.cursor.rest().first().cloned() {
            Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::Parenthesis => {
                self.cursor.skip(1);
                self.open_group(&group, true);
                self.text.make_opaque(start..start + 2, Opaque::RepeatOpen);
            }
            Some(TokenTree::Punct(open)) if open.as_char() == '<' => {
                let Some(length) = path::type_length(self.cursor.rest()) else {
                    self.input.garbled = true;
                    return self.error(open.span(), "this `#<` has no closing `>`");
                };
                let tokens = self.cursor.rest()[..length].to_vec();
                let ty: TokenStream = tokens[1..length - 1].iter().cloned().collect();
                let name = ty
                    .to_string()
                    .split_whitespace()
                    .collect::<Vec<_>>()
                    .join(" ");
                let close = tokens[length - 1].span();
                if let Err(error) = syn::parse2::<syn::Type>(ty.clone()) {
                    self.error(
                        close,
                        &format!("expected a Rust type before this `>`: {error}"),
                    );
                }
                self.cursor.skip(length);
                self.text.push(&format!("<{name}"), tokens[1].span());
                self.text.push(">", close);
                self.has_rust_type = true;
                let id = self.members(ty, tokens[1].span(), close);
                self.text
                    .make_opaque(start..self.text.len(), Opaque::RustType(id));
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

    /// Reads the members ahead, and makes a splice of them. `last` is the token before them.
    fn members(&mut self, expression: TokenStream, span: Span, mut last: Span) -> SpliceId {
        let (path, length) = path::members(self.cursor.rest());
        for token in &self.cursor.rest()[..length] {
            last = token.span();
            self.text.push(&token.to_string().replace('>', ""), last);
        }
        self.cursor.skip(length);
        self.place = (!self.cursor.is_unplaced()).then(|| Place::asked(last));
        (self.last, self.in_name) = (Kind::Other, false);
        self.input.splices.push(Splice {
            expression,
            path,
            span,
        })
    }

    /// Reads the `.field` that follows a comma, if there is one.
    fn field_index(&mut self) {
        let rest = self.cursor.rest();
        if self.at_punct('.') && path::members(rest).1 > 0 {
            let (dot, name) = (rest[0].span(), rest[1].span());
            self.write("", Kind::Other, dot, self.locate(dot, "."));
            let start = self.text.len();
            let id = self.members(TokenStream::new(), name, dot);
            self.text
                .make_opaque(start..self.text.len(), Opaque::Field(id));
        }
    }

    fn open(&mut self, group: &Group) {
        let is_hole = self.hole == Some(self.cursor.depth())
            && self.last == Kind::CloseParenthesis
            && matches!(group.delimiter(), Delimiter::Brace | Delimiter::None)
            && !self.comments.covers(|| group.span().start().line);
        if !is_hole {
            return self.open_group(group, false);
        }
        self.hole = None;
        let length = self.write_rust(&group.clone().into());
        let (end, number) = (self.text.len(), self.input.holes.len() as u32);
        self.text
            .make_opaque(end - length..end, Opaque::Hole(number));
        self.input.holes.push(group.clone());
    }

    fn open_group(&mut self, group: &Group, repeats: bool) {
        if let Some((open, _)) = brackets(group.delimiter()) {
            let span = group.span_open();
            let place = self.locate(span, open);
            if self.comments.take_open(span, place) {
                self.place = place;
            } else {
                self.write(open, Kind::Other, span, place);
            }
        }
        self.cursor.enter(group, repeats);
    }

    fn close(
        &mut self,
        Close {
            delimiter,
            span,
            repeats,
        }: Close,
    ) {
        let Some((_, close)) = brackets(delimiter) else {
            return;
        };
        let place = self.locate(span, close);
        if self.comments.take_close(span, place) {
            self.place = place;
        } else if repeats {
            self.close_repetition(span, place);
        } else if delimiter == Delimiter::Parenthesis {
            self.write(close, Kind::CloseParenthesis, span, place);
        } else {
            self.write(close, Kind::Other, span, place);
        }
    }

    fn close_repetition(&mut self, span: Span, place: Option<Place>) {
        let spelling = if self.at_punct(',') { "),*" } else { ")*" };
        self.cursor.skip(spelling.len() - 2);
        if self.at_punct('*') {
            self.cursor.skip(1);
        } else {
            self.error(span, "expected `*` or `,*` after `#( … )`");
        }
        self.write(spelling, Kind::Other, span, place);
        self.place = self.locate(span, spelling);
        let end = self.text.len();
        self.text
            .make_opaque(end - spelling.len()..end, Opaque::RepeatClose);
    }

    /// Writes Rust on one line, for messages and documentation to show, and gives its length.
    fn write_rust(&mut self, token: &TokenTree) -> usize {
        let span = token.span();
        let words = token.to_string();
        let spelling = words.split_whitespace().collect::<Vec<_>>().join(" ");
        let place = (!self.cursor.is_unplaced()).then(|| Place::asked(span));
        self.write(&spelling, Kind::Other, span, place);
        spelling.len()
    }

    fn write(&mut self, spelling: &str, kind: Kind, span: Span, place: Option<Place>) {
        let joins = self.joins(kind, place);
        if !joins && !self.text.is_empty() {
            self.text
                .separate(self.place, place, self.cursor.last_line());
        }
        self.text.push(spelling, span);
        self.in_name = match kind {
            Kind::Sigil => true,
            Kind::Word | Kind::Link => self.in_name && joins,
            _ => false,
        };
        (self.place, self.last, self.wants_string) = (place, kind, false);
    }

    /// Whether a token is written with no space before it.
    fn joins(&self, kind: Kind, place: Option<Place>) -> bool {
        match (self.last, Gap::between(self.place, place), kind) {
            (Kind::Sigil, ..) | (.., Kind::Colon) | (_, Gap::None, _) => true,
            (_, Gap::Space, _) => false,
            // With no positions, join what could not stand apart: `%x.addr`, `if.then:`, `...` and `+inf`.
            (Kind::Link, _, Kind::Word | Kind::Link) | (Kind::Plus, _, Kind::Word) => true,
            (Kind::Word, _, Kind::Link) => self.in_name || self.in_label(),
            _ => false,
        }
    }

    /// Whether the tokens ahead are the rest of a label such as `for.cond.1:`.
    fn in_label(&self) -> bool {
        const LONGEST: usize = 32;
        let mut after_word = false;
        for token in self.cursor.rest().iter().take(LONGEST) {
            match token {
                TokenTree::Punct(punct) if matches!(punct.as_char(), '.' | '-') => {
                    after_word = false
                }
                TokenTree::Punct(punct) => return punct.as_char() == ':',
                TokenTree::Ident(_) | TokenTree::Literal(_) if !after_word => after_word = true,
                _ => break,
            }
        }
        false
    }

    fn locate(&self, span: Span, spelling: &str) -> Option<Place> {
        (!self.cursor.is_unplaced()).then(|| Place::of(span, spelling))
    }

    fn at_punct(&self, c: char) -> bool {
        matches!(self.cursor.rest(), [TokenTree::Punct(punct), ..] if punct.as_char() == c)
    }

    fn error(&mut self, span: Span, message: &str) {
        self.input.errors.push(syn::Error::new(span, message));
    }
}

/// The compiler knows each token's file and extent.
fn is_from_editor(span: Span) -> bool {
    span.local_file().is_none() && span.start() == span.end()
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

fn brackets(delimiter: Delimiter) -> Option<(&'static str, &'static str)> {
    match delimiter {
        Delimiter::Parenthesis => Some(("(", ")")),
        Delimiter::Bracket => Some(("[", "]")),
        Delimiter::Brace => Some(("{", "}")),
        Delimiter::None => None,
    }
}
