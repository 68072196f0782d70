//! Keeps a signature's elided lifetimes meaning the same in a method, where `&self` would capture them.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::{Generics, Lifetime};

use super::header::{is_punct, is_word};

/// Names the elided lifetimes of a function whose result has one. The name is what `self` must be borrowed
/// for too, since the result may point into the module.
pub fn name_elided(
    generics: &mut Generics,
    params: &mut [TokenStream],
    result: &mut TokenStream,
) -> Option<Lifetime> {
    let declared = generics
        .lifetimes()
        .next()
        .map(|param| param.lifetime.clone());
    let lifetime = (declared.clone()).unwrap_or_else(|| Lifetime::new("'a", Span::call_site()));
    let mut found = false;
    *result = rewrite(result.clone(), &lifetime, &mut found);
    if !found {
        return None;
    }
    for param in params {
        *param = rewrite(param.clone(), &lifetime, &mut found);
    }
    if declared.is_none() {
        *generics = syn::parse_quote!(<#lifetime>);
    }
    Some(lifetime)
}

fn rewrite(ty: TokenStream, lifetime: &Lifetime, found: &mut bool) -> TokenStream {
    let mut output = TokenStream::new();
    let mut tokens = ty.into_iter().peekable();
    while let Some(token) = tokens.next() {
        if let TokenTree::Group(group) = &token {
            let mut inner = Group::new(group.delimiter(), rewrite(group.stream(), lifetime, found));
            inner.set_span(group.span());
            inner.to_tokens(&mut output);
        } else if is_punct(Some(&token), '&') && !is_punct(tokens.peek(), '\'') {
            *found = true;
            output.extend(quote!(#token #lifetime));
        } else if is_punct(Some(&token), '\'') && is_word(tokens.peek(), "_") {
            *found = true;
            tokens.next();
            lifetime.to_tokens(&mut output);
        } else {
            token.to_tokens(&mut output);
        }
    }
    output
}
