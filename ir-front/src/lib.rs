//! The front end of `ir!`, from text to a checked module. It runs only inside rustc.
//!
//! This crate knows nothing of LLVM's library, of `proc_macro` or of the file system. It is an
//! implementation detail with no stable API; depend on `ir-runtime` instead.

#![forbid(unsafe_code)]

mod analysis;
pub mod check;
pub mod diagnostic;
pub mod layout;
mod lex;
pub mod parse;
mod plan;
mod resolve;
pub mod safety;
pub mod source;
mod spaces;
mod types;

use check::{Checked, Lints};
use diagnostic::Diagnostics;
use ir_model::Module;
use parse::Grammar;
pub use plan::plan;
use source::Sources;

/// Reads and checks IR. If there are mistakes, they are all reported, and the error is as much of the
/// module as could be read.
pub fn analyse(
    sources: &Sources,
    grammar: Grammar,
    lints: Lints,
    diagnostics: &mut Diagnostics,
) -> Result<Checked, Box<Module>> {
    let tokens = lex::lex(sources, diagnostics);
    let mut module = parse::parse(sources, &tokens, grammar, diagnostics);
    resolve::resolve(&mut module, grammar, diagnostics);
    check::check(module, grammar, lints, diagnostics)
}
