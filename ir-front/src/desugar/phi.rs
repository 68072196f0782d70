//! The `phi`s of the text, among generated blocks and variables.

use std::{iter, mem};

use ir_model::hash::{Map, Set};
use ir_model::opcode::Opcode;
use ir_model::{Body, Instruction, LocalId, MAX_DEPTH, Operand, Value};

use super::lowering::Lowering;
use crate::analysis::cfg::{label, targets};

/// The blocks that branch to one block, each once for every entry that a `phi` needs for it.
type Predecessors = Vec<usize>;

impl Lowering<'_> {
    /// Rewrites each `phi` for the blocks that lowering has split, and loads the variables that it reads.
    pub fn complete_phis(&mut self) {
        let mut loads = Map::default();
        for (block, predecessors) in predecessors(self.body).iter().enumerate() {
            let instructions = &self.body.blocks[block].instructions;
            let phis = instructions
                .iter()
                .take_while(|it| it.opcode == Opcode::Phi);
            for index in 0..phis.count() {
                let phi = &mut self.body.blocks[block].instructions[index];
                let written = mem::take(&mut phi.operands);
                let (mut entries, mut repeated) = split_entries(written);
                self.follow_labels(&mut entries, predecessors);
                for entry in &mut entries {
                    self.load_on_edge(entry, block, &mut loads);
                }
                for repetition in &mut repeated {
                    if let Value::Repeat(members) = &mut repetition.value {
                        for member in members {
                            self.refuse_variable(member);
                        }
                    }
                }
                let operands = entries.into_iter().flatten().chain(repeated);
                self.body.blocks[block].instructions[index].operands = operands.collect();
            }
        }
    }

    /// Turns an entry for a written label into one for each predecessor that is part of that label's code.
    fn follow_labels(&self, entries: &mut Vec<[Operand; 2]>, predecessors: &[usize]) {
        let listed: Map<usize, usize> = (entries.iter().enumerate())
            .filter_map(|(index, [_, from])| Some((label(self.body, from)?, index)))
            .collect();
        let (mut direct, mut followed) = (Set::default(), Set::default());
        for &from in predecessors {
            let mut owners =
                iter::successors(Some(from), |&block| self.parents[block]).take(2 * MAX_DEPTH);
            match owners.find(|owner| listed.contains_key(owner)) {
                Some(owner) if owner == from => _ = direct.insert(from),
                Some(owner) => {
                    let mut entry = entries[listed[&owner]].clone();
                    entry[1].value = Value::Local(self.body.blocks[from].label);
                    entries.push(entry);
                    followed.insert(owner);
                }
                None => {}
            }
        }
        entries.retain(|[_, from]| {
            label(self.body, from)
                .is_none_or(|from| direct.contains(&from) || !followed.contains(&from))
        });
    }

    /// If an entry's value is a variable, loads it just before the branch to `block`. `loads` has the result for
    /// each predecessor, block and variable, since entries for one predecessor must agree.
    fn load_on_edge(
        &mut self,
        [value, from]: &mut [Operand; 2],
        block: usize,
        loads: &mut Map<(usize, usize, LocalId), Option<LocalId>>,
    ) {
        let Some(variable) = self.variable_of(value) else {
            return;
        };
        let Some(from) = label(self.body, from) else {
            return self.refuse_variable(value);
        };
        let result = loads.entry((from, block, variable)).or_insert_with(|| {
            let instructions = &self.body.blocks[from].instructions;
            let branch = instructions.iter().rposition(|it| {
                may_branch(it) && targets(self.body, it).any(|(target, _)| target == block)
            })?;
            let place = instructions[branch].span;
            let (mut load, result) = self.load(variable, value.span);
            // Splices run in the order of the text, so the load takes its place from the branch.
            load.whole = place;
            self.body.blocks[from].instructions.insert(branch, load);
            Some(result)
        });
        match *result {
            Some(result) => value.value = Value::Local(result),
            None => self.refuse_variable(value),
        }
    }

    fn variable_of(&self, operand: &Operand) -> Option<LocalId> {
        operand
            .local()
            .filter(|local| self.variables.contains_key(local))
    }

    fn refuse_variable(&mut self, operand: &mut Operand) {
        if let Some(variable) = self.variable_of(operand) {
            let name = &self.body.locals[variable].name;
            let message = format!(
                "a `phi` reads the variable `%{name}` before the branch of its edge, but the text has no such branch; use `%{name}` after the `phi`s"
            );
            self.diagnostics.error(operand.span, message);
            operand.value = Value::Error;
        }
    }
}

/// Splits the operands of a `phi` into its entries and its repetitions.
fn split_entries(operands: Vec<Operand>) -> (Vec<[Operand; 2]>, Vec<Operand>) {
    let is_repeated = |operand: &Operand| matches!(operand.value, Value::Repeat(_));
    let (repeated, single): (Vec<_>, Vec<_>) = operands.into_iter().partition(is_repeated);
    (single.as_chunks().0.to_vec(), repeated)
}

fn predecessors(body: &Body) -> Vec<Predecessors> {
    let mut predecessors = vec![Predecessors::new(); body.blocks.len()];
    for (from, block) in body.blocks.iter().enumerate() {
        for instruction in &block.instructions {
            if may_branch(instruction) {
                targets(body, instruction).for_each(|(to, _)| predecessors[to].push(from));
            }
        }
    }
    predecessors
}

fn may_branch(instruction: &Instruction) -> bool {
    instruction.opcode.is_terminator() || instruction.opcode == Opcode::Rust
}
