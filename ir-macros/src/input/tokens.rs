//! The tokens of a group, with their places read from the group's source text.
//!
//! To give one token's position, rustc visits each non-ASCII character before it in the file. Asking for every token
//! would make IR with comments in Chinese, say, quadratic.

use proc_macro2::{Group, LineColumn, TokenTree};

use super::place::Place;

/// Tokens that follow each other.
pub struct Tokens {
    /// Tokens may be taken from its front.
    pub list: Vec<TokenTree>,
    /// The place of each token, last first. Empty if the tokens are not as the source has them.
    pub(super) places: Vec<Option<Place>>,
}

impl From<Vec<TokenTree>> for Tokens {
    fn from(list: Vec<TokenTree>) -> Self {
        Self {
            list,
            places: Vec::new(),
        }
    }
}

impl Tokens {
    /// The tokens between a group's brackets.
    pub fn inside(group: &Group) -> Self {
        Self::starting_at(group, Some(group.span_open().start()))
    }

    /// As [`Self::inside`], given where the opening bracket is, if that is known.
    pub(super) fn starting_at(group: &Group, start: Option<LineColumn>) -> Self {
        let list: Vec<_> = group.stream().into_iter().collect();
        let places = start.and_then(|start| places(&list, &group.span().source_text()?, start));
        Self {
            list,
            places: places.unwrap_or_default(),
        }
    }
}

/// None unless the text is just these tokens in brackets, which it is not where a macro has put others in.
fn places(tokens: &[TokenTree], text: &str, start: LineColumn) -> Option<Vec<Option<Place>>> {
    let mut reader = Reader {
        rest: text.strip_prefix(['(', '[', '{'])?,
        at: Place::ascii(start, 1).end,
    };
    let mut places: Vec<_> = tokens.iter().map(|token| reader.read(token)).collect();
    places.reverse();
    reader.skip_space();
    matches!(reader.rest, ")" | "]" | "}").then_some(places)
}

struct Reader<'a> {
    rest: &'a str,
    at: LineColumn,
}

impl Reader<'_> {
    /// Reads a token, if it comes next. Those that Rust makes of a doc comment do not.
    fn read(&mut self, token: &TokenTree) -> Option<Place> {
        self.skip_space();
        let spelling = match token {
            TokenTree::Group(group) => group.span().source_text()?,
            _ => token.to_string(),
        };
        let start = self.at;
        self.rest.starts_with(&spelling).then(|| {
            self.advance(spelling.len());
            Place {
                start,
                end: self.at,
            }
        })
    }

    /// Skips white space and Rust's comments.
    fn skip_space(&mut self) {
        loop {
            let length = match self.rest.as_bytes() {
                [b' ' | b'\t'..=b'\r', ..] => 1,
                [b'/', b'/', ..] => self.rest.find('\n').unwrap_or(self.rest.len()),
                [b'/', b'*', ..] => block_comment_length(self.rest.as_bytes()),
                _ => return,
            };
            self.advance(length);
        }
    }

    fn advance(&mut self, length: usize) {
        let (passed, rest) = self.rest.split_at(length);
        let mut bytes = passed.as_bytes();
        while let [byte, more @ ..] = bytes {
            match byte {
                b'\n' => (self.at.line, self.at.column) = (self.at.line + 1, 0),
                // The later bytes of a character.
                0x80..0xC0 => {}
                _ => self.at.column += 1,
            }
            bytes = more;
        }
        self.rest = rest;
    }
}

/// The length of the `/* … */` that starts the text. Such comments nest.
fn block_comment_length(text: &[u8]) -> usize {
    let (mut length, mut depth) = (2, 1);
    while depth > 0 && length < text.len() {
        (length, depth) = match text[length..] {
            [b'/', b'*', ..] => (length + 2, depth + 1),
            [b'*', b'/', ..] => (length + 2, depth - 1),
            _ => (length + 1, depth),
        };
    }
    length
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(text: &str) -> Group {
        syn::parse_str(text).unwrap()
    }

    #[test]
    fn places_are_those_that_the_compiler_gives() {
        let text = "\n  { %größe.0 = add i8 -1, 2 // 加 ret\r\n\t/* /* ret */ é */ ret (a,\n [b]) r#\"é\n é\"# r#if/**/;\n}";
        let tokens = Tokens::inside(&group(text));
        assert_eq!(tokens.places.len(), tokens.list.len());
        for (token, place) in tokens.list.iter().zip(tokens.places.iter().rev()) {
            let (place, span) = (place.unwrap(), token.span());
            assert_eq!((place.start, place.end), (span.start(), span.end()));
        }
    }

    #[test]
    fn only_the_tokens_of_a_doc_comment_have_no_place() {
        let tokens = Tokens::inside(&group("{ a /// b\n c }"));
        let found: Vec<_> = tokens.places.iter().map(Option::is_some).collect();
        assert_eq!(found, [true, false, false, true]);
    }

    #[test]
    fn tokens_that_a_macro_has_changed_have_no_places() {
        let mut changed = group("{ ret i8 0 }");
        changed.set_span(group("{ ret $ty 0 }").span());
        assert!(Tokens::inside(&changed).places.is_empty());
    }
}
