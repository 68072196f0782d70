//! `use` items, taken apart into the names that they bring in.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Token, Visibility};

/// One path of a `use`.
#[derive(Clone)]
pub struct Import {
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub path: TokenStream,
    /// The name that it goes by; none for a glob.
    pub name: Option<Ident>,
    renamed: bool,
}

impl Import {
    /// Whether a `cfg` could remove it.
    pub fn is_conditional(&self) -> bool {
        let mut paths = self.attributes.iter().map(Attribute::path);
        paths.any(|path| path.is_ident("cfg") || path.is_ident("cfg_attr"))
    }
}

/// A whole `use` item.
pub struct Use(pub Vec<Import>);

impl Parse for Use {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let root = Import {
            attributes: Attribute::parse_outer(input)?,
            visibility: input.parse()?,
            path: TokenStream::new(),
            name: None,
            renamed: false,
        };
        let keyword: Token![use] = input.parse()?;
        let mut imports = Vec::new();
        parse_tree(input, root, &mut imports)?;
        if input.parse::<Option<Token![;]>>()?.is_none() {
            return Err(syn::Error::new(
                keyword.span,
                "expected `;` at the end of this `use`",
            ));
        }
        Ok(Self(imports))
    }
}

fn parse_tree(
    input: ParseStream,
    mut import: Import,
    imports: &mut Vec<Import>,
) -> syn::Result<()> {
    // The `::` that waits for the next segment, which may turn out to be a `self` that adds nothing.
    let mut separator = (!import.path.is_empty()).then(<Token![::]>::default);
    loop {
        separator = input.parse::<Option<Token![::]>>()?.or(separator);
        if input.peek(syn::token::Brace) {
            return parse_list(input, &import, imports);
        }
        if let Some(star) = input.parse::<Option<Token![*]>>()? {
            import.path.extend(quote!(#separator #star));
            import.name = None;
            break;
        }
        let segment = Ident::parse_any(input)?;
        if segment != "self" || import.path.is_empty() {
            import.path.extend(quote!(#separator #segment));
            import.name = Some(segment);
        }
        if !input.peek(Token![::]) {
            break;
        }
    }
    if input.parse::<Option<Token![as]>>()?.is_some() {
        import.name = Some(Ident::parse_any(input)?);
        import.renamed = true;
    }
    imports.push(import);
    Ok(())
}

fn parse_list(input: ParseStream, prefix: &Import, imports: &mut Vec<Import>) -> syn::Result<()> {
    let list;
    syn::braced!(list in input);
    while !list.is_empty() {
        parse_tree(&list, prefix.clone(), imports)?;
        if !list.is_empty() {
            list.parse::<Token![,]>()?;
        }
    }
    Ok(())
}

impl ToTokens for Import {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self {
            attributes,
            visibility,
            path,
            ..
        } = self;
        let name = self.name.iter().filter(|_| self.renamed);
        tokens.extend(quote!(#(#attributes)* #visibility use #path #(as #name)*;));
    }
}
