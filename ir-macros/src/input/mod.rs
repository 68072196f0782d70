//! The IR of one call as text, and the way back from that text to Rust's tokens.

mod comment;
mod cursor;
mod path;
mod place;
mod spell;
mod string;
#[cfg(test)]
mod tests;
mod text;
mod tokens;

use std::ops::Range;

use ir_front::check::{Checked, Lints};
use ir_front::diagnostic::{Diagnostic, Diagnostics};
use ir_front::parse::Grammar;
use ir_front::source::{self, Source, Sources};
use ir_model::{Module, SpliceId, Table};
pub use path::Member;
use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::quote;
pub use spell::Speller;
pub use string::is_raw_string;
pub use tokens::Tokens;

/// What one call of `ir!` holds, with its Rust parts cut out.
#[derive(Default)]
pub struct Input {
    /// The IR.
    pub sources: Sources,
    /// The Rust of each splice.
    pub splices: Table<SpliceId, Splice>,
    /// The block of each hole.
    pub holes: Vec<Group>,
    /// The mistakes found so far.
    pub errors: Vec<syn::Error>,
    /// Whether an error has garbled the text. Errors in the text itself are then not reported.
    pub garbled: bool,
    /// Where each Rust token starts in the sources. A string or a file is one token.
    marks: Vec<(u32, Span)>,
    /// Whether comments had to be guessed at, in an editor that gives tokens no positions.
    guessed: bool,
}

/// One `#name`, `#{expression}`, `#<T>` or `.field`.
pub struct Splice {
    /// The name, the expression with its braces, or the type of a `#<T>`.
    pub expression: TokenStream,
    /// The fields after a `#<T>`, or those of a `.field`.
    pub path: Vec<Member>,
    /// Where it is written.
    pub span: Span,
}

impl Input {
    /// Reads tokens that hold only IR, splices and holes.
    pub fn from_tokens(tokens: Tokens) -> Self {
        let mut input = Self::default();
        let mut speller = Speller::new(tokens, &mut input);
        while speller.step() {}
        speller.flush();
        input
    }

    /// Adds a string or a file, whose mistakes are all reported on the one token that brought it in.
    pub fn add_text(&mut self, source: Source, token: Span) {
        let start = self.sources.add(source);
        self.marks.push((start, token));
    }

    /// Reads and checks the IR, and reports its mistakes.
    pub fn analyse(&mut self, grammar: Grammar, lints: Lints) -> Result<Checked, Box<Module>> {
        let mut diagnostics = Diagnostics::default();
        let result = ir_front::analyse(&self.sources, grammar, lints, &mut diagnostics);
        if !self.garbled {
            for diagnostic in diagnostics.into_sorted() {
                self.report(&diagnostic);
            }
        }
        if self.errors.is_empty() {
            return result;
        }
        Err(result.map_or_else(|module| module, |checked| Box::new(checked.into_module())))
    }

    /// Reports a mistake on its tokens. In a string or a file, the message shows the line instead.
    pub fn report(&mut self, diagnostic: &Diagnostic) {
        if self.guessed {
            return;
        }
        let message = match self.sources.find(diagnostic.span) {
            Some((source, _)) if !source.from_tokens => diagnostic.render(&self.sources),
            _ => diagnostic.describe(&self.sources),
        };
        let Range { start, end } = self.spans(diagnostic.span);
        // Spans cannot be joined on stable Rust, but an error stretches from one token to another.
        let (first, last) = (Ident::new("first", start), Ident::new("last", end));
        let error = syn::Error::new_spanned(quote!(#first #last), message);
        self.errors.push(error);
    }

    /// The first Rust token of some IR.
    pub fn span(&self, span: source::Span) -> Span {
        self.token_at(span.start)
    }

    /// The last Rust token of some IR.
    pub fn last_span(&self, span: source::Span) -> Span {
        self.spans(span).end
    }

    /// A `compile_error!` for each mistake. They are items or statements.
    pub fn compile_errors(&self) -> TokenStream {
        self.errors
            .iter()
            .map(syn::Error::to_compile_error)
            .collect()
    }

    fn spans(&self, span: source::Span) -> Range<Span> {
        self.span(span)..self.token_at(span.end.saturating_sub(1).max(span.start))
    }

    fn token_at(&self, offset: u32) -> Span {
        let after = self.marks.partition_point(|(start, _)| *start <= offset);
        self.marks
            .get(after.saturating_sub(1))
            .map_or_else(Span::call_site, |(_, span)| *span)
    }
}
