//! The control-flow graph of a body.

use std::collections::VecDeque;

use ir_model::opcode::Opcode;
use ir_model::{Body, Definition, Instruction, Operand, Value};

use super::Position;

/// A graph whose node `n` is block `n`, and whose entry is node 0.
///
/// A hole that is given labels may leave from the middle of its block, so what follows such a hole
/// is a further node, numbered after the blocks. Modules have none of these.
#[derive(Clone, Debug, Default)]
pub struct ControlFlowGraph {
    /// The targets of the edges out of each node, duplicates included.
    pub successors: Vec<Vec<usize>>,
    /// The sources of the edges into each node, duplicates included, in order.
    pub predecessors: Vec<Vec<usize>>,
    /// The block and the first instruction of each node past the blocks, in order.
    splits: Vec<Position>,
}

impl ControlFlowGraph {
    /// The graph of a body.
    pub fn new(body: &Body) -> Self {
        let mut successors = vec![Vec::new(); body.blocks.len()];
        let mut splits = Vec::new();
        for (block, code) in body.blocks.iter().enumerate() {
            let mut node = block;
            for (index, instruction) in code.instructions.iter().enumerate() {
                let is_hole = matches!(instruction.opcode, Opcode::Rust);
                if is_hole || instruction.opcode.is_terminator() {
                    successors[node].extend(targets(body, instruction).map(|(target, _)| target));
                }
                if is_hole && !successors[node].is_empty() {
                    let rest = successors.len();
                    successors[node].push(rest);
                    successors.push(Vec::new());
                    splits.push((block, index + 1));
                    node = rest;
                }
            }
        }
        let mut predecessors = vec![Vec::new(); successors.len()];
        for (node, targets) in successors.iter().enumerate() {
            for &target in targets {
                predecessors[target].push(node);
            }
        }
        Self {
            successors,
            predecessors,
            splits,
        }
    }

    /// The node that holds an instruction.
    pub fn node(&self, (block, index): Position) -> usize {
        if self.splits.is_empty() {
            return block;
        }
        let after = (self.splits).partition_point(|&start| start <= (block, index));
        match after.checked_sub(1) {
            Some(split) if self.splits[split].0 == block => self.blocks() + split,
            _ => block,
        }
    }

    /// The block that a node is, or is part of.
    pub fn block(&self, node: usize) -> usize {
        node.checked_sub(self.blocks())
            .map_or(node, |split| self.splits[split].0)
    }

    /// A shortest path from the entry to `goal` that takes only edges that are `open`.
    pub fn path(&self, goal: usize, open: impl Fn(usize, usize) -> bool) -> Option<Vec<usize>> {
        let mut next = vec![None; self.successors.len()];
        let mut queue = VecDeque::from([goal]);
        while let Some(node) = queue.pop_front() {
            if node == 0 {
                return Some(std::iter::successors(Some(0), |&node| next[node]).collect());
            }
            for &before in &self.predecessors[node] {
                if before != goal && next[before].is_none() && open(before, node) {
                    next[before] = Some(node);
                    queue.push_back(before);
                }
            }
        }
        None
    }

    /// The reachable nodes, each after all its predecessors but those that close a cycle.
    pub fn reverse_postorder(&self) -> Vec<usize> {
        let mut seen = vec![false; self.successors.len()];
        let (mut order, mut stack) = (Vec::new(), vec![(0, self.successors[0].iter().rev())]);
        while let Some((node, rest)) = stack.last_mut() {
            match rest.find(|&&next| !std::mem::replace(&mut seen[next], true)) {
                Some(&next) => stack.push((next, self.successors[next].iter().rev())),
                None => {
                    order.push(*node);
                    stack.pop();
                }
            }
        }
        order.reverse();
        order
    }

    fn blocks(&self) -> usize {
        self.successors.len() - self.splits.len()
    }
}

/// The block that an operand names, if it is a label of this body.
pub fn label(body: &Body, operand: &Operand) -> Option<usize> {
    match operand.value {
        Value::Local(local) => match body.locals[local].definition {
            Definition::Label(block) => Some(block as usize),
            _ => None,
        },
        _ => None,
    }
}

/// The blocks that an instruction names, each with the operand that does.
pub fn targets<'a>(
    body: &'a Body,
    instruction: &'a Instruction,
) -> impl Iterator<Item = (usize, &'a Operand)> {
    members(&instruction.operands).filter_map(|operand| Some((label(body, operand)?, operand)))
}

/// The operands, with each `#( … ),*` replaced by the operands inside it.
pub fn members(operands: &[Operand]) -> impl Iterator<Item = &Operand> {
    Members {
        repeated: &[],
        rest: operands,
    }
}

/// Whether one of the operands is a `#( … ),*`, so that their number and positions are not known.
pub fn has_repetition(operands: &[Operand]) -> bool {
    operands
        .iter()
        .any(|operand| matches!(operand.value, Value::Repeat(_)))
}

/// Every pass walks operands, and unoptimised this is far quicker than a `flat_map`.
struct Members<'a> {
    repeated: &'a [Operand],
    rest: &'a [Operand],
}

impl<'a> Iterator for Members<'a> {
    type Item = &'a Operand;

    fn next(&mut self) -> Option<&'a Operand> {
        loop {
            if let [member, tail @ ..] = self.repeated {
                self.repeated = tail;
                return Some(member);
            }
            let [operand, tail @ ..] = self.rest else {
                return None;
            };
            self.rest = tail;
            match &operand.value {
                Value::Repeat(members) => self.repeated = members,
                _ => return Some(operand),
            }
        }
    }
}
