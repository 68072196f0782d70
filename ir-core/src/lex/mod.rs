//! Text to tokens.
use crate::{diagnostic::Diagnostics, source::Sources};
pub(crate) struct Token;
pub(crate) fn lex(_: &Sources, _: &mut Diagnostics) -> Vec<Token> {
    todo!()
}
