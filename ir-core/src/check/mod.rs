//! The rules of LLVM's verifier.

pub mod dominators;
pub mod flow;
pub mod origin;

use crate::{diagnostic::Diagnostics, model::Module, parse::Grammar};

/// A module with no mistakes, in which every local has its type.
#[derive(Clone, Debug)]
pub struct Checked(Module);

impl std::ops::Deref for Checked {
    type Target = Module;
    fn deref(&self) -> &Module {
        &self.0
    }
}

impl Checked {
    /// The module itself.
    pub fn into_module(self) -> Module {
        self.0
    }
}

/// The checks that go beyond LLVM's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lints {
    /// Lets through legal IR that is certainly wrong.
    pub allow_undefined_behavior: bool,
}

pub(crate) fn check(
    module: Module,
    _: Grammar,
    _: Lints,
    diagnostics: &mut Diagnostics,
) -> Result<Checked, Box<Module>> {
    if diagnostics.is_empty() {
        Ok(Checked(module))
    } else {
        Err(Box::new(module))
    }
}
