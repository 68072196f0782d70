//! Names to definitions.
use crate::{diagnostic::Diagnostics, model::Module, parse::Grammar};
pub(crate) fn resolve(_: &mut Module, _: Grammar, _: &mut Diagnostics) {
    todo!()
}
