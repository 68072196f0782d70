//! A Rust signature for an IR function.

use proc_macro2::{Ident, Span};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{
    Attribute, Expr, ExprLit, GenericParam, Generics, Lit, LitStr, ReturnType, Token, Type,
    Visibility,
};

/// `pub fn name(x: u32) -> u32;`
pub struct Signature {
    /// The attributes that are Rust's.
    pub attributes: Vec<Attribute>,
    pub visibility: Visibility,
    pub claim: Claim,
    pub name: Ident,
    pub link_name: Option<LitStr>,
    pub generics: Generics,
    /// Each parameter; `_` has no name.
    pub params: Vec<(Option<Ident>, Type)>,
    pub parentheses: Span,
    pub result: Option<Type>,
}

/// What a signature says of a function's safety.
#[derive(Clone, Copy)]
pub enum Claim {
    /// It is safe, and must be proved so.
    Safe,
    /// It is safe on the word of this `unsafe` token.
    Trusted(Span),
    Unsafe,
}

impl Signature {
    /// The name of the IR function, and where that is said.
    pub fn target(&self) -> (String, Span) {
        match &self.link_name {
            Some(name) => (name.value(), name.span()),
            None => (self.name.unraw().to_string(), self.name.span()),
        }
    }

    fn add(&mut self, attribute: Attribute) -> syn::Result<()> {
        let word = attribute.path().get_ident().cloned();
        match word.as_ref().map(Ident::to_string).as_deref() {
            Some("link_name") => self.link_name = Some(string_value(&attribute)?),
            Some("unsafe")
                if attribute
                    .parse_args::<Ident>()
                    .is_ok_and(|inner| inner == "trusted") =>
            {
                if let (Claim::Safe, Some(word)) = (self.claim, word) {
                    self.claim = Claim::Trusted(word.span());
                }
            }
            Some("trusted") => {
                let message =
                    "write `#[unsafe(trusted)]`: it is your word that no call can go wrong";
                return Err(syn::Error::new_spanned(attribute, message));
            }
            Some("checked") => {
                return Err(syn::Error::new_spanned(
                    attribute,
                    "`#[checked]` goes on the `mod`",
                ));
            }
            _ => self.attributes.push(attribute),
        }
        Ok(())
    }
}

impl Parse for Signature {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        let visibility = input.parse()?;
        let is_unsafe = input.parse::<Option<Token![unsafe]>>()?.is_some();
        input.parse::<Token![fn]>()?;
        let (name, generics) = (input.parse()?, parse_lifetimes(input)?);
        let list;
        let parentheses = syn::parenthesized!(list in input).span.join();
        let mut signature = Self {
            attributes: Vec::new(),
            visibility,
            claim: if is_unsafe {
                Claim::Unsafe
            } else {
                Claim::Safe
            },
            name,
            link_name: None,
            generics,
            params: list
                .parse_terminated(parse_param, Token![,])?
                .into_iter()
                .collect(),
            parentheses,
            result: match input.parse()? {
                ReturnType::Default => None,
                ReturnType::Type(_, ty) => Some(*ty),
            },
        };
        if input.parse::<Option<Token![;]>>()?.is_none() {
            let span = if input.is_empty() {
                signature.name.span()
            } else {
                input.span()
            };
            let message =
                "expected `;` at the end of this signature; its body is the `define` in the IR";
            return Err(syn::Error::new(span, message));
        }
        attributes
            .into_iter()
            .try_for_each(|attribute| signature.add(attribute))?;
        Ok(signature)
    }
}

fn parse_lifetimes(input: ParseStream) -> syn::Result<Generics> {
    let generics: Generics = input.parse()?;
    match generics
        .params
        .iter()
        .find(|param| !matches!(param, GenericParam::Lifetime(_)))
    {
        Some(param) => {
            let message =
                "an IR function has one type, so its signature can be generic only over lifetimes";
            Err(syn::Error::new_spanned(param, message))
        }
        None => Ok(generics),
    }
}

fn parse_param(input: ParseStream) -> syn::Result<(Option<Ident>, Type)> {
    input.parse::<Option<Token![mut]>>()?;
    let name = match input.parse::<Option<Token![_]>>()? {
        Some(_) => None,
        None => Some(input.parse()?),
    };
    input.parse::<Token![:]>()?;
    Ok((name, input.parse()?))
}

fn string_value(attribute: &Attribute) -> syn::Result<LitStr> {
    let mut value = &attribute.meta.require_name_value()?.value;
    while let Expr::Group(group) = value {
        value = &group.expr;
    }
    match value {
        Expr::Lit(ExprLit {
            lit: Lit::Str(name),
            ..
        }) => Ok(name.clone()),
        _ => Err(syn::Error::new_spanned(
            value,
            "expected the IR function's name in quotes",
        )),
    }
}
