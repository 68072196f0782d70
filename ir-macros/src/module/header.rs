//! What comes before a module's body: its attributes, name and parameters.

use ir_front::check::Lints;
use ir_front::safety::Mode;
use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{AttrStyle, Attribute, Meta, Token, Visibility, parse_quote};

use super::aot::Aot;
use crate::input::Tokens;

/// How a module is checked, and where its items go.
pub struct Header {
    /// The attributes that are Rust's.
    pub attributes: Vec<Attribute>,
    pub lints: Lints,
    pub mode: Mode,
    pub aot: Option<Aot>,
    /// None for a bare body.
    pub module: Option<Mod>,
}

/// `pub mod name(parameters)`
pub struct Mod {
    pub visibility: Visibility,
    pub name: Ident,
    pub params: Option<Group>,
}

impl Mod {
    /// The words in the list of parameters that come before a single `:`.
    pub fn parameter_names(&self) -> Vec<String> {
        let tokens: Vec<TokenTree> = self.params.iter().flat_map(Group::stream).collect();
        (tokens.windows(3))
            .filter(|it| is_punct(it.get(1), ':') && !is_punct(it.get(2), ':'))
            .map(|it| it[0].to_string())
            .collect()
    }
}

/// The header and the body of each module.
pub fn split(mut tokens: Vec<TokenTree>) -> syn::Result<Vec<(Header, Tokens)>> {
    if !is_word(tokens.get(prefix_length(&tokens)), "mod") {
        let length = 2 * tokens
            .chunks_exact(2)
            .take_while(|pair| is_own_attribute(pair))
            .count();
        let attributes = Attribute::parse_outer.parse2(tokens.drain(..length).collect())?;
        return Ok(vec![with_body(attributes, None, tokens.into())?]);
    }
    // The bodies stay out of `syn`, which would walk all their tokens.
    let mut modules = Vec::new();
    for part in tokens.split_inclusive(|token| is_group(Some(token), Delimiter::Brace)) {
        let (body, head) = match part {
            [head @ .., TokenTree::Group(body)] if body.delimiter() == Delimiter::Brace => {
                (Some(body), head)
            }
            head => (None, head),
        };
        let (attributes, module) = parse_head.parse2(head.iter().cloned().collect())?;
        let Some(body) = body else {
            return Err(syn::Error::new(module.name.span(), NO_BODY));
        };
        modules.push(with_body(attributes, Some(module), Tokens::inside(body))?);
    }
    Ok(modules)
}

/// Whether two tokens are an attribute that `ir!` itself reads, which a bare body may start with.
fn is_own_attribute(tokens: &[TokenTree]) -> bool {
    let words = || tokens[1].to_string().replace([' ', '\n'], "");
    let is_own = |words: String| {
        matches!(
            &*words,
            "[aot]" | "[checked]" | "[allow(undefined_behavior)]"
        ) || words.starts_with("[aot(")
    };
    let is_conditional = || {
        let attributes = Attribute::parse_outer.parse2(tokens.iter().cloned().collect());
        attributes.is_ok_and(|list| list.iter().any(|it| conditional(&it.meta).is_some()))
    };
    is_punct(tokens.first(), '#') && (is_own(words()) || is_conditional())
}

/// The `aot` or `checked` that a `cfg_attr` would apply.
fn conditional(meta: &Meta) -> Option<TokenTree> {
    let list = (meta.require_list().ok()).filter(|list| list.path.is_ident("cfg_attr"))?;
    let tokens: Vec<_> = list.tokens.clone().into_iter().collect();
    let is_own = |token| is_word(token, "aot") || is_word(token, "checked");
    (tokens.windows(2))
        .find(|pair| is_punct(pair.first(), ',') && is_own(pair.last()))
        .map(|pair| pair[1].clone())
}

const NO_BODY: &str =
    "expected the module's IR in braces, as in `mod name { … }` or `mod name(n: u32) { … }`";

fn parse_head(input: ParseStream) -> syn::Result<(Vec<Attribute>, Mod)> {
    let attributes = Attribute::parse_outer(input)?;
    let visibility = input.parse()?;
    if input.parse::<Option<Token![mod]>>()?.is_none() {
        return Err(input.error("expected another `mod`; bare IR needs an `ir!` of its own"));
    }
    let name: Ident = input.parse()?;
    let params = input
        .peek(syn::token::Paren)
        .then(|| input.parse())
        .transpose()?;
    if !input.is_empty() {
        return Err(input.error(NO_BODY));
    }
    Ok((
        attributes,
        Mod {
            visibility,
            name,
            params,
        },
    ))
}

/// Moves the body's inner attributes to the header, and takes out those that `ir!` itself reads.
fn with_body(
    mut attributes: Vec<Attribute>,
    module: Option<Mod>,
    mut body: Tokens,
) -> syn::Result<(Header, Tokens)> {
    let is_inner =
        |tokens: &&[TokenTree]| is_punct(tokens.first(), '#') && is_punct(tokens.get(1), '!');
    let length = 3 * body.list.chunks_exact(3).take_while(is_inner).count();
    attributes
        .extend(Attribute::parse_inner.parse2(body.list.drain(..length).collect::<TokenStream>())?);
    let mut header = Header {
        attributes: Vec::new(),
        lints: Lints::default(),
        mode: Mode::Plain,
        aot: None,
        module,
    };
    for mut attribute in attributes {
        attribute.style = AttrStyle::Outer;
        header.add(attribute)?;
    }
    Ok((header, body))
}

impl Header {
    /// The name of the LLVM module.
    pub fn module_name(&self) -> String {
        (self.module.as_ref()).map_or_else(|| "ir".into(), |module| module.name.unraw().to_string())
    }

    fn add(&mut self, attribute: Attribute) -> syn::Result<()> {
        if attribute.path().is_ident("checked") {
            attribute.meta.require_path_only()?;
            self.mode = Mode::Checked;
            self.lints.has_guards = true;
        } else if attribute.path().is_ident("aot") {
            self.aot = Some(Aot::parse(&attribute)?);
        } else if attribute.path().is_ident("allow") {
            let lints =
                attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated)?;
            let (ours, others): (Vec<_>, Vec<_>) = lints
                .into_iter()
                .partition(|lint| lint.path().is_ident("undefined_behavior"));
            self.lints.allow_undefined_behavior |= !ours.is_empty();
            if others.iter().any(|lint| matches!(lint, Meta::Path(_))) {
                self.attributes.push(parse_quote!(#[allow(#(#others),*)]));
            }
        } else if let Some(name) = conditional(&attribute.meta) {
            let message = format!(
                "`ir!` reads `#[{name}]` before Rust decides a `cfg_attr`; write one `mod` with it and \
                 one without, each under `#[cfg]`, and `include` the IR in both"
            );
            return Err(syn::Error::new(name.span(), message));
        } else {
            self.attributes.push(attribute);
        }
        Ok(())
    }
}

/// How many tokens the outer attributes and the visibility of an item take.
pub fn prefix_length(tokens: &[TokenTree]) -> usize {
    let mut length = 0;
    while is_punct(tokens.get(length), '#') && is_group(tokens.get(length + 1), Delimiter::Bracket)
    {
        length += 2;
    }
    match tokens.get(length) {
        Some(TokenTree::Group(group)) if group.delimiter() == Delimiter::None => {
            let first = group.stream().into_iter().next();
            length + usize::from(first.is_none() || is_word(first.as_ref(), "pub"))
        }
        token if is_word(token, "pub") => {
            length + 1 + usize::from(is_group(tokens.get(length + 1), Delimiter::Parenthesis))
        }
        _ => length,
    }
}

pub fn is_word(token: Option<&TokenTree>, word: &str) -> bool {
    matches!(token, Some(TokenTree::Ident(ident)) if ident == word)
}

pub fn is_punct(token: Option<&TokenTree>, c: char) -> bool {
    matches!(token, Some(TokenTree::Punct(punct)) if punct.as_char() == c)
}

pub fn is_group(token: Option<&TokenTree>, delimiter: Delimiter) -> bool {
    matches!(token, Some(TokenTree::Group(group)) if group.delimiter() == delimiter)
}
