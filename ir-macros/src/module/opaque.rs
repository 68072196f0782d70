//! References to types that the macro cannot see into: structs, aliases, atomics and `CStr`. The proof says
//! what it needs of each, and the wrapper has rustc check that.

use ir_front::check::Checked;
use ir_front::safety::{Borrow, Mode, OpaqueBorrow, infer_borrows};
use ir_model::hash::Map;
use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Generics, Type};

use super::bindings::{Bindings, Wrapper};
use super::borrow;
use super::form::Form;
use super::signature::Claim;

/// Gives each safe wrapper the borrows that its function follows.
pub fn infer(module: &Checked, bindings: &mut Bindings, mode: Mode) {
    let mut opaque = bindings.common(candidates);
    opaque.retain(|_, params| !params.is_empty());
    let inferred = match opaque.is_empty() {
        true => Map::default(),
        false => infer_borrows(module, &bindings.rust_side(), &opaque, mode),
    };
    for callee in (bindings.wrappers.iter_mut()).filter_map(|wrapper| wrapper.callee.as_mut()) {
        callee.opaque_borrows = inferred.get(&callee.id).cloned().unwrap_or_default();
    }
}

/// A safe wrapper's opaque references. An unsafe or trusted one may rightly reach past the referent, or
/// write through `&T`, so it gets no bounds.
fn candidates(wrapper: &Wrapper) -> Vec<OpaqueBorrow> {
    let (Some(signature), Some(callee), Claim::Safe) =
        (&wrapper.signature, &wrapper.callee, wrapper.claim())
    else {
        return Vec::new();
    };
    (signature.params.iter().zip(&callee.passing))
        .filter(|((_, ty), passing)| {
            callee.forms.params[passing.index] == Form::Pointer && borrow::may_be_opaque_borrow(ty)
        })
        .map(|((_, ty), passing)| OpaqueBorrow {
            param: passing.index,
            slice: passing.is_slice,
            mutable: borrow::is_mutable(ty),
        })
        .collect()
}

/// Statements that compile only if the parameter `name: ty` is what the proof assumed, and an expression
/// for its size if the guards need that.
pub fn requirements(
    borrow: &Borrow,
    (name, ty): (&Ident, &Type),
    generics: &Generics,
    private: &TokenStream,
) -> (TokenStream, Option<TokenStream>) {
    let Borrow { size, align, .. } = *borrow;
    let needed = match borrow {
        Borrow { atomic: true, .. } => quote!(Atomics<#align>),
        Borrow { mutable: true, .. } => quote!(Writable),
        _ => quote!(Readable),
    };
    let mut checks = quote!(<#ty as #private::#needed>::assert(););
    if borrow.size_is_passed {
        return (
            checks,
            Some(quote!(<#ty as #private::Borrowed>::bytes(&#name))),
        );
    }
    let each = if borrow.slice { "each element of " } else { "" };
    let message = format!(
        "the IR needs {each}`{name}` to have {size} bytes, aligned to {align}; \
         put `#[checked]` on the `mod` to test each access at run time"
    );
    let assertion = quote_spanned! {ty.span()=>
        #private::rust::core::assert!(#private::has_room::<#ty>(#size, #align), #message)
    };
    // `cargo check` evaluates only an item, but an item cannot name the function's lifetimes.
    checks.extend(match generics.params.is_empty() {
        true => quote!(const _: () = #assertion;),
        false => quote!(const { #assertion };),
    });
    (checks, None)
}
