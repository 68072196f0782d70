//! Spells Rust tokens out as IR text, and cuts out splices and holes.

mod comments;
mod rust;
mod spacing;

use std::mem;

use proc_macro2::{Delimiter, Group, LineColumn, Span, TokenTree};

use self::spacing::Kind;
use super::comment::Comments;
use super::cursor::{Close, Cursor, Next};
use super::place::Place;
use super::text::Text;
use super::{Input, Tokens, string};

/// The column past which tokens are spelled without their positions, rather than ask rustc for each.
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

impl<'a> Speller<'a> {
    pub fn new(tokens: Tokens, input: &'a mut Input) -> Self {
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
            || self.comments.covers(|| self.next_start(first).line);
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
            Some(Next::Token(TokenTree::Group(group))) if self.is_hole(&group) => {
                self.write_hole(group)
            }
            Some(Next::Token(TokenTree::Group(group))) => self.open(&group, false),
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
        let known = self.cursor.last_place();
        let place = self.locate(known, || Place::of(span, &spelling));
        if self.comments.take(span, place) {
            self.place = place;
            return;
        }
        if let Some(Place { end, .. }) =
            place.filter(|place| known.is_none() && place.end.column > LONG_LINE && spelling != ";")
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

    fn open(&mut self, group: &Group, repeats: bool) {
        let mut place = None;
        if let Some((open, _)) = brackets(group.delimiter()) {
            let span = group.span_open();
            let known = self.cursor.last_place().map(|it| Place::ascii(it.start, 1));
            place = self.locate(known, || Place::of(span, open));
            if self.comments.take_open(span, place) {
                self.place = place;
            } else {
                self.write(open, Kind::Other, span, place);
            }
        }
        self.cursor.enter(group, place.map(|it| it.start), repeats);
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
        let known = self.cursor.last_place().map(Place::last_character);
        let place = self.locate(known, || Place::of(span, close));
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

    /// A place that is known, or else asked of rustc. None on the far part of a long line.
    fn locate(&self, known: Option<Place>, ask: impl FnOnce() -> Place) -> Option<Place> {
        known.or_else(|| (!self.cursor.is_unplaced()).then(ask))
    }

    /// Where the token that comes next starts.
    fn next_start(&self, next: &TokenTree) -> LineColumn {
        (self.cursor.next_place()).map_or_else(|| next.span().start(), |place| place.start)
    }

    fn at_punct(&self, c: char) -> bool {
        matches!(self.cursor.rest(), [TokenTree::Punct(punct), ..] if punct.as_char() == c)
    }

    fn error(&mut self, span: Span, message: &str) {
        self.input.errors.push(syn::Error::new(span, message));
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
