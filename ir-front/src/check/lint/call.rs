//! Direct calls that disagree with their callee.

use ir_model::intrinsic;
use ir_model::typing::counted;
use ir_model::{
    Call, CallOperands, Detail, Function, Global, GlobalKind, Instruction, Name, Type, TypeId,
    convention,
};

use super::{Linter, callee};
use crate::analysis::cfg::has_repetition;
use crate::diagnostic::nearest_intrinsic;
use crate::source::Span;
use crate::types::call_type;

impl Linter<'_> {
    pub(super) fn call(&mut self, instruction: &Instruction) {
        let (Some(global), Detail::Call(call)) =
            (callee(self.tables, instruction), &instruction.head.detail)
        else {
            return;
        };
        let (name, span) = (&global.name, instruction.operands[0].span);
        let mistake = match global.function() {
            Some(_) if global.name.is_reserved() => {
                self.misspelling(global).map(|message| (span, message))
            }
            Some(function) => self
                .type_mistake(instruction, call, global)
                .or_else(|| Some((span, self.convention_mistake(call, name, function)?))),
            // Machine code may be written as the bytes of a variable in a section of its own.
            None if matches!(global.kind, GlobalKind::Variable(_))
                && global.symbol.section.is_none() =>
            {
                let fix = "if it holds a function's address, `load` that first";
                Some((
                    span,
                    format!("`@{name}` is a variable, not a function; {fix}"),
                ))
            }
            None => None,
        };
        // An argument that is not of its written type has been reported.
        let arguments = span.to(instruction.whole);
        if let Some((span, message)) = mistake
            && !self.mistakes.any_within(arguments)
        {
            self.report(span, message)
                .note(global.span, format!("`@{name}` is declared"));
        }
    }

    /// LLVM accepts a declaration of an unknown `llvm.*` name, but nothing can ever define it.
    fn misspelling(&mut self, global: &Global) -> Option<String> {
        let is_new = self.intrinsics.insert(global.span);
        let name = global
            .name
            .text()
            .filter(|name| is_new && intrinsic::is_unknown(name))?;
        let known = nearest_intrinsic(name)?;
        Some(format!(
            "LLVM has no intrinsic `@{}`; did you mean `@{known}`?",
            global.name
        ))
    }

    fn convention_mistake(&self, call: &Call, name: &Name, callee: &Function) -> Option<String> {
        // In a fragment, a call that names no convention inherits its callee's.
        let written = call
            .convention
            .or((!self.is_fragment).then_some(convention::C))?;
        (written != callee.convention).then(|| {
            let [found, expected] = [written, callee.convention].map(convention::spell);
            format!(
                "`@{name}` is `{expected}`, but this call is `{found}`, which is undefined \
                 behaviour; write `{expected}` after the opcode"
            )
        })
    }

    fn type_mistake(
        &self,
        instruction: &Instruction,
        call: &Call,
        global: &Global,
    ) -> Option<(Span, String)> {
        let CallOperands {
            callee, arguments, ..
        } = call.split(&instruction.operands);
        let (
            Type::Function {
                result,
                params,
                variadic,
            },
            Type::Function {
                result: gives,
                params: passed,
                variadic: as_variadic,
            },
        ) = (&self.types[global.ty], call_type(self.types, instruction))
        else {
            return None;
        };
        let (name, spell) = (&global.name, |ty| self.types.spell(ty));
        if self.differ(*result, gives) {
            let message = format!(
                "`@{name}` returns `{}`, but this call expects `{}`",
                spell(*result),
                spell(gives)
            );
            return Some((instruction.head.type_span, message));
        }
        // C calls a function that has no prototype as if it took just these arguments and `...`.
        let unprototyped = *variadic && params.is_empty();
        let consistent =
            passed.len() == arguments.len() || (as_variadic && passed.len() < arguments.len());
        if unprototyped
            || !consistent
            || has_repetition(arguments)
            || params
                .iter()
                .any(|&param| matches!(self.types[param], Type::Repeat(_)))
        {
            return None;
        }
        if arguments.len() < params.len() || (arguments.len() > params.len() && !variadic) {
            let least = if *variadic { "at least " } else { "" };
            let message = format!(
                "`@{name}` takes {least}{}, but this call has {}",
                counted(params.len(), "argument"),
                arguments.len()
            );
            return Some((arguments.get(params.len()).unwrap_or(callee).span, message));
        }
        let passed_type = |index: usize| *passed.get(index).unwrap_or(&arguments[index].ty);
        let differs = |&index: &usize| self.differ(params[index], passed_type(index));
        if let Some(index) = (0..params.len()).find(differs) {
            let found = spell(passed_type(index));
            let message = format!(
                "`@{name}` takes `{}` as argument {}, but this is `{found}`",
                spell(params[index]),
                index + 1
            );
            return Some((arguments[index].type_span, message));
        }
        (passed.len() != params.len() || (*variadic && !as_variadic)).then(|| {
            let message = format!(
                "a call to `@{name}` must state its whole type here: `{}`",
                spell(global.ty)
            );
            (instruction.head.type_span, message)
        })
    }

    /// Whether two types surely differ. Where a splice is involved, that is decided at run time.
    fn differ(&self, a: TypeId, b: TypeId) -> bool {
        a != b
            && !self.flags.of(self.types, a).is_unresolved
            && !self.flags.of(self.types, b).is_unresolved
    }
}
