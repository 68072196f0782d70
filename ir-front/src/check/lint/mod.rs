//! Legal IR that is certainly wrong.

mod access;
mod arithmetic;
mod call;
mod variadic;

use ir_model::hash::Set;
use ir_model::opcode::Opcode;
use ir_model::typing::Constness;
use ir_model::{Detail, Function, Global, Instruction, Module, Operand, Tables, Types, Value};

use super::Lints;
use super::attribute::has;
use super::checker::Code;
use super::operand::constness;
use crate::analysis::cfg::label;
use crate::analysis::{ControlFlow, TypeInfo};
use crate::diagnostic::{Diagnostic, Diagnostics, Places};
use crate::layout::Layout;
use crate::parse::Grammar;
use crate::source::Span;
use crate::types::TypeFlagTable;

struct Linter<'a> {
    tables: &'a Tables,
    types: &'a Types,
    type_info: &'a TypeInfo<'a>,
    flags: TypeFlagTable,
    /// The declarations of intrinsics whose names have been looked at.
    intrinsics: Set<Span>,
    is_fragment: bool,
    /// Whether the module has the `!llvm.ident` with which a compiler signs its output.
    has_ident: bool,
    /// Whether every write to a slot is visible here: slots do not start zeroed, and no line was skipped.
    sees_all_writes: bool,
    /// What earlier stages have reported.
    mistakes: Places,
    diagnostics: &'a mut Diagnostics,
}

pub fn certainly_wrong(
    module: &Module,
    grammar: Grammar,
    lints: Lints,
    syntax_errors: &Places,
    flows: &[ControlFlow],
    diagnostics: &mut Diagnostics,
) {
    let (tables, layout) = (&module.tables, Layout::of(&module.tables));
    let type_info = &TypeInfo::new(&tables.types, &layout);
    let mut linter = Linter {
        tables,
        types: &tables.types,
        type_info,
        flags: TypeFlagTable::default(),
        intrinsics: Set::default(),
        is_fragment: grammar != Grammar::Module,
        has_ident: (tables.named_metadata.iter()).any(|named| named.name == b"llvm.ident"),
        sees_all_writes: false,
        mistakes: diagnostics.places(),
        diagnostics,
    };
    for (body, flow) in module.bodies.iter().zip(flows) {
        let code = Code::new(tables, body, flow);
        // After a syntax error, the `store` to a slot may have been skipped.
        let has_errors = match code.function {
            Some((global, _)) => syntax_errors.any_within(global.whole),
            None => !syntax_errors.is_empty(),
        };
        linter.sees_all_writes = !lints.has_guards && !has_errors;
        let live = linter.live_instructions(code);
        let is_handwritten = !code
            .function
            .is_some_and(|(_, function)| linter.is_compiler_output(function));
        for instruction in &live {
            linter.arithmetic(instruction);
            linter.call(instruction);
            // clang passes a small struct as one `float` or `i8`.
            if is_handwritten {
                linter.variadic_arguments(instruction);
            }
        }
        linter.accesses(code, &live);
    }
}

impl Linter<'_> {
    /// Reports a finding, and how to let it through. A fragment has no place for the attribute.
    fn report(&mut self, span: Span, mut message: String) -> &mut Diagnostic {
        if !self.is_fragment {
            message += "\nif this is meant, put `#[allow(undefined_behavior)]` on the `mod`";
        }
        self.diagnostics.error(span, message)
    }

    /// The instructions to lint: those that the author expects to run.
    ///
    /// Compilers leave undefined code behind tests that can never pass, such as the last turns of an
    /// unrolled loop. In their output, only the code that runs on every call is linted.
    fn live_instructions<'a>(&self, code: Code<'a>) -> Vec<&'a Instruction> {
        let optimised = self.may_be_optimised(code);
        let mut seen = vec![false; code.flow.cfg.successors.len()];
        let mut pending = if seen.is_empty() { Vec::new() } else { vec![0] };
        let mut live = Vec::new();
        while let Some(node) = pending.pop() {
            if std::mem::replace(&mut seen[node], true) {
                continue;
            }
            let block = code.body.blocks.get(node);
            let instructions = block.map_or(&[][..], |block| &block.instructions);
            live.extend(instructions);
            let successors = &code.flow.cfg.successors[node];
            match instructions.last().and_then(|it| self.constant_target(it)) {
                Some(taken) => pending.extend(label(code.body, taken)),
                None if optimised && successors.len() > 1 => {}
                None => pending.extend(successors),
            }
        }
        live
    }

    /// Whether a compiler wrote a function. Naming a CPU or its features is not enough, as people do that too.
    fn is_compiler_output(&self, function: &Function) -> bool {
        let mut attributes = self.tables.attributes(&function.attributes.function);
        attributes.any(|attribute| match attribute.key() {
            // clang puts the first on every function, and rustc the second.
            b"stack-protector-buffer-size" | b"probe-stack" => true,
            b"target-cpu" | b"target-features" => self.has_ident,
            _ => false,
        })
    }

    /// Whether a compiler wrote a function and may have transformed it.
    fn may_be_optimised(&self, code: Code<'_>) -> bool {
        code.function.is_some_and(|(_, function)| {
            self.is_compiler_output(function)
                && !has(self.tables, &function.attributes.function, "optnone")
        })
    }

    /// Where a branch on a constant goes.
    fn constant_target<'a>(&self, jump: &'a Instruction) -> Option<&'a Operand> {
        let value @ Constness::Int(number) = constness(self.types, jump.operands.first()?) else {
            return None;
        };
        match (jump.opcode, jump.operands.as_slice()) {
            (Opcode::Br, [_, yes, no]) => Some(if number == 0 { no } else { yes }),
            (Opcode::Switch, [_, default, cases @ ..]) => {
                let case = cases
                    .chunks_exact(2)
                    .find(|case| constness(self.types, &case[0]) == value);
                Some(case.map_or(default, |case| &case[1]))
            }
            _ => None,
        }
    }
}

/// The global that a call names.
fn callee<'a>(tables: &'a Tables, call: &Instruction) -> Option<&'a Global> {
    match (&call.head.detail, &call.operands.first()?.value) {
        (Detail::Call(_), Value::Global(id)) => Some(&tables.globals[*id]),
        _ => None,
    }
}
