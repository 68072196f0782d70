//! Expands a module.
use proc_macro2::{TokenStream, TokenTree};
pub fn expand(_: &TokenStream, tokens: Vec<TokenTree>) -> TokenStream {
    crate::input::Input::from_tokens(tokens).compile_errors()
}
