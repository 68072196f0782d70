//! The rules of LLVM's parser and verifier, and the lints that go beyond them.
//!
//! A type or value that an earlier mistake left unknown passes every rule, so each mistake is reported once.

mod alias;
mod alias_metadata;
mod attachment;
mod attribute;
mod block;
mod bundle;
mod call;
mod checker;
mod dominance;
mod exception;
mod function;
mod global;
mod instruction;
mod intrinsic;
mod intrinsic_limits;
mod lint;
mod mistyped;
mod named_metadata;
mod operand;
mod phi;
mod profile;
mod range_metadata;
mod restricted;
mod tail_call;

use checker::{Checker, Code};
use ir_model::Module;

pub use crate::analysis::Checked;
use crate::analysis::ControlFlow;
use crate::desugar::Construct;
use crate::diagnostic::Diagnostics;
use crate::parse::Grammar;

/// The checks that go beyond LLVM's.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lints {
    /// Lets through legal IR that is certainly wrong.
    pub allow_undefined_behavior: bool,
    /// Whether the module is `#[checked]`. Its stack slots then start zeroed, so reading one unwritten is fine.
    pub has_guards: bool,
}

/// Checks a module whose names are resolved. If there are mistakes, the error is the module.
pub fn check(
    module: Module,
    grammar: Grammar,
    lints: Lints,
    diagnostics: &mut Diagnostics,
) -> Result<Checked, Box<Module>> {
    check_lowered(module, &[], grammar, lints, diagnostics)
}

/// As [`check`], with messages that know where the text had variables and control flow.
pub(crate) fn check_lowered(
    mut module: Module,
    constructs: &[Construct],
    grammar: Grammar,
    lints: Lints,
    diagnostics: &mut Diagnostics,
) -> Result<Checked, Box<Module>> {
    let syntax_errors = diagnostics.places();
    // The rules add types while they read the other tables.
    let mut types = std::mem::take(&mut module.tables.types);
    let mut checker = Checker::new(&module.tables, &mut types, grammar, constructs, diagnostics);
    checker.globals();
    checker.named_metadata();
    let bodies = module.bodies.iter_mut();
    let flows: Vec<_> = bodies.map(|body| checker.body(body)).collect();

    checker.block_addresses(&module.bodies);
    module.tables.types = types;
    if !lints.allow_undefined_behavior {
        lint::certainly_wrong(&module, grammar, lints, &syntax_errors, &flows, diagnostics);
    }
    if diagnostics.is_empty() {
        Ok(Checked { module, flows })
    } else {
        Err(Box::new(module))
    }
}

impl Checker<'_> {
    fn body(&mut self, body: &mut ir_model::Body) -> ControlFlow {
        let flow = ControlFlow::new(body);
        self.instructions(body, &flow.dominators);
        let code = Code::new(self.tables, body, &flow);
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
        flow
    }
}
