//! Cuts the input into tokens, reading a line only when the parser needs one.

use std::collections::VecDeque;
use std::fmt;
use std::io::{self, BufRead};

use crate::error::Place;

const KEYWORDS: [&str; 10] = [
    "def", "extern", "if", "then", "else", "for", "in", "var", "unary", "binary",
];

#[derive(Clone, PartialEq)]
pub enum Token {
    Keyword(&'static str),
    Identifier(String),
    Number(f64),
    Symbol(char),
    /// Text that is no token, left for the parser to report.
    Invalid(String),
    End,
}

#[derive(Clone, Copy)]
pub enum Mode {
    File,
    /// An item that is complete ends with its line, with or without a `;`.
    Prompt {
        visible: bool,
    },
}

pub struct Lexer {
    input: Box<dyn BufRead>,
    mode: Mode,
    prompt: &'static str,
    /// What is left of the current line.
    tokens: VecDeque<(Token, Place)>,
    line: usize,
    /// Just after the last token that was read.
    end: Place,
}

impl Lexer {
    pub fn new(input: impl BufRead + 'static, mode: Mode) -> Self {
        let (input, end) = (Box::new(input), Place { line: 1, column: 1 });
        Self {
            input,
            mode,
            prompt: "",
            tokens: VecDeque::new(),
            line: 0,
            end,
        }
    }

    /// Moves to the next item, if there is one.
    pub fn start_item(&mut self) -> io::Result<bool> {
        self.prompt = "ready> ";
        while self.peek()?.0 == Token::Symbol(';') {
            self.advance();
        }
        self.prompt = "  ...> ";
        Ok(self.peek()?.0 != Token::End)
    }

    pub fn peek(&mut self) -> io::Result<&(Token, Place)> {
        while self.tokens.is_empty() {
            self.read_line()?;
        }
        Ok(&self.tokens[0])
    }

    pub fn advance(&mut self) {
        self.tokens.pop_front_if(|(token, _)| *token != Token::End);
    }

    pub fn skip_line(&mut self) {
        self.tokens.retain(|(token, _)| *token == Token::End);
    }

    /// Whether `peek` would wait for the user to type another line.
    pub fn would_prompt(&self) -> bool {
        self.tokens.is_empty() && matches!(self.mode, Mode::Prompt { .. })
    }

    fn read_line(&mut self) -> io::Result<()> {
        if let Mode::Prompt { visible: true } = self.mode {
            eprint!("{}", self.prompt);
        }
        let mut bytes = Vec::new();
        if self.input.read_until(b'\n', &mut bytes)? == 0 {
            self.tokens.push_back((Token::End, self.end));
            return Ok(());
        }
        self.line += 1;
        self.split(String::from_utf8_lossy(&bytes).trim_start_matches('\u{feff}'));
        Ok(())
    }

    fn split(&mut self, mut rest: &str) {
        let mut place = Place {
            line: self.line,
            column: 1,
        };
        while let Some(first) = rest.chars().next().filter(|&first| first != '#') {
            let len = if is_word(first) {
                rest.find(|c| !is_word(c)).unwrap_or(rest.len())
            } else {
                first.len_utf8()
            };
            let (text, start) = (&rest[..len], place);
            rest = &rest[len..];
            place.column += text.chars().count();
            if !first.is_whitespace() {
                self.tokens.push_back((token(first, text), start));
                self.end = place;
            }
        }
    }
}

/// Names and numbers are cut alike, so that `1.2.3` and `2x` are one mistake and not two tokens.
fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

fn token(first: char, text: &str) -> Token {
    let invalid = || Token::Invalid(text.to_owned());
    if let Some(keyword) = KEYWORDS.into_iter().find(|&keyword| keyword == text) {
        Token::Keyword(keyword)
    } else if first.is_ascii_digit() || text.contains('.') {
        text.parse().map_or_else(|_| invalid(), Token::Number)
    } else if is_word(first) {
        Token::Identifier(text.to_owned())
    } else if first.is_ascii_punctuation() {
        Token::Symbol(first)
    } else {
        invalid()
    }
}

impl fmt::Display for Token {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Keyword(text) => write!(f, "`{text}`"),
            Self::Identifier(text) | Self::Invalid(text) => write!(f, "`{}`", text.escape_debug()),
            Self::Number(value) => write!(f, "`{value}`"),
            Self::Symbol(symbol) => write!(f, "`{symbol}`"),
            Self::End => f.write_str("the end of the input"),
        }
    }
}
