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

use proc_macro2::{Punct, Spacing, Span, TokenStream, TokenTree};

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
        None => match comma_after_builder(&tokens) {
            Some(comma) => {
                let message = "a fragment needs `=>`: write `ir!(builder => …)` or `ir!(builder, module => …)`";
                syn::Error::new(comma.span(), message).into_compile_error()
            }
            None => module::expand(&krate, tokens, has_llvm),
        },
    }
}

/// The comma of an input that starts like `builder,` or `self.builder,`, as no module does.
fn comma_after_builder(tokens: &[TokenTree]) -> Option<&Punct> {
    for pair in tokens.chunks(2) {
        match pair {
            [TokenTree::Ident(_), TokenTree::Punct(it)] if it.as_char() == '.' => {}
            [TokenTree::Ident(_), TokenTree::Punct(it)] if it.as_char() == ',' => return Some(it),
            _ => break,
        }
    }
    None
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
