//! The Rust functions that call IR.

use ir_model::hash::Set;
use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Generics;
use syn::ext::IdentExt;

use super::bindings::{Callee, Passing, Wrapper};
use super::form::Form;
use super::signature::Claim;
use super::{docs, lifetime, opaque};
use crate::input::Input;
use crate::name::{generated, identifier, local};

/// One wrapper's signature, from which its function and its method are written.
pub struct WrapperItem<'a> {
    private: &'a TokenStream,
    wrapper: &'a Wrapper,
    input: &'a Input,
    name: Ident,
    names: Vec<Ident>,
    types: Vec<TokenStream>,
    result: Option<TokenStream>,
    bounds: Option<TokenStream>,
}

impl<'a> WrapperItem<'a> {
    /// None if a mistake has left the types unknown.
    pub fn new(wrapper: &'a Wrapper, private: &'a TokenStream, input: &'a Input) -> Option<Self> {
        let (names, types, result): (Vec<_>, _, _) = match (&wrapper.signature, &wrapper.callee) {
            (Some(signature), _) => (
                signature
                    .params
                    .iter()
                    .map(|(name, _)| name.clone())
                    .collect(),
                signature
                    .params
                    .iter()
                    .map(|(_, ty)| ty.to_token_stream())
                    .collect(),
                signature.result.as_ref().map(ToTokens::to_token_stream),
            ),
            (None, Some(callee)) => (
                callee
                    .param_names
                    .iter()
                    .map(|name| param_name(name.as_ref()?))
                    .collect(),
                callee
                    .forms
                    .params
                    .iter()
                    .map(|form| form.default_type(private))
                    .collect(),
                callee
                    .forms
                    .result
                    .as_ref()
                    .map(|form| form.default_type(private)),
            ),
            (None, None) => return None,
        };
        // After a mistake, a call may rightly be in an `unsafe` block or not. A missing type in the
        // signature keeps rustc from judging that, and goes unreported beside a `compile_error!`.
        let is_safety_unknown = wrapper.signature.is_none() && !input.errors.is_empty();
        Some(Self {
            bounds: is_safety_unknown
                .then(|| quote!(where __IrHasMistakes: #private::rust::core::marker::Sized)),
            private,
            wrapper,
            input,
            name: generated(&wrapper.name),
            names: distinct(names),
            types,
            result,
        })
    }

    /// A free function.
    pub fn function(&self, body: &TokenStream) -> TokenStream {
        let Self {
            name, names, types, ..
        } = self;
        let prefix = prefix(self.wrapper, self.input, false);
        let (generics, result, bounds) = (self.generics(), self.result.iter(), &self.bounds);
        quote!(#prefix fn #name #generics(#(#names: #types),*) #(-> #result)* #bounds { #body })
    }

    /// A method of `Compiled`. `has_function` says whether there is a free function too.
    pub fn method(&self, body: &TokenStream, has_function: bool) -> TokenStream {
        let Self { name, names, .. } = self;
        let prefix = prefix(self.wrapper, self.input, has_function);
        let (mut generics, mut types, mut result) =
            (self.generics(), self.types.clone(), self.result.clone());
        let lifetime = (result.as_mut().filter(|_| self.wrapper.signature.is_some()))
            .and_then(|result| lifetime::name_elided(&mut generics, &mut types, result));
        let (result, bounds) = (result.iter(), &self.bounds);
        quote!(#prefix fn #name #generics(&#lifetime self, #(#names: #types),*) #(-> #result)* #bounds { #body })
    }

    /// A body that hands the call to the method of `compiled`.
    pub fn delegate(&self, compiled: &TokenStream) -> TokenStream {
        let Self { name, names, .. } = self;
        let call = quote!(Compiled::#name(#compiled, #(#names),*));
        match self.wrapper.claim() {
            Claim::Unsafe => quote!(unsafe { #call }),
            Claim::Safe | Claim::Trusted(_) => call,
        }
    }

    /// A body for a function that a mistake keeps from being called.
    pub fn stub(&self) -> TokenStream {
        let Self { private, names, .. } = self;
        quote!(let _ = (#(#names),*); #private::rust::core::unreachable!())
    }

    /// A body that calls the entry with this index in `instance`. The user's types stay outside `unsafe`.
    pub fn call(&self, callee: &Callee, instance: &TokenStream, index: usize) -> TokenStream {
        let private = self.private;
        let (code, function, out) = (local("code"), local("function"), local("out"));
        let (mut setup, mut arguments) = self.arguments(callee);
        let result = callee.forms.result.as_ref();
        let in_memory = result.is_some_and(Form::in_memory);
        if in_memory {
            setup.extend(quote!(let mut #out = #private::rust::MaybeUninit::uninit();));
            let marker = result.map(|form| form.marker(private));
            arguments.insert(
                0,
                quote!(<#marker as #private::Form>::result_address(&mut #out)),
            );
        }

        let inferred = arguments.iter().map(|_| quote!(_));
        let returned = (result.is_some() && !in_memory).then(|| quote!(-> _));
        let mut call = quote!(#function(#(#arguments),*));
        let claim = self.wrapper.claim();
        if self.wrapper.verdict.needs_lock && !matches!(claim, Claim::Unsafe) {
            call = quote!(#code.hold(|| #call));
        }
        if in_memory {
            call = quote!({ #call; #out.assume_init() });
        }
        let value = self.result_of(call, result, &mut setup);

        let index = Literal::usize_unsuffixed(index);
        let block = quote! {
            let #function: unsafe extern "C-unwind" fn(#(#inferred),*) #returned =
                #private::rust::transmute(#code.entry(#index));
            #value
        };
        // With the user's own `unsafe`, `forbid(unsafe_code)` sees that trust was placed.
        let span = if let Claim::Trusted(span) = claim {
            span
        } else {
            Span::call_site()
        };
        quote_spanned!(span=> let #code = #instance; #setup unsafe { #block })
    }

    /// Statements that lower the parameters, and an argument for each of the IR's and for each size that guards need.
    fn arguments(&self, callee: &Callee) -> (TokenStream, Vec<TokenStream>) {
        let private = self.private;
        let mut setup = TokenStream::new();
        let (mut arguments, mut sizes) = (Vec::new(), Vec::new());
        for (position, &Passing { index, is_slice }) in callee.passing.iter().enumerate() {
            let (name, form) = (&self.names[position], &callee.forms.params[index]);
            let written = self
                .wrapper
                .signature
                .as_ref()
                .map(|signature| &signature.params[position].1);
            if written.is_none() && form.is_register() {
                arguments.push(quote!(#name));
                continue;
            }
            let borrow = written.and_then(|ty| callee.plain_borrow(ty, index));
            let mut ty = self.types[position].clone();
            if let Some(borrow) = borrow {
                ty = borrow.assumed_type(private);
                setup.extend(borrow.layout_check(private));
                setup.extend(quote!(let #name: #ty = #name;));
            }
            if let Some((ty, borrow)) =
                written.zip(callee.opaque_borrows.iter().find(|it| it.param == index))
            {
                let (checks, size) =
                    opaque::requirements(borrow, (name, ty), &self.generics(), private);
                setup.extend(checks);
                if let Some(size) = size {
                    let bytes = sizes.push_mut(local(&format!("bytes{index}")).into_token_stream());
                    setup.extend(quote!(let #bytes = #size;));
                }
            }
            let packed = local(&index.to_string());
            if is_slice {
                setup.extend(quote!(let #packed = <#ty as #private::Slice>::split(#name);));
                arguments.extend([quote!(#packed.0), quote!(#packed.1)]);
            } else {
                let marker = form.marker(private);
                setup.extend(
                    quote!(let #packed = <#ty as #private::Crosses<#marker>>::lower(#name);),
                );
                arguments.push(quote!(<#marker as #private::Form>::send(&#packed)));
            }
        }
        arguments.extend(sizes);
        (setup, arguments)
    }

    /// The wrapper's result, from what the call gives.
    fn result_of(
        &self,
        call: TokenStream,
        form: Option<&Form>,
        setup: &mut TokenStream,
    ) -> TokenStream {
        let private = self.private;
        let has_signature = self.wrapper.signature.is_some();
        let Some(ty) = self
            .result
            .as_ref()
            .filter(|_| has_signature || !form.is_some_and(Form::is_register))
        else {
            return call;
        };
        let marker = form.map_or_else(|| quote!(()), |form| form.marker(private));
        let never = quote!(#private::Never);
        let ty = if ty.to_string() == "!" { &never } else { ty };
        let raise = local("raise");
        setup.extend(quote!(let #raise = <#ty as #private::Crosses<#marker>>::raise;));
        if has_signature && matches!(self.wrapper.claim(), Claim::Safe) {
            setup.extend(quote!(<#ty as #private::AlwaysValid>::assert();));
        }
        if form.is_none_or(Form::in_memory) {
            quote!(#raise(#call))
        } else {
            quote!(#raise(<#marker as #private::Form>::receive(#call)))
        }
    }

    fn generics(&self) -> Generics {
        (self.wrapper.signature.as_ref())
            .map_or_else(Generics::default, |signature| signature.generics.clone())
    }
}

/// The attributes, the visibility and `unsafe`. A method that `repeats` a free function links to the
/// user's documentation there, so that its examples run once.
fn prefix(wrapper: &Wrapper, input: &Input, repeats: bool) -> TokenStream {
    let (attributes, visibility) = match &wrapper.signature {
        Some(signature) => (
            &signature.attributes[..],
            signature.visibility.to_token_stream(),
        ),
        None => (&[][..], quote!(pub)),
    };
    let written = attributes
        .iter()
        .rfind(|attribute| docs::is_text(attribute));
    let mut docs = docs::describe(wrapper, &input.sources);
    if repeats && written.is_some() {
        let name = wrapper.name.unraw();
        docs.insert_str(
            0,
            &format!("Calls [`{name}`](fn@{name}) in this copy of the module.\n"),
        );
    }
    // rustdoc reports an example in the file that holds the whole of the item's documentation.
    let span = written.map_or_else(Span::call_site, |attribute| attribute.pound_token.span);
    let mut text = Literal::string(&docs);
    text.set_span(span);
    let docs = quote_spanned!(span=> #[doc = #text]);
    let has_inline = attributes
        .iter()
        .any(|attribute| attribute.path().is_ident("inline"));
    let inline = (!has_inline).then(|| quote!(#[inline]));
    let unsafety = matches!(wrapper.claim(), Claim::Unsafe).then(|| quote!(unsafe));
    // Lints look at an item's first token to tell whether a person wrote it.
    let visibility = visibility.into_iter().map(|mut token| {
        token.set_span(Span::call_site().located_at(token.span()));
        token
    });
    // The IR decides a wrapper's name and shape, so advice on them cannot be taken. A function
    // that is deprecated calls a method that is too.
    let quiet = quote!(#[allow(deprecated, clippy::all, clippy::pedantic, clippy::undocumented_unsafe_blocks)]);
    let attributes = attributes
        .iter()
        .filter(|attribute| !(repeats && docs::is_text(attribute)));
    quote!(#quiet #(#attributes)* #docs #inline #(#visibility)* #unsafety)
}

/// A parameter that has the name of a constant or a static in scope is read as a pattern, despite hygiene.
/// Lower case and a final `_` avoid such names.
fn param_name(name: &str) -> Option<Ident> {
    identifier(&(name.to_lowercase() + "_"), Span::mixed_site())
}

/// Gives a name to each parameter that has none, or the same as an earlier one.
fn distinct(names: Vec<Option<Ident>>) -> Vec<Ident> {
    let mut taken = Set::default();
    let rename = |(index, name): (usize, Option<Ident>)| {
        let mut name =
            name.unwrap_or_else(|| format_ident!("arg{index}", span = Span::mixed_site()));
        while !taken.insert(name.unraw().to_string()) {
            name = format_ident!("{name}_{index}", name = name.unraw(), span = name.span());
        }
        name
    };
    names.into_iter().enumerate().map(rename).collect()
}
