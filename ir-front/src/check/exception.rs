//! `invoke`, `landingpad` and `resume`.

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::typing::TypeSystem;
use ir_model::{Instruction, Local, TypeId};

use super::checker::{Checker, Code};
use crate::analysis::cfg::targets;
use crate::source::Span;

impl Checker<'_> {
    pub(super) fn exceptions(&mut self, code: Code<'_>) {
        let (mut is_involved, mut pads) = (false, vec![false; code.body.blocks.len()]);
        for ((block, _), instruction) in code.instructions() {
            match instruction.opcode {
                Opcode::LandingPad => (is_involved, pads[block]) = (true, true),
                Opcode::Invoke | Opcode::Resume => is_involved = true,
                _ => {}
            }
        }
        if code.body.damaged || !is_involved {
            return;
        }
        let mut first = None;
        for ((block, index), instruction) in code.instructions() {
            match instruction.opcode {
                Opcode::LandingPad => {
                    let before = &code.body.blocks[block].instructions[..index];
                    let leads = before.iter().rev().all(|it| it.opcode == Opcode::Phi);
                    self.require(
                        leads,
                        instruction.span,
                        "only phis may come before a `landingpad` in its block",
                    );
                    let in_entry = block == 0 && code.body.function.is_some();
                    self.require(
                        !in_entry,
                        instruction.span,
                        "a `landingpad` cannot be in the entry block",
                    );
                    let head = &instruction.head;
                    self.exception(code, instruction, (head.ty, head.type_span), &mut first);
                }
                Opcode::Resume => {
                    let value = &instruction.operands[0];
                    self.exception(code, instruction, (value.ty, value.type_span), &mut first);
                }
                opcode if opcode.is_terminator() => self.edges_to_pads(code, instruction, &pads),
                _ => {}
            }
        }
    }

    /// Checks that a `landingpad` or `resume` has the same type as the `first` in its function.
    fn exception(
        &mut self,
        code: Code<'_>,
        instruction: &Instruction,
        (ty, span): (TypeId, Span),
        first: &mut Option<(TypeId, Span)>,
    ) {
        if first.is_none()
            && let Some((global, function)) = code.function
            && function.personality.is_none()
        {
            let message = format!(
                "`{}` needs `@{}` to have a personality; \
                 add one such as `personality ptr @__gxx_personality_v0` before its `{{`",
                instruction.opcode.keyword(),
                global.name
            );
            self.error(instruction.span, message);
        }
        let (expected, place) = *first.get_or_insert((ty, span));
        if !self.types.same(ty, expected) {
            let [found, expected] = [ty, expected].map(|ty| self.types.spell(ty));
            let message = format!(
                "the exceptions of this function are `{expected}`, but this one is `{found}`"
            );
            self.error(span, message)
                .note(place, "their type is first given");
        }
    }

    fn edges_to_pads(&mut self, code: Code<'_>, jump: &Instruction, pads: &[bool]) {
        let unwind = (jump.operands.last()).filter(|_| jump.opcode == Opcode::Invoke);
        for (target, operand) in targets(code.body, jump) {
            let unwinds = unwind.is_some_and(|unwind| std::ptr::eq(unwind, operand));
            let Local { name, span, .. } = code.label(target);
            // A hole may emit the `landingpad`, and so may the user's code after a fragment that ends in this block.
            let may_get_pad = || {
                let mut instructions = code.body.blocks[target].instructions.iter();
                let first = instructions.find(|it| it.opcode != Opcode::Phi);
                first.is_none_or(|first| matches!(first.opcode, Opcode::Rust | Opcode::Yield))
            };
            let message = match (unwinds, pads[target]) {
                (true, false) if !may_get_pad() => format!(
                    "this `invoke` unwinds to `%{name}`, which must start with a `landingpad`"
                ),
                (false, true) if target > 0 => format!(
                    "`%{name}` has a `landingpad`, so only the `unwind` edge of an `invoke` \
                     may enter it"
                ),
                _ => continue,
            };
            self.error(operand.span, message)
                .note(*span, format!("`%{name}` starts"));
        }
    }
}
