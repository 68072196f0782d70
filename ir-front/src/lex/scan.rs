//! Reading one token.

use ir_model::is_name_byte;

use super::{Kind, Lexer};

impl Lexer<'_> {
    /// The byte this far ahead, or 0 past the end.
    #[inline(always)]
    pub(super) fn byte(&self, ahead: usize) -> u8 {
        if self.at + ahead < self.text.len() {
            self.text[self.at + ahead]
        } else {
            0
        }
    }

    /// Reads the token whose first byte has just been passed.
    pub(super) fn token(&mut self, first: u8, start: usize) -> Kind {
        match first {
            b',' => Kind::Comma,
            b'=' => Kind::Equals,
            b'*' => Kind::Star,
            b':' => Kind::Colon,
            b'|' => Kind::Bar,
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
            b'f' => match &self.text[start + 1..self.at] {
                [b'0', b'x', digits @ ..] if is_hex(digits) => Kind::Float,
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
            _ if !has_digits => {
                self.at = end;
                match &self.text[start + 1..end] {
                    b"inf" | b"qnan" | b"nan" | b"snan" => Kind::Float,
                    _ => Kind::Stray,
                }
            }
            b'.' => self.fraction(),
            b'x' if self.text[self.at..end].contains(&b'.') => self.hexadecimal_fraction(),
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
        self.skip_exponent(b'e');
        Kind::Float
    }

    /// Reads `0x1.8p-3`, from its `x`.
    fn hexadecimal_fraction(&mut self) -> Kind {
        self.at += 1;
        while self.byte(0).is_ascii_hexdigit() || self.byte(0) == b'.' {
            self.at += 1;
        }
        match self.skip_exponent(b'p') {
            true => Kind::Float,
            false => Kind::Stray,
        }
    }

    /// Skips an exponent that starts with this letter, in either case, and says whether there was one.
    fn skip_exponent(&mut self, letter: u8) -> bool {
        let sign = matches!(self.byte(1), b'-' | b'+') as usize;
        let found = self.byte(0) | 0x20 == letter && self.byte(1 + sign).is_ascii_digit();
        if found {
            self.at += 1 + sign;
            self.skip_digits();
        }
        found
    }

    /// What follows a sigil, or `alone` if no name does.
    fn name(&mut self, kind: Kind, alone: Kind) -> Kind {
        if self.byte(0) == b'"' {
            self.at += 1;
            return self.string(kind);
        }
        let start = self.at;
        self.skip_name();
        if self.byte(0) >= 0x80 && self.skip_foreign_letters() {
            return Kind::Stray;
        }
        if self.at == start { alone } else { kind }
    }

    /// Skips the rest of a name that goes on with a letter outside ASCII, and says whether it did.
    fn skip_foreign_letters(&mut self) -> bool {
        let next = &self.text[self.at..self.text.len().min(self.at + 4)];
        let found = String::from_utf8_lossy(next).starts_with(char::is_alphabetic);
        while found && (self.byte(0) >= 0x80 || is_name_byte(self.byte(0))) {
            self.at += 1;
        }
        found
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

    /// Reads the colon of a label. `macro_rules!` may have put a space before it.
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

    /// Skips a `/* … */` comment, and says whether it is closed.
    pub(super) fn block_comment(&mut self) -> bool {
        let rest = &self.text[self.at + 1..];
        let close = rest.windows(2).position(|pair| pair == b"*/");
        self.at = close.map_or(self.text.len(), |close| self.at + close + 3);
        close.is_some()
    }

    pub(super) fn skip_line(&mut self) {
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

    /// Skips digits, and says whether there were any.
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
