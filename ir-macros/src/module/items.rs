//! The items that a module expands to.

use ir_front::safety::Mode;
use proc_macro2::{Ident, Literal, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;

use super::bindings::{Bindings, Wrapper};
use super::header::{Header, Mod};
use super::host;
use super::wrapper::WrapperItem;
use crate::input::Input;
use crate::name::local;

/// All that the items are written from.
pub struct Expansion<'a> {
    pub krate: &'a TokenStream,
    /// The path of what generated code calls.
    pub private: TokenStream,
    pub input: &'a Input,
    pub bindings: &'a Bindings,
    pub mode: Mode,
    /// Under `#[aot]`, the compiler's input. None after a mistake, when the items are stubs.
    pub recipe: Option<TokenStream>,
}

impl Expansion<'_> {
    pub fn items(&self, header: &Header) -> TokenStream {
        let private = &self.private;
        let Bindings { imports, files, .. } = self.bindings;
        let errors = self.input.compile_errors();
        let stub = self.stub_attribute();
        // The errors go where the items do: rustc then says nothing of names that are missing there.
        // Cargo rebuilds when a file that rustc has read is edited.
        let common = quote! {
            #errors
            #(#stub #imports)*
            #(const _: &[#private::rust::u8] = #private::rust::core::include_bytes!(#files);)*
        };
        let Some(module) = &header.module else {
            let items = match header.aot {
                Some(_) => self.bare_aot(),
                None => self.bare(),
            };
            return quote!(#common #items);
        };
        let (
            attributes,
            Mod {
                visibility, name, ..
            },
        ) = (&header.attributes, module);
        let has_docs = attributes
            .iter()
            .any(|attribute| attribute.path().is_ident("doc"));
        let docs = (!has_docs).then(|| quote!(#[doc = "A module of LLVM IR."]));
        let items = match header.aot {
            Some(_) => self.in_aot_module(),
            None => self.in_module(module),
        };
        quote!(#(#attributes)* #docs #visibility mod #name { #common #items })
    }

    fn bare(&self) -> TokenStream {
        let private = &self.private;
        let shared = self.hidden_name("shared");
        let blueprint = self.blueprint(&quote!(#private::Bare));
        let functions =
            self.each_wrapper(|item, call| item.function(&call(quote!(&#shared.get().0))));
        let ty = quote!(#private::Shared<#private::Bare>);
        let value = quote!(#private::Shared::new(|| { #blueprint }));
        if self.bindings.wrappers.is_empty() {
            // Nothing can run the module, but its splices and hosts are still checked.
            return quote!(const _: fn() -> #ty = || #value;);
        }
        quote!(static #shared: #ty = #value; #functions)
    }

    fn in_module(&self, module: &Mod) -> TokenStream {
        let (krate, private) = (self.krate, &self.private);
        let code = local("code");
        let blueprint = self.blueprint(&quote!(|#code| Compiled { code: #code }));
        let params = module.params.as_ref().map(proc_macro2::Group::stream);
        let stub = self.stub_attribute();
        let methods = self
            .each_wrapper(|item, call| item.method(&call(quote!(&self.code)), params.is_none()));
        let functions = params.is_none().then(|| {
            let shared = self.hidden_name("shared");
            let functions =
                self.each_wrapper(|item, _| item.function(&item.delegate(&quote!(#shared.get()))));
            quote! {
                static #shared: #private::Shared<Compiled> = #private::Shared::new(module);
                #functions
            }
        });
        let formatter = local("formatter");
        quote! {
            #[doc = "This module, to build, compile or write."]
            #stub
            pub fn module(#params) -> #krate::Blueprint<Compiled> { #blueprint }

            #[doc = "A compiled copy of this module, with its own globals. Dropping it frees the machine code."]
            pub struct Compiled { code: #private::Instance<Compiled> }

            impl Compiled { #methods }

            impl #private::rust::core::fmt::Debug for Compiled {
                fn fmt(&self, #formatter: &mut #private::rust::core::fmt::Formatter<'_>) -> #private::rust::core::fmt::Result {
                    #formatter.debug_struct("Compiled").finish_non_exhaustive()
                }
            }

            #functions
        }
    }

    /// Writes an item for each wrapper. `write` is given the way from an instance to the wrapper's body.
    pub fn each_wrapper(
        &self,
        write: impl Fn(&WrapperItem, &dyn Fn(TokenStream) -> TokenStream) -> TokenStream,
    ) -> TokenStream {
        let item = |(index, wrapper): (usize, &Wrapper)| {
            let item = WrapperItem::new(wrapper, &self.private, self.input)?;
            let call = |instance| match &wrapper.callee {
                Some(callee) => item.call(callee, &instance, index),
                None => item.stub(),
            };
            Some(write(&item, &call))
        };
        self.bindings
            .wrappers
            .iter()
            .enumerate()
            .filter_map(item)
            .collect()
    }

    /// Statements that give the `Blueprint`. The user's splices run before the `unsafe` block.
    fn blueprint(&self, wrap: &TokenStream) -> TokenStream {
        let (krate, private) = (self.krate, &self.private);
        let (recipe, hosts, on_fault) = (local("recipe"), local("hosts"), local("on_fault"));
        let addresses = host::addresses(self.bindings, private);
        let interface = Literal::byte_string(&self.bindings.interface().to_bytes());
        let handler = match self.mode {
            Mode::Plain => quote!(#private::on_fault),
            Mode::Checked => {
                let name = format_ident!("__ir_fault");
                let item = host::on_fault(&name, private);
                quote!({ #item #name })
            }
        };
        // Whoever names the runtime vouches for it: `forbid(unsafe_code)` passes this block only if `ir!` did.
        let interface = quote!(#private::Interface::from_bytes(#interface));
        let new = quote!(#krate::Blueprint::new(#recipe, #interface, #hosts, #on_fault, #wrap));
        let new = quote_spanned!(krate.span()=> unsafe { #new });
        let make = match &self.recipe {
            Some(expression) => quote!(let #recipe = #expression; #new),
            None => quote!(let _ = (#hosts, #on_fault); #private::rust::core::unreachable!()),
        };
        // As an item, it cannot mistake a parameter of the module for a host of the same name.
        let function = self.hidden_name("hosts");
        quote! {
            let #hosts = {
                fn #function() -> #private::rust::Vec<#private::rust::usize> { #private::rust::vec![#(#addresses),*] }
                #function
            };
            let #on_fault = #handler;
            #make
        }
    }

    /// A stub has no splices, so what only they use is unused.
    fn stub_attribute(&self) -> Option<TokenStream> {
        self.recipe.is_none().then(|| quote!(#[allow(unused)]))
    }

    /// A name for an item of ours. Bare calls share a scope, but not the names of their wrappers.
    pub fn hidden_name(&self, role: &str) -> Ident {
        let names = || {
            self.bindings
                .wrappers
                .iter()
                .map(|wrapper| wrapper.name.unraw())
        };
        let first = names()
            .next()
            .map(|name| name.to_string())
            .unwrap_or_default();
        let mut name = format_ident!("__ir_{role}_{first}");
        while names().any(|other| other == name) {
            name = format_ident!("{name}_");
        }
        name
    }
}
