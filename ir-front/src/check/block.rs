//! The shape of blocks, and the values that only some instructions may use.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::typing::Constness;
use ir_model::{
    Block, Body, Definition, Detail, Flags, GlobalKind, Instruction, Name, Operand, Type, TypeId,
    Value,
};

use super::attribute::has;
use super::checker::{Checker, Code, header, producer};
use crate::analysis::cfg::targets;

impl Checker<'_> {
    pub(super) fn blocks(&mut self, code: Code<'_>) {
        let body = code.body;
        for (index, block) in body.blocks.iter().enumerate() {
            let may_stay_open = body.function.is_none() && index + 1 == body.blocks.len();
            if !may_stay_open && !body.damaged && !is_closed(block) {
                self.unterminated(code, index);
            }
        }
        if code
            .flow
            .cfg
            .predecessors
            .first()
            .is_some_and(|predecessors| !predecessors.is_empty())
        {
            let jumps = code
                .instructions()
                .filter(|(_, instruction)| instruction.opcode.is_terminator());
            for (_, operand) in jumps
                .flat_map(|(_, jump)| targets(body, jump))
                .filter(|(target, _)| *target == 0)
            {
                self.branch_to_entry(code, operand);
            }
        }
    }

    fn unterminated(&mut self, code: Code<'_>, index: usize) {
        let (label, last) = (
            code.label(index),
            code.body.blocks[index].instructions.last(),
        );
        let fix = match code.body.blocks.get(index + 1) {
            Some(_) => format!(
                "control never falls through, so end it with `br label %{}`",
                code.label(index + 1).name
            ),
            None if code
                .function
                .is_some_and(|(global, _)| self.returns(global.ty) == TypeId::VOID) =>
            {
                "end it with `ret void`".into()
            }
            None => "end it with `ret`, `br` or `unreachable`".into(),
        };
        let error = self.error(
            label.span,
            format!("block `%{}` has no terminator; {fix}", label.name),
        );
        let before = index
            .checked_sub(1)
            .and_then(|before| code.body.blocks[before].instructions.last());
        if let (Name::Number(_), Some(before)) = (&label.name, before) {
            error.note(before.span, "it follows the end of another block");
        }
        if let Some(last) = last {
            error.note(last.span, "its last instruction is");
        }
    }

    fn branch_to_entry(&mut self, code: Code<'_>, operand: &Operand) {
        let entry = code.label(0);
        let role = if code.body.function.is_some() {
            "the entry block"
        } else {
            "the builder's own block"
        };
        let message = format!(
            "`%{}` is {role}, which nothing may branch to; start the loop in a block of its own",
            entry.name
        );
        self.error(operand.span, message)
            .note(entry.span, "it starts");
    }

    pub(super) fn block_addresses(&mut self, bodies: &[Body]) {
        let addresses = std::mem::take(&mut self.addresses);
        if addresses.is_empty() {
            return;
        }
        let mut indices = Map::default();
        for body in bodies {
            for (index, block) in body.blocks.iter().enumerate() {
                // A generated block bears the name of the label before it.
                let name = &body.locals[block.label].name;
                indices.entry((body.function, name)).or_insert(index);
            }
        }
        for (span, function, label) in &addresses {
            let global = &self.tables.globals[*function];
            let name = &global.name;
            let message = match indices.get(&(Some(*function), label)) {
                Some(0) => "the entry block has no address, as nothing may branch to it".into(),
                Some(_) => continue,
                None if self.recovering || matches!(global.kind, GlobalKind::Undefined) => continue,
                None if header(global).is_some_and(|function| function.defined) => {
                    format!("`@{name}` has no block `%{label}`")
                }
                None => format!(
                    "`blockaddress` takes a function that is defined here, but `@{name}` is none"
                ),
            };
            self.error_once(*span, message);
        }
    }

    /// The parameters of a `naked` function and `swifterror` slots.
    pub(super) fn restricted_values(&mut self, code: Code<'_>) {
        let attributes = code.function.map(|(_, function)| &function.attributes);
        let naked =
            attributes.is_some_and(|attributes| has(self.tables, &attributes.function, "naked"));
        let params = attributes.map_or(&[][..], |attributes| &attributes.params);
        let swift_param = params
            .iter()
            .position(|list| has(self.tables, list, "swifterror"));
        let is_swift_slot =
            |instruction: &Instruction| instruction.head.flags.contains(Flags::SWIFTERROR);
        if !naked
            && swift_param.is_none()
            && !code
                .instructions()
                .any(|(_, instruction)| is_swift_slot(instruction))
        {
            return;
        }
        for (_, instruction) in code.instructions() {
            if is_swift_slot(instruction) {
                let holds_pointer = matches!(
                    self.types[instruction.head.ty],
                    Type::Pointer(_) | Type::Splice(_) | Type::Unknown
                );
                let is_single = instruction
                    .operands
                    .iter()
                    .all(|count| self.constness(count) == Constness::Int(1));
                self.require(
                    holds_pointer && is_single,
                    instruction.head.type_span,
                    "a `swifterror` slot holds one pointer",
                );
            }
            for (position, operand) in instruction.operands.iter().enumerate() {
                let Value::Local(local) = operand.value else {
                    continue;
                };
                let param = if let Definition::Param(index) = code.body.locals[local].definition {
                    Some(index as usize)
                } else {
                    None
                };
                self.require(
                    !naked || param.is_none(),
                    operand.span,
                    "a `naked` function cannot use its parameters",
                );
                if (param.is_some() && param == swift_param)
                    || producer(code.body, operand).is_some_and(is_swift_slot)
                {
                    let message = "a `swifterror` value can only be loaded from, stored to, or passed as `swifterror`";
                    self.require(
                        self.takes_swift_error(instruction, position),
                        operand.span,
                        message,
                    );
                }
            }
        }
    }

    fn takes_swift_error(&self, instruction: &Instruction, position: usize) -> bool {
        match (&instruction.head.detail, position) {
            // The attribute may be on the call, or on the callee's parameter.
            (Detail::Call(call), 1..) => {
                let callee = self.global(&instruction.operands[0]).and_then(header);
                let is_marked = |list: &Vec<_>| has(self.tables, list, "swifterror");
                call.attributes
                    .params
                    .get(position - 1)
                    .is_none_or(is_marked)
                    || callee
                        .and_then(|callee| callee.attributes.params.get(position - 1))
                        .is_some_and(is_marked)
            }
            _ => matches!(
                (instruction.opcode, position),
                (Opcode::Load | Opcode::Call | Opcode::Invoke, 0)
                    | (Opcode::Store, 1)
                    | (Opcode::Rust, _)
            ),
        }
    }
}

/// Whether a block ends in a terminator, or in a `void` hole, which is expected to emit one.
pub fn is_closed(block: &Block) -> bool {
    let ends = |last: &Instruction| {
        last.opcode.is_terminator() || (last.opcode == Opcode::Rust && last.head.ty == TypeId::VOID)
    };
    block.instructions.last().is_some_and(ends)
}
