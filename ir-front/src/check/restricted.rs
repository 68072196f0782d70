//! The values that only some instructions may use: the parameters of a `naked` function, and `swifterror` slots.

use ir_model::opcode::Opcode;
use ir_model::typing::Constness;
use ir_model::{Definition, Detail, Flags, Global, Instruction, Type};

use super::attribute::{has, param_has};
use super::checker::{Checker, Code};

impl Checker<'_> {
    pub(super) fn restricted_values(&mut self, code: Code<'_>) {
        let attributes = code.function.map(|(_, function)| &function.attributes);
        let is_naked = attributes.is_some_and(|it| has(self.tables, &it.function, "naked"));
        let params = attributes.map_or(&[][..], |attributes| &attributes.params);
        let swift_param = params
            .iter()
            .position(|list| has(self.tables, list, "swifterror"));
        let has_swift_slot = || code.instructions().any(|(_, it)| is_swift_slot(it));
        if !is_naked && swift_param.is_none() && !has_swift_slot() {
            return;
        }
        for (_, instruction) in code.instructions() {
            if is_swift_slot(instruction) {
                self.swift_slot(instruction);
            }
            for (position, operand) in instruction.operands.iter().enumerate() {
                let Some(local) = operand.local() else {
                    continue;
                };
                let is_swift_error = match code.body.locals[local].definition {
                    Definition::Param(index) => {
                        self.require(
                            !is_naked,
                            operand.span,
                            "a `naked` function cannot use its parameters",
                        );
                        swift_param == Some(index as usize)
                    }
                    _ => code.body.producer(local).is_some_and(is_swift_slot),
                };
                if is_swift_error && !self.takes_swift_error(instruction, position) {
                    let message = "a `swifterror` value can only be loaded from, stored to, or passed as `swifterror`";
                    self.error_once(operand.span, message);
                }
            }
        }
    }

    fn swift_slot(&mut self, alloca: &Instruction) {
        let holds_pointer = matches!(
            self.types[alloca.head.ty],
            Type::Pointer(_) | Type::Splice(_) | Type::Unknown
        );
        let is_single =
            (alloca.operands.iter()).all(|count| self.constness(count) == Constness::Int(1));
        self.require(
            holds_pointer && is_single,
            alloca.head.type_span,
            "a `swifterror` slot holds one pointer",
        );
    }

    fn takes_swift_error(&self, instruction: &Instruction, position: usize) -> bool {
        match (&instruction.head.detail, instruction.opcode, position) {
            // The attribute may be on the call, or on the callee's parameter.
            (Detail::Call(call), _, 1..) => {
                let callee = self
                    .global(&instruction.operands[0])
                    .and_then(Global::function);
                let is_marked =
                    |attributes| param_has(self.tables, attributes, position - 1, "swifterror");
                position > call.attributes.params.len()
                    || is_marked(&call.attributes)
                    || callee.is_some_and(|callee| is_marked(&callee.attributes))
            }
            (_, Opcode::Load | Opcode::Call | Opcode::Invoke, 0)
            | (_, Opcode::Store, 1)
            | (_, Opcode::Rust, _) => true,
            _ => false,
        }
    }
}

fn is_swift_slot(instruction: &Instruction) -> bool {
    instruction.head.flags.contains(Flags::SWIFTERROR)
}
