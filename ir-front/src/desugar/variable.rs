//! Variables: a stack slot for each, a load for each use and a store for each assignment.

use std::mem;

use ir_model::hash::Set;
use ir_model::opcode::Opcode;
use ir_model::{Body, Detail, Instruction, LocalId, Metadata, Operand, TypeId, Value};

use super::Variable;
use super::lowering::{Lowering, copy_local};

use crate::source::Span;

impl Lowering<'_> {
    pub fn declare(&mut self, variable: LocalId, mut value: Operand) {
        self.load_variables(&mut value);
        let Variable { ty, type_span } = self.variables[&variable];
        let mut alloca = self.generated(Opcode::Alloca, Vec::new());
        (alloca.head.ty, alloca.head.type_span) = (ty, type_span);
        alloca.head.result = Some(variable);
        alloca.head.detail = Detail::Alloca {
            align: None,
            address_space: 0,
        };
        self.push(alloca);
        self.push(self.store(variable, value));
    }

    pub fn assign(&mut self, variable: LocalId, mut value: Operand) {
        self.load_variables(&mut value);
        self.push(self.store(variable, value));
    }

    /// Appends an instruction of the text, after the loads that it needs.
    pub fn instruction(&mut self, mut instruction: Instruction) {
        if instruction.opcode != Opcode::Phi {
            if !self.continues_hole(&instruction) {
                self.flush_stores();
            }
            let is_hole = instruction.opcode == Opcode::Rust;
            for operand in &mut instruction.operands {
                // A hole's operand has a type only in `&%x`, which asks for the slot.
                if !(is_hole && operand.ty == TypeId::PTR) {
                    self.load_variables(operand);
                }
            }
        }
        let result = instruction.head.result;
        let assigned = result.and_then(|result| Some((result, *self.assignments.get(&result)?)));
        let Some((result, variable)) = assigned else {
            return self.push(instruction);
        };
        (self.span, self.whole) = (self.body.locals[result].span, instruction.whole);
        let Variable { ty, type_span } = self.variables[&variable];
        let value = Operand {
            type_span,
            ..Operand::new(ty, Value::Local(result), self.span)
        };
        let store = self.store(variable, value);
        match instruction.opcode {
            Opcode::Invoke => self.assign_on_return(instruction, store),
            Opcode::CallBr => {
                let message =
                    "a `callbr` cannot assign to a variable; give its result a name of its own";
                self.diagnostics.error(self.span, message);
                self.push(instruction);
            }
            _ => {
                self.push(instruction);
                self.pending_stores.push(store);
            }
        }
    }

    /// Whether this is a further element of the tuple that the last instruction's hole gives.
    fn continues_hole(&self, instruction: &Instruction) -> bool {
        let last = self.body.blocks.last();
        let last = last.and_then(|block| block.instructions.last());
        matches!(
            (last.map(|last| &last.head.detail), &instruction.head.detail),
            (Some(Detail::Hole(before)), Detail::Hole(number)) if before == number
        )
    }

    /// The result of an `invoke` exists only on its normal edge, so the store gets a block on that edge.
    fn assign_on_return(&mut self, mut invoke: Instruction, store: Instruction) {
        let name = self.prefix("invoke") + ".returned";
        let (returned, normal) = (self.new_label(name), invoke.operands.len() - 2);
        let normal = mem::replace(&mut invoke.operands[normal], self.target(returned));
        self.push(invoke);
        self.start_block(returned);
        self.push(store);
        self.push(self.generated(Opcode::Br, vec![normal]));
    }

    pub fn flush_stores(&mut self) {
        for store in mem::take(&mut self.pending_stores) {
            self.push(store);
        }
    }

    fn store(&self, variable: LocalId, value: Operand) -> Instruction {
        let slot = Operand::new(TypeId::PTR, Value::Local(variable), self.span);
        let mut store = self.generated(Opcode::Store, vec![value, slot]);
        store.head.detail = Detail::Access(Box::default());
        store
    }

    /// Replaces each variable in an operand with a load, which it appends.
    pub fn load_variables(&mut self, operand: &mut Operand) {
        match &mut operand.value {
            Value::Local(local) if self.variables.contains_key(local) => {
                let (load, value) = self.load(*local, operand.span);
                *local = value;
                self.push(load);
            }
            Value::Repeat(members) => {
                for member in members {
                    self.load_variables(member);
                }
            }
            Value::Metadata(metadata) => {
                if let Metadata::Value(wrapped) = &mut **metadata {
                    self.load_variables(wrapped);
                }
            }
            _ => {}
        }
    }

    /// A load for the use of a variable at `span`, and its result.
    pub fn load(&mut self, variable: LocalId, span: Span) -> (Instruction, LocalId) {
        let Variable { ty, type_span } = self.variables[&variable];
        let result = copy_local(&mut self.body.locals, variable, TypeId::UNKNOWN);
        let slot = Operand::new(TypeId::PTR, Value::Local(variable), span);
        let mut load = Instruction::new(Opcode::Load, vec![slot], span);
        (load.head.ty, load.head.type_span) = (ty, type_span);
        (load.head.result, load.head.detail) = (Some(result), Detail::Access(Box::default()));
        (load, result)
    }
}

/// Moves the `alloca`s of these slots to the start of the entry block.
pub(super) fn hoist_slots(body: &mut Body, slots: &Set<LocalId>) {
    let is_slot = |it: &mut Instruction| it.head.result.is_some_and(|slot| slots.contains(&slot));
    let mut allocas = Vec::new();
    for block in &mut body.blocks {
        allocas.extend(block.instructions.extract_if(.., is_slot));
    }
    body.blocks[0].instructions.splice(..0, allocas);
    body.locate_definitions();
}
