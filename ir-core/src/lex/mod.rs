//! Text to tokens.
//!
//! This runs unoptimised inside rustc, so its loops index bytes instead of chaining iterators.

pub(crate) mod literal;
mod token;

pub(crate) use token::{Kind, Token, Tokens};

use crate::diagnostic::Diagnostics;
use crate::model::is_name_byte;
use crate::source::{BOM, MAX_BYTES, Opaque, Source, Sources, Span};

pub(crate) fn lex(sources: &Sources, diagnostics: &mut Diagnostics) -> Tokens {
    let mut tokens = Tokens {
        text: Vec::new(),
        list: Vec::new(),
    };
    if within_limit(sources, diagnostics) {
        for (start, source) in sources.iter() {
            tokens.text.resize(start as usize, b'\n');
            tokens.text.extend_from_slice(&source.text);
            lex_source(start, source, &mut tokens.list, diagnostics);
        }
    }
    let end = tokens.list.last().map_or(0, |last| last.span.end);
    let span = Span { start: end, end };
    tokens.list.push(Token {
        kind: Kind::End,
        starts_line: true,
        index: 0,
        span,
    });
    tokens
}

fn within_limit(sources: &Sources, diagnostics: &mut Diagnostics) -> bool {
    let mut total = 0;
    for (start, source) in sources.iter() {
        total += source.text.len();
        let message = if total > MAX_BYTES {
            format!(
                "one call takes at most 16 MiB of IR, but with this text there are {total} bytes; split the module"
            )
        } else if source.text.starts_with(b"BC\xC0\xDE") {
            "this is bitcode; turn it into text with `llvm-dis`".to_owned()
        } else if matches!(source.text[..], [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]) {
            "this text is UTF-16; save it as UTF-8".to_owned()
        } else {
            continue;
        };
        diagnostics.error(
            Span {
                start,
                end: start + 1,
            },
            message,
        );
        return false;
    }
    true
}

fn lex_source(base: u32, source: &Source, tokens: &mut Vec<Token>, diagnostics: &mut Diagnostics) {
    let first = tokens.len();
    let mut lexer = Lexer {
        source,
        base,
        text: &[],
        at: 0,
        starts_line: true,
        multiline_strings: true,
        tokens,
    };
    lexer.run();
    // A lost quote turns every later string inside out. Line by line, the right one gets the blame.
    let is_open_string = |token: &Token| {
        token.kind == Kind::Broken && source.text[(token.span.start - base) as usize] != b'/'
    };
    if lexer.tokens[first..].iter().any(is_open_string) {
        lexer.tokens.truncate(first);
        lexer.multiline_strings = false;
        lexer.run();
    }
    for token in &tokens[first..] {
        if matches!(token.kind, Kind::Broken) {
            let message = match is_open_string(token) {
                true => "a string here has no closing `\"`",
                false => "this comment has no closing `*/`",
            };
            diagnostics.error(token.span, message);
        }
    }
}

struct Lexer<'a> {
    source: &'a Source,
    /// The offset of the source's first byte.
    base: u32,
    /// The source, up to the next stretch of Rust.
    text: &'a [u8],
    at: usize,
    starts_line: bool,
    multiline_strings: bool,
    tokens: &'a mut Vec<Token>,
}

impl Lexer<'_> {
    fn run(&mut self) {
        let source = self.source;
        self.at = if source.text.starts_with(BOM) {
            BOM.len()
        } else {
            0
        };
        self.starts_line = true;
        for (range, opaque) in &source.opaque {
            self.stretch(range.start);
            self.at = range.end;
            let (kind, index) = match *opaque {
                Opaque::Splice(id) => (Kind::Splice, id.0),
                Opaque::Hole(number) => (Kind::Hole, number),
                Opaque::RepeatOpen => (Kind::RepeatOpen, 0),
                Opaque::RepeatClose => (Kind::RepeatClose, 0),
            };
            self.push(kind, index, range.start);
        }
        self.stretch(source.text.len());
    }

    /// Reads IR up to `end`.
    fn stretch(&mut self, end: usize) {
        self.text = &self.source.text[..end];
        while self.at < end {
            let start = self.at;
            self.at += 1;
            let kind = match self.text[start] {
                b' ' | b'\t' => continue,
                b'\n' | b'\r' => {
                    self.starts_line = true;
                    continue;
                }
                b';' => {
                    self.skip_line();
                    continue;
                }
                b'/' if self.byte(0) == b'*' => match self.block_comment() {
                    true => continue,
                    false => Kind::Broken,
                },
                first => self.token(first, start),
            };
            match kind {
                Kind::Broken if self.text[start] != b'/' => self.push_open_string(start),
                _ => self.push(kind, 0, start),
            }
        }
    }

    /// Any string on the line may be the one that lost its quote, so they all become one token.
    fn push_open_string(&mut self, mut start: usize) {
        if self.starts_line || self.multiline_strings {
            return self.push(Kind::Broken, 0, start);
        }
        let line = self
            .tokens
            .iter()
            .rposition(|token| token.starts_line)
            .unwrap_or(0);
        let first = self.tokens[line..]
            .iter()
            .position(|token| token.kind == Kind::String);
        if let Some(first) = first {
            let token = self.tokens[line + first];
            self.tokens.truncate(line + first);
            (start, self.starts_line) =
                ((token.span.start - self.base) as usize, token.starts_line);
        }
        self.push(Kind::Broken, 0, start);
    }

    fn push(&mut self, kind: Kind, index: u32, start: usize) {
        let span = Span {
            start: self.base + start as u32,
            end: self.base + self.at as u32,
        };
        self.tokens.push(Token {
            kind,
            starts_line: self.starts_line,
            index,
            span,
        });
        self.starts_line = false;
    }

    /// The byte this far ahead, or 0 past the end.
    #[inline(always)]
    fn byte(&self, ahead: usize) -> u8 {
        if self.at + ahead < self.text.len() {
            self.text[self.at + ahead]
        } else {
            0
        }
    }

    /// Reads the token whose first byte has just been passed.
    fn token(&mut self, first: u8, start: usize) -> Kind {
        match first {
            b',' => Kind::Comma,
            b'=' => Kind::Equals,
            b'*' => Kind::Star,
            b':' => Kind::Colon,
            b'?' => Kind::Question,
            b'(' => Kind::OpenParen,
            b')' => Kind::CloseParen,
            b'[' => Kind::OpenSquare,
            b']' => Kind::CloseSquare,
            b'{' => Kind::OpenBrace,
            b'}' => Kind::CloseBrace,
            b'<' => Kind::OpenAngle,
            b'>' => Kind::CloseAngle,
            b'%' => self.name(Kind::Local, Kind::Stray),
            b'@' => self.name(Kind::Global, Kind::At),
            b'^' => self.name(Kind::Summary, Kind::Stray),
            b'#' if self.byte(0).is_ascii_digit() => self.name(Kind::Group, Kind::Stray),
            b'#' if self.text[self.at..].starts_with(b"dbg_") => {
                self.name(Kind::Record, Kind::Stray)
            }
            b'#' => self.name(Kind::Stray, Kind::Stray),
            b'$' if self.byte(0) == b'"' => self.name(Kind::Comdat, Kind::Stray),
            b'!' => self.metadata(),
            b'"' => match self.string(Kind::String) {
                Kind::String if self.colon() => Kind::Label,
                kind => kind,
            },
            0x80.. => {
                while self.byte(0) >= 0x80 {
                    self.at += 1;
                }
                Kind::Stray
            }
            _ if is_name_byte(first) || first == b'+' => self.bare(first, start),
            _ => Kind::Stray,
        }
    }

    /// A label, a word, a number, a comdat or `...`.
    fn bare(&mut self, first: u8, start: usize) -> Kind {
        self.skip_name();
        if first != b'+' && self.colon() {
            return Kind::Label;
        }
        match first {
            b'0'..=b'9' | b'-' | b'+' => self.number(start),
            b'$' if self.at > start + 1 => Kind::Comdat,
            b'.' if &self.text[start..self.at] == b"..." => Kind::Dots,
            b'$' | b'.' => Kind::Stray,
            b'u' | b's' => match &self.text[start + 1..self.at] {
                [b'0', b'x', digits @ ..] if is_hex(digits) => Kind::Int,
                _ => Kind::Word,
            },
            _ => Kind::Word,
        }
    }

    fn number(&mut self, start: usize) -> Kind {
        let end = self.at;
        self.at = start + matches!(self.text[start], b'-' | b'+') as usize;
        let has_digits = self.skip_digits();
        let kind = match self.byte(0) {
            _ if !has_digits => Kind::Stray,
            b'.' => self.fraction(),
            _ if self.text[start] == b'+' => Kind::Stray,
            b'x' => match &self.text[start..end] {
                [b'0', b'x', b'H' | b'K' | b'L' | b'M' | b'R', digits @ ..]
                | [b'0', b'x', digits @ ..]
                    if is_hex(digits) =>
                {
                    self.at = end;
                    Kind::Float
                }
                // The length in `[4x i8]`.
                _ if self.at + 1 == end => return Kind::Int,
                _ => Kind::Stray,
            },
            _ => Kind::Int,
        };
        if self.at < end {
            self.at = end;
            return Kind::Stray;
        }
        kind
    }

    fn fraction(&mut self) -> Kind {
        self.at += 1;
        self.skip_digits();
        let sign = matches!(self.byte(1), b'-' | b'+') as usize;
        if matches!(self.byte(0), b'e' | b'E') && self.byte(1 + sign).is_ascii_digit() {
            self.at += 1 + sign;
            self.skip_digits();
        }
        Kind::Float
    }

    /// What follows a sigil, or `alone` if no name does.
    fn name(&mut self, kind: Kind, alone: Kind) -> Kind {
        if self.byte(0) == b'"' {
            self.at += 1;
            return self.string(kind);
        }
        let start = self.at;
        self.skip_name();
        if self.at == start { alone } else { kind }
    }

    fn metadata(&mut self) -> Kind {
        if self.skip_digits() {
            return Kind::Node;
        }
        let start = self.at;
        while is_name_byte(self.byte(0)) || self.byte(0) == b'\\' {
            self.at += 1;
        }
        if self.at == start {
            Kind::Bang
        } else {
            Kind::MetadataName
        }
    }

    /// Reads past the closing quote.
    fn string(&mut self, kind: Kind) -> Kind {
        while self.at < self.text.len() {
            match self.text[self.at] {
                b'\n' | b'\r' if !self.multiline_strings => break,
                b'"' => {
                    self.at += 1;
                    return kind;
                }
                _ => self.at += 1,
            }
        }
        Kind::Broken
    }

    /// Reads the colon of a label. One that came through `macro_rules!` need not touch its name.
    #[inline(always)]
    fn colon(&mut self) -> bool {
        let mut gap = 0;
        while self.source.from_tokens && self.byte(gap) == b' ' {
            gap += 1;
        }
        let found = self.byte(gap) == b':';
        if found {
            self.at += gap + 1;
        }
        found
    }

    /// Whether the comment is closed.
    fn block_comment(&mut self) -> bool {
        let rest = &self.text[self.at + 1..];
        let close = rest.windows(2).position(|pair| pair == b"*/");
        self.at = close.map_or(self.text.len(), |close| self.at + close + 3);
        close.is_some()
    }

    fn skip_line(&mut self) {
        while self.at < self.text.len() && !matches!(self.text[self.at], b'\n' | b'\r') {
            self.at += 1;
        }
    }

    #[inline(always)]
    fn skip_name(&mut self) {
        while is_name_byte(self.byte(0)) {
            self.at += 1;
        }
    }

    /// Whether there were any.
    #[inline(always)]
    fn skip_digits(&mut self) -> bool {
        let start = self.at;
        while let b'0'..=b'9' = self.byte(0) {
            self.at += 1;
        }
        self.at > start
    }
}

fn is_hex(digits: &[u8]) -> bool {
    !digits.is_empty() && digits.iter().all(u8::is_ascii_hexdigit)
}
