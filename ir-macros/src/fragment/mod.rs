//! `ir!(builder => …)` and `ir!(builder, module => …)`.

mod callee;
mod class;
mod expand;

use ir_front::check::Lints;
use ir_front::parse::Grammar;
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use self::expand::Places;
use crate::body;
use crate::input::{Input, Tokens};

/// Expands a fragment, given the tokens on each side of its `=>`.
pub fn expand(krate: &TokenStream, before: Vec<TokenTree>, after: Vec<TokenTree>) -> TokenStream {
    let places = match places(before) {
        Ok(places) => places,
        Err(error) => return error.to_compile_error(),
    };
    let (tokens, is_braced) = match &after[..] {
        [TokenTree::Group(group)] if group.delimiter() == Delimiter::Brace => {
            (Tokens::inside(group), true)
        }
        _ => (after.into(), false),
    };
    let is_function = matches!(tokens.list.first(), Some(TokenTree::Ident(word)) if word == "define" || word == "declare");
    let is_variable = matches!(tokens.list.first(), Some(TokenTree::Punct(at)) if at.as_char() == '@')
        && tokens.list.iter().any(|token| matches!(token, TokenTree::Ident(word) if word == "global" || word == "constant"));
    let grammar = match (&places.module, is_function || is_variable, is_braced) {
        (Some(_), true, _) => Grammar::Function,
        (None, true, _) => {
            let what = if is_function { "function" } else { "variable" };
            let message =
                format!("a {what} needs a module to go into: write `ir!(builder, module => …)`");
            return syn::Error::new(tokens.list[0].span(), message).to_compile_error();
        }
        (Some(module), false, _) => {
            let message =
                "only `define`, `declare` and variables take a module: write `ir!(builder => …)`";
            return syn::Error::new_spanned(module, message).to_compile_error();
        }
        (None, false, true) => Grammar::Blocks,
        (None, false, false) => Grammar::Instruction,
    };

    let mut input = Input::from_tokens(tokens);
    let expansion = input
        .analyse(grammar, Lints::default())
        .ok()
        .filter(|checked| expand::check(checked, &mut input));
    match expansion {
        Some(checked) => expand::fragment(krate, &places, grammar, checked, &input),
        None => failure(krate, &places, &input),
    }
}

/// `builder`, or `builder, module`.
fn places(before: Vec<TokenTree>) -> syn::Result<Places> {
    let is_comma =
        |token: &TokenTree| matches!(token, TokenTree::Punct(punct) if punct.as_char() == ',');
    let parts: Vec<&[TokenTree]> = before.split(is_comma).collect();
    // A wrong type gives the same error at each use, which rustc then shows once.
    let borrow = |tokens: &[TokenTree], function| {
        let span = body::shown_at(tokens[0].span());
        let function = Ident::new(function, span);
        quote_spanned!(span=> __ir::#function(&(#(#tokens)*)))
    };
    match parts[..] {
        [builder @ [_, ..]] => Ok(Places {
            builder: borrow(builder, "builder"),
            module: None,
        }),
        [builder @ [_, ..], module @ [_, ..]] => Ok(Places {
            builder: borrow(builder, "builder"),
            module: Some(borrow(module, "module")),
        }),
        _ => Err(syn::Error::new_spanned(
            quote!(#(#before)*),
            "expected `builder =>` or `builder, module =>`",
        )),
    }
}

/// The errors, as an expression whose type rustc knows to be in error, so that its uses add none.
fn failure(krate: &TokenStream, places: &Places, input: &Input) -> TokenStream {
    let errors = input.compile_errors();
    let Places { builder, module } = places;
    body::block(krate, &quote!(let _ = (#builder, #module); #errors))
}
