//! Tokens to a module.
use crate::{diagnostic::Diagnostics, lex::Token, model::Module, source::Sources};

/// What the text is expected to be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Grammar {
    /// A whole module, which may splice Rust data.
    Module,
    /// One instruction with no result name, for a builder. It becomes a body of one block.
    Instruction,
    /// Instructions and labels for a builder. The last block may be left open.
    Blocks,
    /// One `define` or `declare`, for the user's module.
    Function,
}

pub(crate) fn parse(_: &Sources, _: &[Token], _: Grammar, _: &mut Diagnostics) -> Module {
    todo!()
}
