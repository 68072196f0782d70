//! Text to tokens.
//!
//! This runs unoptimised inside rustc, so its loops index bytes instead of chaining iterators.

pub(crate) mod float;
pub(crate) mod literal;
mod scan;
mod token;

use ir_model::{MAX_DEPTH, too_deep};
pub(crate) use token::{Kind, Token, Tokens};

use crate::diagnostic::Diagnostics;
use crate::source::{MAX_BYTES, Opaque, Source, Sources, Span};

/// The lexer stops when this many brackets are open. That is far past the limit on nesting, which the parser
/// reports.
const MAX_OPEN_BRACKETS: usize = 16 * MAX_DEPTH;

pub(crate) fn lex(sources: &Sources, diagnostics: &mut Diagnostics) -> Tokens {
    let mut tokens = Tokens {
        text: Vec::new(),
        list: Vec::new(),
    };
    if within_limit(sources, diagnostics) {
        for (start, source) in sources.iter() {
            tokens.text.resize(start as usize, b'\n');
            tokens.text.extend_from_slice(&source.text);
            if let Err(span) = lex_source(start, source, &mut tokens.list, diagnostics) {
                diagnostics.error(span, too_deep());
                tokens.list.clear();
                break;
            }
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

/// Stops early if more than [`MAX_OPEN_BRACKETS`] are open.
fn lex_source(
    base: u32,
    source: &Source,
    tokens: &mut Vec<Token>,
    diagnostics: &mut Diagnostics,
) -> Result<(), Span> {
    let first = tokens.len();
    let mut lexer = Lexer {
        source,
        base,
        text: &[],
        at: 0,
        depth: 0,
        starts_line: true,
        multiline_strings: true,
        tokens,
    };
    lexer.run()?;
    // A missing quote swaps strings and code in all later text. Lexing again with strings that end at their
    // line finds the one at fault.
    let is_open_string = |token: &Token| {
        token.kind == Kind::Broken && source.text[(token.span.start - base) as usize] != b'/'
    };
    if lexer.tokens[first..].iter().any(is_open_string) {
        lexer.tokens.truncate(first);
        lexer.multiline_strings = false;
        lexer.run()?;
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
    Ok(())
}

struct Lexer<'a> {
    source: &'a Source,
    /// The offset of the source's first byte.
    base: u32,
    /// The source, up to the next stretch of Rust.
    text: &'a [u8],
    at: usize,
    /// How many brackets are open.
    depth: usize,
    starts_line: bool,
    multiline_strings: bool,
    tokens: &'a mut Vec<Token>,
}

impl Lexer<'_> {
    fn run(&mut self) -> Result<(), Span> {
        let source = self.source;
        (self.at, self.depth, self.starts_line) = (0, 0, true);
        for (range, opaque) in &source.opaque {
            self.stretch(range.start)?;
            self.at = range.end;
            let (kind, index) = match *opaque {
                Opaque::Splice(id) | Opaque::RustType(id) | Opaque::Field(id) => {
                    (Kind::Splice, id.0)
                }
                Opaque::Hole(number) => (Kind::Hole, number),
                Opaque::RepeatOpen => (Kind::RepeatOpen, 0),
                Opaque::RepeatClose => (Kind::RepeatClose, 0),
            };
            self.push(kind, index, range.start);
        }
        self.stretch(source.text.len())
    }

    /// Reads IR up to `end`.
    fn stretch(&mut self, end: usize) -> Result<(), Span> {
        self.text = &self.source.text[..end];
        while self.at < end {
            let start = self.at;
            self.at += 1;
            let kind = match self.text[start] {
                b' ' | b'\t' | b'\x0B' | b'\x0C' => continue,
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
            match kind {
                Kind::OpenParen | Kind::OpenSquare | Kind::OpenBrace | Kind::OpenAngle => {
                    self.depth += 1
                }
                Kind::CloseParen | Kind::CloseSquare | Kind::CloseBrace | Kind::CloseAngle
                    if self.depth > 0 =>
                {
                    self.depth -= 1
                }
                _ => {}
            }
            if self.depth == MAX_OPEN_BRACKETS {
                return Err(self.tokens[self.tokens.len() - 1].span);
            }
        }
        Ok(())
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
}
