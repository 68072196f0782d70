//! The front end of `ir!`, from text to a checked module. It runs only inside rustc.
//!
//! This crate knows nothing of LLVM's library, of `proc_macro` or of the file system. It is an
//! implementation detail with no stable API; depend on `ir-runtime` instead.

#![forbid(unsafe_code)]

mod analysis;
pub mod check;
mod desugar;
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
use parse::{Grammar, Syntax};
pub use plan::plan;
use source::Sources;
pub use types::call_type;

/// Reads and checks IR. If there are mistakes, they are all reported, and the error is as much of the
/// module as could be read.
pub fn analyse(
    sources: &Sources,
    grammar: Grammar,
    lints: Lints,
    diagnostics: &mut Diagnostics,
) -> Result<Checked, Box<Module>> {
    let tokens = lex::lex(sources, diagnostics);
    let Syntax {
        mut module,
        sugar,
        constructs,
    } = parse::parse(sources, &tokens, grammar, diagnostics);
    let lowered = desugar::desugar(&mut module, sugar, lints.has_guards, diagnostics);
    resolve::resolve(&mut module, sources, grammar, diagnostics);
    let mut checked = check::check_lowered(module, &constructs, grammar, lints, diagnostics)?;
    desugar::finish(&mut checked.module, lowered, grammar != Grammar::Module);
    Ok(checked)
}
