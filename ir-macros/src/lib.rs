//! The procedural macro behind `ir!`: Rust tokens in, Rust tokens out.
//!
//! This crate is an implementation detail with no stable API; depend on `ir-runtime` instead.

#![forbid(unsafe_code)]

mod body;
mod fragment;
mod input;
mod machine_code;
mod module;
mod name;
mod remap;
mod rust_type;

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use proc_macro2::{Spacing, Span, TokenStream, TokenTree};

/// Expands one call of `ir!`. The first token is the `$crate` of `ir-runtime`.
#[doc(hidden)]
#[proc_macro]
pub fn expand(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand_call(input.into(), true).into()
}

/// The same, for a program that links no LLVM, and so can have only `#[aot]` modules.
#[doc(hidden)]
#[proc_macro]
pub fn expand_without_llvm(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand_call(input.into(), false).into()
}

/// Compiles an `#[aot]` module. The expansion of `ir!` calls it.
#[doc(hidden)]
#[proc_macro]
pub fn machine_code(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    syn::parse(input)
        .and_then(|request: machine_code::Request| request.expand())
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

fn expand_call(input: TokenStream, has_llvm: bool) -> TokenStream {
    let mut tokens = input.into_iter();
    let krate: TokenStream = tokens.next().into_iter().collect();
    let mut tokens: Vec<TokenTree> = tokens.collect();
    match find_arrow(&tokens) {
        Some(_) if !has_llvm => no_llvm(),
        Some(arrow) => {
            let after = tokens.split_off(arrow + 2);
            tokens.truncate(arrow);
            fragment::expand(&krate, tokens, after)
        }
        None if starts_like_fragment(&tokens) => {
            let message = "a fragment starts with `builder =>` or `builder, module =>`, and a module's code goes in a `define`";
            syn::Error::new(tokens[0].span(), message).into_compile_error()
        }
        None => module::expand(&krate, tokens, has_llvm),
    }
}

/// Whether the input starts with an opcode, or like `builder,`, `&builder`, `self.builder` or `builder ->`. No module
/// does.
fn starts_like_fragment(tokens: &[TokenTree]) -> bool {
    match tokens {
        [TokenTree::Punct(first), ..] => first.as_char() == '&',
        [TokenTree::Ident(_), TokenTree::Punct(second), ..] if ",.-".contains(second.as_char()) => {
            true
        }
        [TokenTree::Ident(word), ..] => Opcode::from_keyword(word.to_string().as_bytes()).is_some(),
        _ => false,
    }
}

fn no_llvm() -> TokenStream {
    let message = "only a module marked `#[aot]` runs without LLVM, and no LLVM version is chosen\n\
        for the JIT or for fragments, keep the default features of `ir-runtime`, or turn on one from `llvm19-1` to `llvm23-1`";
    syn::Error::new(Span::call_site(), message).into_compile_error()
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
