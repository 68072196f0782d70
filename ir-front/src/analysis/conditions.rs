//! The comparisons that are known to be true in a block, because of the branches that lead there.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::{Detail, Id, Instruction, IntPredicate, LocalId, Operand, TypeId};

use super::cfg::label;
use super::ssa::Ssa;
use super::{PointerAnalysis, Program, ValueRef, signed};

/// How deep to look into the `and`s and `or`s of one condition.
const MAX_DEPTH: u32 = 4;
/// Further comparisons of one value are forgotten, which keeps time linear.
const MAX_PER_VALUE: usize = 24;

/// `icmp predicate left, right` is true.
#[derive(Clone, Copy)]
pub struct Comparison<'a> {
    pub left: usize,
    pub predicate: IntPredicate,
    pub right: ValueRef<'a>,
}

impl<'a> Comparison<'a> {
    /// None if the left operand is a constant.
    pub fn new(left: ValueRef<'a>, predicate: IntPredicate, right: ValueRef<'a>) -> Option<Self> {
        Some(Self {
            left: left.node()?,
            predicate,
            right,
        })
    }
}

pub struct Conditions<'a> {
    program: &'a Program<'a>,
    pointers: &'a PointerAnalysis<'a>,
    pub ssa: Ssa<'a>,
    /// By left operand. Each holds in a block, and in all that the block dominates.
    known: Map<usize, Vec<(usize, Comparison<'a>)>>,
}

impl<'a> Conditions<'a> {
    pub fn new(
        program: &'a Program<'a>,
        pointers: &'a PointerAnalysis<'a>,
        order: &[usize],
    ) -> Self {
        let ssa = Ssa::new(program, pointers, order);
        let mut conditions = Self {
            program,
            pointers,
            ssa,
            known: Map::default(),
        };
        for &block in order {
            // Back edges aside, the block must be entered by just one edge.
            let predecessors = pointers.flow.cfg.predecessors[block].iter();
            let mut entries =
                predecessors.filter(|&&from| !pointers.flow.dominators.dominates(block, from));
            if let (Some(&from), None) = (entries.next(), entries.next()) {
                for comparison in conditions.on_edge(from, block) {
                    conditions.add(block, comparison);
                }
            }
        }
        conditions
    }

    pub fn add(&mut self, block: usize, comparison: Comparison<'a>) {
        let known = self.known.entry(comparison.left).or_default();
        if known.len() < MAX_PER_VALUE {
            known.push((block, comparison));
        }
    }

    /// The comparisons of a value that hold in a block, and those of it among `extra`.
    pub fn of(
        &self,
        node: usize,
        block: usize,
        extra: &[Comparison<'a>],
    ) -> impl Iterator<Item = Comparison<'a>> {
        let dominators = &self.pointers.flow.dominators;
        let known = self.known.get(&node).map_or(&[][..], Vec::as_slice);
        (known.iter())
            .filter(move |(since, _)| dominators.dominates(*since, block))
            .map(|&(_, comparison)| comparison)
            .chain(extra.iter().copied().filter(move |it| it.left == node))
    }

    /// What a conditional branch implies on its way from one block to another.
    pub fn on_edge(&self, from: usize, to: usize) -> Vec<Comparison<'a>> {
        let body = self.pointers.body;
        if let Some(branch) = body.blocks[from].instructions.last()
            && let (Opcode::Br, [condition, yes, no]) = (branch.opcode, &branch.operands[..])
            && label(body, yes) != label(body, no)
        {
            return self.implied_by(condition, label(body, yes) == Some(to));
        }
        Vec::new()
    }

    /// What follows if an `i1` is `truth`.
    pub fn implied_by(&self, condition: &'a Operand, truth: bool) -> Vec<Comparison<'a>> {
        let (mut implied, mut pending) = (Vec::new(), vec![(condition, truth, 0)]);
        let is = |operand, truth: bool| {
            signed(&self.program.tables.types, operand) == Some(-i128::from(truth))
        };
        while let Some((condition, truth, depth)) = pending.pop() {
            let producer = self.producer(self.ssa.value(condition));
            let Some(test) = producer.filter(|_| condition.ty == TypeId::I1 && depth <= MAX_DEPTH)
            else {
                continue;
            };
            let mut both = |a, b| pending.extend([(a, truth, depth + 1), (b, truth, depth + 1)]);
            match (test.opcode, &test.operands[..], &test.head.detail, truth) {
                (Opcode::And, [a, b], _, true) | (Opcode::Or, [a, b], _, false) => both(a, b),
                (Opcode::Select, [a, b, no], _, true) if is(no, false) => both(a, b),
                (Opcode::Select, [a, yes, b], _, false) if is(yes, true) => both(a, b),
                (Opcode::Xor, [a, one], ..) if is(one, true) => {
                    pending.push((a, !truth, depth + 1))
                }
                (Opcode::ICmp, [a, b], &Detail::IntPredicate(predicate), _) => {
                    let predicate = if truth {
                        predicate
                    } else {
                        predicate.inverse()
                    };
                    let (a, b) = (self.ssa.value(a), self.ssa.value(b));
                    implied.extend(Comparison::new(a, predicate, b));
                    implied.extend(Comparison::new(b, predicate.swapped(), a));
                }
                _ => {}
            }
        }
        implied
    }

    /// The instruction that computes a value.
    pub fn producer(&self, value: ValueRef) -> Option<&'a Instruction> {
        let body = self.pointers.body;
        match value {
            ValueRef::Node(node) if node < body.locals.len() => body.producer(LocalId::new(node)),
            _ => None,
        }
    }
}
