//! The procedural macro behind `ir!`: Rust tokens in, Rust tokens out.
//!
//! This crate is an implementation detail with no stable API; depend on `ir-runtime` instead.

#![forbid(unsafe_code)]

mod body;
mod fragment;
mod input;
mod module;
mod name;
mod remap;

use proc_macro2::{Spacing, TokenStream, TokenTree};

/// Expands one call of `ir!`. The first token is the `$crate` of `ir-runtime`.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let mut tokens = TokenStream::from(input).into_iter();
    let krate: TokenStream = tokens.next().into_iter().collect();
    let mut tokens: Vec<TokenTree> = tokens.collect();
    match find_arrow(&tokens) {
        Some(arrow) => {
            let after = tokens.split_off(arrow + 2);
            tokens.truncate(arrow);
            fragment::expand(&krate, tokens, after)
        }
        None => module::expand(&krate, tokens),
    }
    .into()
}

/// The position of a fragment's `=>`. One that follows a `;` is part of a comment in a module.
fn find_arrow(tokens: &[TokenTree]) -> Option<usize> {
    for (index, pair) in tokens.windows(2).enumerate() {
        match pair {
            [TokenTree::Punct(first), _] if first.as_char() == ';' => break,
            [TokenTree::Punct(first), TokenTree::Punct(second)]
                if (first.as_char(), first.spacing(), second.as_char())
                    == ('=', Spacing::Joint, '>') =>
            {
                return Some(index);
            }
            _ => {}
        }
    }
    None
}
