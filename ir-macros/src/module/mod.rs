//! Expands a module: its IR becomes a recipe, and its functions get wrappers.

mod aot;
mod bind;
mod bindings;
mod borrow;
mod docs;
pub mod form;
mod header;
mod host;
mod import;
mod items;
mod lifetime;
mod opaque;
mod read;
mod signature;
mod variable;
mod verdict;
mod wrapper;

use aot::Aot;
use bind::bind;
use header::Header;
use ir_front::parse::Grammar;
use ir_front::safety::{self, Mode};
use items::Expansion;
use proc_macro2::{TokenStream, TokenTree};
use quote::quote;

use crate::body;
use crate::input::{Input, Tokens};

/// Expands a bare body, or any number of `mod`s.
pub fn expand(krate: &TokenStream, tokens: Vec<TokenTree>, has_llvm: bool) -> TokenStream {
    match header::split(tokens) {
        Ok(modules) => (modules.into_iter())
            .map(|(header, body)| match has_llvm || header.aot.is_some() {
                true => expand_one(krate, &header, body),
                false => crate::no_llvm(),
            })
            .collect(),
        Err(error) => error.into_compile_error(),
    }
}

/// Mistakes do not stop the expansion: stubs are still written, so that their uses cause no further errors.
fn expand_one(krate: &TokenStream, header: &Header, body: Tokens) -> TokenStream {
    let mut input = Input::default();
    input.sources.parameters = header
        .module
        .iter()
        .flat_map(header::Mod::parameter_names)
        .collect();
    let rust = read::read(body, &mut input);
    if header.aot.is_some() {
        Aot::refuse_splices(header, &mut input);
    }
    let analysed = input.analyse(Grammar::Module, header.lints);
    let mut bindings = match &analysed {
        Ok(checked) => bind(checked, true, rust, &mut input),
        Err(damaged) => bind(damaged, false, rust, &mut input),
    };
    let recipe = analysed.ok().and_then(|checked| {
        opaque::infer(&checked, &mut bindings, header.mode);
        let rust_side = bindings.rust_side();
        let (checked, mut proof) = safety::prove(checked, &input.sources, &rust_side, header.mode);
        if header.mode == Mode::Plain && verdict::refuses_any(&proof, &bindings) {
            safety::note_where_checked_helps(&mut proof, &checked, &rust_side);
        }
        verdict::apply(proof, header.lints, &mut bindings, &mut input);
        let sound = input.errors.is_empty();
        sound.then(|| match &header.aot {
            Some(aot) => aot.unit(header.module_name(), checked, &input, &bindings),
            None => body::recipe(krate, &header.module_name(), checked, &input),
        })
    });
    let expansion = Expansion {
        private: quote!(#krate::__private),
        krate,
        input: &input,
        bindings: &bindings,
        mode: header.mode,
        recipe,
    };
    expansion.items(header)
}
