//! Finds where comments start, so that they are left out of the text.

use proc_macro2::{Delimiter, Span, TokenTree};

use super::Speller;
use crate::input::comment;
use crate::input::place::{Gap, Place};

impl Speller<'_> {
    pub(super) fn semicolon(&mut self, span: Span, place: Option<Place>) {
        let starts_with_it = |other: Place| place.is_some_and(|place| place.start == other.start);
        let next = self.cursor.rest().first();
        let next_place = next.map(|next| Place::ascii(self.next_start(next), 0));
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
    pub(super) fn skip_doc_comment(&mut self) -> bool {
        let bang = usize::from(self.at_punct('!'));
        let is_doc = matches!(self.cursor.rest().get(bang), Some(TokenTree::Group(group))
            if group.delimiter() == Delimiter::Bracket
                && group.stream().into_iter().next().is_some_and(|first| first.to_string() == "doc"));
        if is_doc {
            self.cursor.skip(bang + 1);
        }
        is_doc
    }
}

/// The compiler knows each token's file and extent.
fn is_from_editor(span: Span) -> bool {
    span.local_file().is_none() && span.start() == span.end()
}
