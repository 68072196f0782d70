//! The thunks through which IR calls Rust.

use proc_macro2::{Ident, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::bindings::{Bindings, Host};
use super::form::list;
use crate::name::local;

/// An expression for the address of each host's thunk or static, in the order of the interface.
pub fn addresses(bindings: &Bindings, private: &TokenStream) -> impl Iterator<Item = TokenStream> {
    let function = move |host: &Host| {
        let name = format_ident!("__ir_thunk");
        let thunk = thunk(host, &name, private);
        quote!({ #thunk #name as *const () as #private::rust::usize })
    };
    let statics = (bindings.statics.iter()).map(move |item| item.address(private));
    bindings.hosts.iter().map(function).chain(statics)
}

/// A function that IR can call, and that calls the host.
pub fn thunk(host: &Host, name: &Ident, private: &TokenStream) -> TokenStream {
    let function = at_name(host, local("host"));
    let markers: Vec<_> = host
        .forms
        .params
        .iter()
        .map(|form| form.marker(private))
        .collect();
    let names: Vec<_> = (0..markers.len())
        .map(|index| local(&index.to_string()))
        .collect();
    let as_callable = as_callable(host, &function, &names, private);
    let values = (markers.iter().zip(&names))
        .map(|(marker, name)| quote!(<#marker as #private::Form>::receive(#name)));
    let (forms, values) = (list(markers.iter().cloned()), list(values));
    let result = host.forms.result.as_ref();
    let marker = result.map_or_else(|| quote!(()), |form| form.marker(private));
    let declared = quote!(fn(#(#markers),*) -> #marker);
    let this = at_name(host, format_ident!("_"));
    let mut call = quote!(<#this as #private::Matches<#forms, #marker, #declared, _>>::call(#function, #values));
    if host.may_hold_lock {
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
        extern "C-unwind" fn #name(#out_param #(#names: <#markers as #private::Form>::Register),*) #returned {
            #as_callable
            unsafe { #body }
        }
    }
}

/// Statements that put the host into the variable `function`, as something that implements `Fn`.
///
/// A function that does not gets a closure. One that does may have fewer parameters than the IR, as it may
/// take slices, so its closure calls a stand-in and goes unused.
fn as_callable(
    host: &Host,
    function: &Ident,
    names: &[Ident],
    private: &TokenStream,
) -> TokenStream {
    let (path, kind, callee) = (
        &host.import.path,
        local("kind"),
        at_name(host, local("callee")),
    );
    let units = names.iter().map(|_| quote!(()));
    let call = quote_spanned!(callee.span()=> #callee(#(#names),*));
    // Outside `unsafe`, rustc itself refuses a host that the proof must not count on.
    let call = if host.must_be_safe {
        call
    } else {
        quote!(unsafe { #call })
    };
    let closure = quote_spanned!(callee.span()=> |#(#names),*| #call);
    let this = at_name(host, format_ident!("_"));
    let assertion = host
        .must_be_safe
        .then(|| quote!(<#this as #private::PlainHost<_>>::assert(&#function);));
    quote! {
        use #private::{FnKind as _, OtherKind as _};
        let #kind = (&#private::Probe(#path)).kind();
        let #callee = #kind.pick(|#(#units),*| (), #path);
        let #function = #kind.pick(#path, #closure);
        #assertion
    }
}

/// The function that a failed guard calls.
pub fn on_fault(name: &Ident, private: &TokenStream) -> TokenStream {
    let (message, len) = (local("message"), local("len"));
    quote! {
        extern "C-unwind" fn #name(#message: *const #private::rust::u8, #len: #private::rust::usize) -> ! {
            unsafe { #private::fault(#message, #len) }
        }
    }
}

/// Moves an identifier to the host's name, where rustc then reports whatever does not match.
fn at_name(host: &Host, mut ident: Ident) -> Ident {
    if let Some(name) = &host.import.name {
        ident.set_span(ident.span().located_at(name.span()));
    }
    ident
}
