//! The thunks through which IR calls Rust.

use std::collections::HashSet;

use ir_core::model::GlobalId;
use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote};

use super::bindings::{Bindings, Host};
use super::signature::Claim;
use crate::name::local;

/// An expression for each host: its IR name and the address of its thunk.
pub fn thunks(bindings: &Bindings, private: &TokenStream) -> Vec<TokenStream> {
    let (mut proved, mut locked) = (HashSet::<GlobalId>::new(), HashSet::<GlobalId>::new());
    for wrapper in &bindings.wrappers {
        if matches!(wrapper.claim(), Claim::Safe) {
            proved.extend(&wrapper.verdict.hosts);
        }
        if wrapper.verdict.needs_lock {
            locked.extend(&wrapper.verdict.hosts);
        }
    }
    let entry = |host: &Host| {
        let name = &host.name;
        let thunk = thunk(
            host,
            proved.contains(&host.id),
            locked.contains(&host.id),
            private,
        );
        quote!((#name, { #thunk __ir_thunk as *const () as #private::rust::usize }))
    };
    bindings.hosts.iter().map(entry).collect()
}

/// `proved` if the proof counts on the host being safe; `locked` if its caller may hold the globals' lock.
fn thunk(host: &Host, proved: bool, locked: bool, private: &TokenStream) -> TokenStream {
    let function = at_name(host, local("host"));
    let adopt = adopt(host, &function, proved, private);

    let markers: Vec<_> = host
        .forms
        .params
        .iter()
        .map(|form| form.marker(private))
        .collect();
    let names: Vec<_> = (0..markers.len())
        .map(|index| local(&index.to_string()))
        .collect();
    let values = (markers.iter().zip(&names))
        .map(|(marker, name)| quote!(<#marker as #private::Form>::receive(#name)));
    let (forms, values) = (list(markers.iter().cloned()), list(values));
    let result = host.forms.result.as_ref();
    let marker = result.map_or_else(|| quote!(()), |form| form.marker(private));
    let declared = quote!(fn(#(#markers),*) -> #marker);
    let mut call =
        quote!(#private::Declaration::<#forms, #marker, #declared>::call(#function, #values));
    if locked {
        call = quote!(#private::unlocked(|| #call));
    }

    let (form, out) = (quote!(<#marker as #private::Form>), local("out"));
    let (out_param, returned, body) = match result {
        None => (None, None, call),
        Some(result) if result.in_memory() => (
            Some(quote!(#out: *mut #form::Packed,)),
            None,
            quote!(#out.write_unaligned(#call)),
        ),
        Some(_) => (
            None,
            Some(quote!(-> #form::Register)),
            quote!(#form::send(&#call)),
        ),
    };
    // Only IR calls it. As an `unsafe fn` it would put the user's path in an unsafe context.
    quote! {
        extern "C-unwind" fn __ir_thunk(#out_param #(#names: <#markers as #private::Form>::Register),*) #returned {
            #adopt
            unsafe { #body }
        }
    }
}

/// Statements that put the host, safe or not, into the variable `function`.
fn adopt(host: &Host, function: &Ident, proved: bool, private: &TokenStream) -> TokenStream {
    let (path, arity) = (&host.import.path, host.forms.params.len());
    let (assert, adopt) = (
        at_name(host, local("assert")),
        at_name(host, format_ident!("adopt")),
    );
    let assertion =
        proved.then(|| quote!(use #private::assert_safe_host as #assert; #assert(#path);));
    quote! {
        use #private::{FnKind as _, PointerKind as _};
        #assertion
        let #function = (&#private::Probe(#path)).kind::<#arity>().#adopt(#path);
    }
}

/// Moves an identifier to the host's name, where rustc then reports whatever does not match.
fn at_name(host: &Host, mut ident: Ident) -> Ident {
    if let Some(name) = &host.import.name {
        ident.set_span(name.span());
    }
    ident
}

/// `(first, (second, ()))`
fn list(items: impl DoubleEndedIterator<Item = TokenStream>) -> TokenStream {
    items.rfold(quote!(()), |rest, item| quote!((#item, #rest)))
}
