//! The Rust in `#<T>.field[2].inner`.

use proc_macro2::{Delimiter, Literal, Spacing, TokenTree};

/// One step into a Rust type.
pub enum Member {
    /// `.name` or `.0`
    Field(TokenTree),
    /// `[2]` or `[name]`
    Element(TokenTree),
}

/// How many tokens the `<T>` at the start takes, unless its `>` is missing.
pub fn type_length(tokens: &[TokenTree]) -> Option<usize> {
    let (mut depth, mut after_minus) = (0, false);
    let ends = |token: &TokenTree| {
        let TokenTree::Punct(punct) = token else {
            after_minus = false;
            return false;
        };
        match punct.as_char() {
            '<' => depth += 1,
            '>' if !after_minus => depth -= 1,
            _ => {}
        }
        after_minus = punct.as_char() == '-' && punct.spacing() == Spacing::Joint;
        depth == 0
    };
    tokens.iter().position(ends).map(|last| last + 1)
}

/// The members at the start, and how many tokens they take.
pub fn members(tokens: &[TokenTree]) -> (Vec<Member>, usize) {
    let (mut members, mut rest) = (Vec::new(), tokens);
    loop {
        match rest {
            [TokenTree::Punct(dot), name, after @ ..]
                if dot.as_char() == '.'
                    && let Some(fields) = fields(name) =>
            {
                members.extend(fields.into_iter().map(Member::Field));
                rest = after;
            }
            // No operand that may follow a type is one token in square brackets.
            [TokenTree::Group(group), after @ ..]
                if group.delimiter() == Delimiter::Bracket
                    && let [index] = &Vec::from_iter(group.stream())[..] =>
            {
                members.push(Member::Element(index.clone()));
                rest = after;
            }
            _ => return (members, tokens.len() - rest.len()),
        }
    }
}

/// The fields that one token names. Rust reads the `0.1` of `.0.1` as a float.
fn fields(token: &TokenTree) -> Option<Vec<TokenTree>> {
    let number = |text: &str| {
        let mut literal = Literal::u32_unsuffixed(text.parse().ok()?);
        literal.set_span(token.span());
        Some(literal.into())
    };
    match token {
        TokenTree::Ident(_) => Some(vec![token.clone()]),
        TokenTree::Literal(literal) => literal.to_string().split('.').map(number).collect(),
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            let [inner] = &Vec::from_iter(group.stream())[..] else {
                return None;
            };
            fields(inner)
        }
        _ => None,
    }
}
