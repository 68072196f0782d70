//! The rules of LLVM's parser and verifier, and the lints that go beyond them.
//!
//! What a mistake has made unknown fits everywhere, so each mistake is reported once.

mod alias;
mod alias_analysis;
mod attachment;
mod attribute;
mod block;
mod bundle;
mod call;
mod checker;
mod dominance;
pub(crate) mod dominators;
mod exception;
pub(crate) mod flow;
mod function;
mod global;
mod instruction;
mod intrinsic;
mod intrinsic_limits;
mod lint;
mod mistyped;
mod named_metadata;
mod operand;
pub(crate) mod origin;
mod phi;
mod profile;
mod range;
mod tail_call;

use checker::{Checker, Code};
use ir_model::Module;

use crate::diagnostic::Diagnostics;
use crate::parse::Grammar;

/// A module with no mistakes, in which every local has its type.
#[derive(Clone, Debug)]
pub struct Checked(pub(crate) Module);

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
    /// Whether stack slots start zeroed, as under `#[checked]`, so that reading one unwritten is fine.
    pub slots_start_zeroed: bool,
}

pub(crate) fn check(
    mut module: Module,
    grammar: Grammar,
    lints: Lints,
    diagnostics: &mut Diagnostics,
) -> Result<Checked, Box<Module>> {
    let misread = diagnostics.places();
    // The rules add types while they read the other tables.
    let mut types = std::mem::take(&mut module.tables.types);
    let mut checker = Checker::new(&module.tables, &mut types, grammar, diagnostics);
    checker.globals();
    checker.named_metadata();
    let graphs: Vec<_> = module
        .bodies
        .iter_mut()
        .map(|body| checker.body(body))
        .collect();

    checker.block_addresses(&module.bodies);
    module.tables.types = types;
    if !lints.allow_undefined_behavior {
        lint::certainly_wrong(&module, grammar, lints, &misread, &graphs, diagnostics);
    }
    if diagnostics.is_empty() {
        Ok(Checked(module))
    } else {
        Err(Box::new(module))
    }
}

impl Checker<'_> {
    fn body(&mut self, body: &mut ir_model::Body) -> (flow::Flow, dominators::Dominators) {
        let flow = flow::Flow::new(body);
        let dominators = dominators::Dominators::new(&flow);
        self.instructions(body, &dominators);
        let code = Code::new(self.tables, body, &flow, &dominators);
        self.blocks(code);
        self.phis(code);
        self.dominance(code);
        self.exceptions(code);
        self.restricted_values(code);
        for (place, instruction) in code.instructions() {
            self.call(code, place, instruction);
            self.instruction_attachments(code, instruction);
        }
        self.narrow_by_uses(body);
        (flow, dominators)
    }
}
