//! Cuts a query into words, numbers and operators.

const PAIRS: [&str; 5] = ["<=", ">=", "!=", "<>", "=="];

#[derive(Clone, Copy)]
pub struct Token<'a> {
    /// Empty at the end of the query.
    pub text: &'a str,
    /// In bytes, from the start of the query.
    pub offset: usize,
}

impl Token<'_> {
    /// As in SQL, case does not matter.
    pub fn is(self, text: &str) -> bool {
        self.text.eq_ignore_ascii_case(text)
    }

    pub fn is_number(self) -> bool {
        self.text.starts_with(starts_number)
    }
}

/// The first token at or after `offset`.
pub fn token_at(query: &str, offset: usize) -> Token<'_> {
    let rest = query[offset..].trim_start();
    let len = match rest.chars().next() {
        None => 0,
        Some(first) if starts_number(first) => number_len(rest),
        Some(first) if is_word(first) => word_len(rest),
        Some(_) if PAIRS.iter().any(|pair| rest.starts_with(pair)) => 2,
        Some(first) => first.len_utf8(),
    };
    Token {
        text: &rest[..len],
        offset: query.len() - rest.len(),
    }
}

fn starts_number(c: char) -> bool {
    c.is_ascii_digit() || c == '.'
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '.'
}

fn word_len(text: &str) -> usize {
    text.find(|c| !is_word(c)).unwrap_or(text.len())
}

fn number_len(text: &str) -> usize {
    let (word, rest) = text.split_at(word_len(text));
    match rest.strip_prefix(['+', '-']) {
        Some(exponent) if word.ends_with(['e', 'E']) => word.len() + 1 + word_len(exponent),
        _ => word.len(),
    }
}
