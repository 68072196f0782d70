//! The first step of an `#[aot]` module's expansion, which leaves its machine code to `machine_code`.

use ir_front::check::Checked;
use ir_model::aot::{CompileUnit, SerBin};
use proc_macro2::{Literal, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, LitStr, Meta, Token};

use super::bindings::Bindings;
use super::header::Header;
use super::host;
use super::items::Expansion;
use crate::input::Input;
use crate::name::local;

/// `#[aot]`, or `#[aot(cpus = ["x86-64-v3"])]`
pub struct Aot {
    span: Span,
    cpus: Option<Vec<String>>,
}

impl Aot {
    pub fn parse(attribute: &Attribute) -> syn::Result<Self> {
        const USAGE: &str =
            "expected `#[aot]`, or a list of CPUs as in `#[aot(cpus = [\"x86-64-v3\"])]`";
        syn::custom_keyword!(cpus);
        let list = |input: ParseStream| {
            input.parse::<cpus>()?;
            input.parse::<Token![=]>()?;
            let names;
            syn::bracketed!(names in input);
            let names = Punctuated::<LitStr, Token![,]>::parse_terminated(&names)?;
            input.parse::<Option<Token![,]>>()?;
            Ok(names.iter().map(LitStr::value).collect())
        };
        let names = match attribute.meta {
            Meta::Path(_) => None,
            _ => Some(attribute.parse_args_with(list)),
        };
        Ok(Self {
            span: attribute.path().span(),
            cpus: (names.transpose()).map_err(|error| syn::Error::new(error.span(), USAGE))?,
        })
    }

    /// Reports what is known only after the macro has run.
    pub fn refuse_splices(header: &Header, input: &mut Input) {
        let refuse = |span, what: &str| {
            let message = format!(
                "an `#[aot]` module is compiled before {what} known; write it out in the IR, or remove `#[aot]` to use the JIT"
            );
            syn::Error::new(span, message)
        };
        match header.module.as_ref().and_then(|it| it.params.as_ref()) {
            Some(params) => input.errors.push(refuse(params.span(), "a parameter is")),
            None => {
                let splices = input.splices.iter().map(|(_, splice)| splice.span);
                (input.errors).extend(splices.map(|span| refuse(span, "this splice is")));
            }
        }
    }

    /// The compiler's input, as a byte string.
    pub fn unit(
        &self,
        name: String,
        checked: Checked,
        input: &Input,
        bindings: &Bindings,
    ) -> TokenStream {
        let unit = CompileUnit {
            name,
            plan: ir_front::plan(checked, &input.sources),
            interface: bindings.interface(),
            cpus: self.cpus.clone(),
        };
        let mut bytes = Literal::byte_string(&unit.serialize_bin());
        bytes.set_span(self.span);
        bytes.into_token_stream()
    }
}

impl Expansion<'_> {
    /// The items of a bare body.
    pub fn bare_aot(&self) -> TokenStream {
        let (private, shared) = (&self.private, self.hidden_name("shared"));
        let linked = self.linked(&quote!(#private::Bare));
        if self.bindings.wrappers.is_empty() {
            return quote!(const _: fn() -> #private::Bare = || { #linked };);
        }
        let functions = self.each_wrapper(|item, call| item.function(&call(quote!(&#shared.0))));
        let lazy = quote!(#private::rust::LazyLock);
        quote!(static #shared: #lazy<#private::Bare> = #lazy::new(|| { #linked }); #functions)
    }

    /// The items of a `mod`. It has one instance, which is hidden; the tests that run in both modes use it.
    pub fn in_aot_module(&self) -> TokenStream {
        let (private, code) = (&self.private, local("code"));
        let linked = self.linked(&quote!(|#code| Compiled { code: #code }));
        let methods = self.each_wrapper(|item, call| item.method(&call(quote!(&self.code)), true));
        let functions =
            self.each_wrapper(|item, _| item.function(&item.delegate(&quote!(&__IR_INSTANCE))));
        let lazy = quote!(#private::rust::LazyLock);
        quote! {
            pub(crate) struct Compiled { code: #private::Instance<Compiled> }
            impl Compiled { #methods }
            pub(super) static __IR_INSTANCE: #lazy<Compiled> = #lazy::new(|| { #linked });
            #functions
        }
    }

    /// Statements that link the module, and give its instance after `wrap`.
    fn linked(&self, wrap: &TokenStream) -> TokenStream {
        let (krate, private) = (self.krate, &self.private);
        let Bindings { hosts, statics, .. } = self.bindings;
        let mut names = vec![self.hidden_name("fault")];
        let mut items = host::on_fault(&names[0], private);
        let prefix = self.hidden_name("host");
        for (index, host) in hosts.iter().enumerate() {
            let name = format_ident!("{prefix}_{index}");
            items.extend(host::thunk(host, &name, private));
            names.push(name);
        }
        let addresses = statics.iter().map(|item| item.address(private));
        let paths = statics.iter().map(|item| &item.import.path);
        let table = local("table");
        let libcalls = quote!(sym #private::float_to_bfloat, sym #private::double_to_bfloat,);
        let rest = match &self.recipe {
            Some(unit) => {
                let new = quote!(#private::Instance::new(#private::Table::new(#table, ())));
                let new = quote_spanned!(krate.span()=> unsafe { #new });
                quote! {
                    let #table = #private::with_compiler!(#krate #unit (#libcalls #(sym #names,)* #(sym #paths,)*));
                    (#wrap)(#new)
                }
            }
            None => quote!(#private::no_machine_code()),
        };
        // Without machine code, nothing else uses the hosts or checks the statics.
        quote!(#items let _ = (#(#names,)* #(#addresses,)*); #rest)
    }
}
