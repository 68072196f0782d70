//! Rust names for IR names.

use proc_macro2::{Ident, Span};
use unicode_ident::{is_xid_continue, is_xid_start};

/// The IR name with `_` for each character that Rust forbids, raw if it is a keyword. There is none
/// for the few words that cannot even be raw.
pub fn identifier(name: &str, span: Span) -> Option<Ident> {
    let allowed = |index, c| match index {
        0 => is_xid_start(c),
        _ => is_xid_continue(c),
    };
    let name: String = name
        .char_indices()
        .map(|(index, c)| if allowed(index, c) { c } else { '_' })
        .collect();
    match name.as_str() {
        "" | "_" | "self" | "Self" | "super" | "crate" => None,
        word if KEYWORDS.contains(&word) => Some(Ident::new_raw(word, span)),
        word => Some(Ident::new(word, span)),
    }
}

/// The same name in the same place, marked as the macro's work, so that lints about style and use skip it.
pub fn generated(name: &Ident) -> Ident {
    let mut name = name.clone();
    name.set_span(Span::call_site().located_at(name.span()));
    name
}

/// A variable of generated code. Hygiene hides it from the user's variables, and the prefix from their items.
pub fn local(name: &str) -> Ident {
    Ident::new(&format!("__ir_{name}"), Span::mixed_site())
}

/// The strict and reserved keywords of every edition.
const KEYWORDS: [&str; 48] = [
    "abstract", "as", "async", "await", "become", "box", "break", "const", "continue", "do", "dyn",
    "else", "enum", "extern", "false", "final", "fn", "for", "gen", "if", "impl", "in", "let",
    "loop", "macro", "match", "mod", "move", "mut", "override", "priv", "pub", "ref", "return",
    "static", "struct", "trait", "true", "try", "type", "typeof", "unsafe", "unsized", "use",
    "virtual", "where", "while", "yield",
];
