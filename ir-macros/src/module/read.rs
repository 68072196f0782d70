//! Sorts a module's body into IR, which goes to the input, and Rust items.

use std::fs::File;
use std::io::Read;
use std::path::PathBuf;

use ir_front::source::{MAX_BYTES, Source};
use proc_macro2::{Delimiter, Literal, Span, TokenStream, TokenTree};
use syn::LitStr;

use super::header::{is_group, is_punct, is_word, prefix_length};
use super::import::{Import, Use};
use super::signature::Signature;
use crate::input::{Input, Speller, Tokens, is_raw_string};

/// The Rust in a module's body.
#[derive(Default)]
pub struct RustItems {
    pub signatures: Vec<Signature>,
    pub imports: Vec<Import>,
    /// The absolute path of each included file.
    pub files: Vec<String>,
}

/// Something other than IR tokens.
enum Item {
    Signature,
    Use,
    Include,
    Text(Literal),
    /// A mistake, and what to say of it.
    Stray(&'static str),
}

pub fn read(body: Tokens, input: &mut Input) -> RustItems {
    let mut rust = RustItems::default();
    let mut speller = Speller::new(body, input);
    loop {
        let ahead = speller.between_items();
        let Some((tokens, (item, length))) = ahead.zip(ahead.and_then(recognise)) else {
            if speller.step() {
                continue;
            }
            speller.flush();
            return rust;
        };
        let tokens = tokens[..length].iter().cloned().collect();
        speller.skip(length);
        let is_rust = matches!(item, Item::Signature | Item::Use);
        if let Err(error) = rust.add(item, tokens, &mut speller) {
            speller.input.garbled |= !is_rust;
            speller.input.errors.push(error);
        }
    }
}

/// The item that the tokens start with, and its length.
fn recognise(tokens: &[TokenTree]) -> Option<(Item, usize)> {
    if let Some(literal) = literal(&tokens[0]) {
        let spelling = literal.to_string();
        let holds_ir = || spelling.contains("define ") || spelling.contains("declare ");
        return match spelling.as_bytes() {
            _ if is_raw_string(&spelling) => Some((Item::Text(literal), 1)),
            [b'"', ..] if holds_ir() && spelling.contains('(') => Some((Item::Stray(NOT_RAW), 1)),
            _ => None,
        };
    }
    let prefix = prefix_length(tokens);
    let word = match tokens.get(prefix) {
        Some(TokenTree::Ident(word)) => word.to_string(),
        _ => String::new(),
    };
    match word.as_str() {
        "fn" | "unsafe" => Some((Item::Signature, item_length(tokens, prefix, true))),
        "extern" | "const" | "async" | "safe" if prefix > 0 => {
            Some((Item::Stray(QUALIFIED), item_length(tokens, prefix, true)))
        }
        "use" => Some((Item::Use, item_length(tokens, prefix, false))),
        "mod" => Some((Item::Stray(NESTED), item_length(tokens, prefix, true))),
        "include" if prefix == 0 && is_punct(tokens.get(1), '!') => {
            Some((Item::Stray(NO_PATH), tokens.len().min(3)))
        }
        "include" if prefix == 0 => {
            let length = 2 + usize::from(is_punct(tokens.get(2), ';') && ends_item(&tokens[1..]));
            Some((Item::Include, tokens.len().min(length)))
        }
        _ if prefix == 0 || is_doc_comment(tokens) => None,
        _ => Some((Item::Stray(PREFIX), prefix)),
    }
}

const NOT_RAW: &str = "IR text goes in a raw string, so that its escapes are LLVM's: `r#\"…\"#`";
const NESTED: &str = "a `mod` cannot stand among IR; give it an `ir!` of its own";
const QUALIFIED: &str =
    "a signature is a plain `fn` or `unsafe fn`, whatever the IR function's convention";
const NO_PATH: &str = "expected a path in quotes, as in `include \"ir/kernels.ll\"`";
const PREFIX: &str =
    "attributes and `pub` go on the `mod`, or on a signature such as `pub fn name();`";

fn literal(token: &TokenTree) -> Option<Literal> {
    match token {
        TokenTree::Literal(literal) => Some(literal.clone()),
        TokenTree::Group(group) if group.delimiter() == Delimiter::None => {
            literal(&group.stream().into_iter().next()?)
        }
        _ => None,
    }
}

fn is_doc_comment(tokens: &[TokenTree]) -> bool {
    matches!(tokens, [_, TokenTree::Group(group), ..] if is_word(group.stream().into_iter().next().as_ref(), "doc"))
}

/// Whether the `;` after this token touches it, as Rust's does and a comment's does not.
fn ends_item(tokens: &[TokenTree]) -> bool {
    tokens[0].span().end() >= tokens[1].span().start()
}

/// The length of a Rust item: through its `;`, or else up to where something new evidently starts.
fn item_length(tokens: &[TokenTree], prefix: usize, ends_at_braces: bool) -> usize {
    for index in prefix + 1..tokens.len() {
        let (before, token) = (tokens.get(index - 1), tokens.get(index));
        if is_punct(token, ';') || (ends_at_braces && is_group(token, Delimiter::Brace)) {
            return index + 1;
        }
        let is_name =
            is_punct(before, ':') || ["fn", "use", "as"].iter().any(|word| is_word(before, word));
        let starts = ["define", "declare", "include", "pub"]
            .iter()
            .any(|word| is_word(token, word));
        if (starts && !is_name) || is_punct(token, '@') || is_punct(token, '#') {
            return index;
        }
    }
    tokens.len()
}

impl RustItems {
    fn add(&mut self, item: Item, tokens: TokenStream, speller: &mut Speller) -> syn::Result<()> {
        let (source, span) = match item {
            Item::Signature => {
                return syn::parse2(tokens).map(|signature| self.signatures.push(signature));
            }
            Item::Use => {
                return syn::parse2(tokens).map(|Use(imports)| self.imports.extend(imports));
            }
            Item::Stray(message) => return Err(syn::Error::new_spanned(tokens, message)),
            Item::Text(literal) => (raw_string(&literal), literal.span()),
            Item::Include => self.include(tokens)?,
        };
        speller.flush();
        speller.input.add_text(source, span);
        Ok(())
    }

    fn include(&mut self, tokens: TokenStream) -> syn::Result<(Source, Span)> {
        let written: LitStr = syn::parse2(tokens.clone().into_iter().skip(1).take(1).collect())
            .map_err(|_| syn::Error::new_spanned(tokens, NO_PATH))?;
        let root = std::env::var_os("CARGO_MANIFEST_DIR").unwrap_or_default();
        let path = PathBuf::from(root).join(written.value());
        let fail = |cause: std::io::Error| {
            let hint = if path == *written.value() {
                ""
            } else {
                "; paths start at the crate's root"
            };
            syn::Error::new(
                written.span(),
                format!("cannot read `{}`: {cause}{hint}", path.display()),
            )
        };
        // One byte past the limit is enough for the lexer to refuse the file.
        let mut text = Vec::new();
        File::open(&path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut text))
            .map_err(fail)?;
        if text.len() <= MAX_BYTES {
            let absolute = std::path::absolute(&path).map_err(fail)?;
            self.files.push(absolute.to_string_lossy().into_owned());
        }
        Ok((Source::file(written.value(), text), written.span()))
    }
}

fn raw_string(literal: &Literal) -> Source {
    let (spelling, span) = (literal.to_string(), literal.span());
    let start = spelling.find('"').map_or(0, |quote| quote + 1);
    let end = spelling.rfind('"').unwrap_or(start);
    Source {
        line: span.start().line as u32,
        column: (span.start().column + start) as u32,
        ..Source::file(span.file(), &spelling[start..end])
    }
}
