//! Fragments.
use proc_macro2::{TokenStream, TokenTree};
pub fn expand(_: &TokenStream, _: Vec<TokenTree>, after: Vec<TokenTree>) -> TokenStream {
    crate::input::Input::from_tokens(after).compile_errors()
}
