//! Whether one integer is below another whose value is not known, such as the length of a slice.

use ir_model::IntPredicate::{self, *};
use ir_model::opcode::Opcode;

use super::conditions::Comparison;
use super::ssa::Phi;
use super::value_ranges::DEPTH;
use super::{ValueRanges, ValueRef, signed};

impl<'a> ValueRanges<'a> {
    /// Whether `icmp ult` or `icmp ule` of two operands is sure to be true in a block.
    pub fn proves(
        &self,
        left: ValueRef<'a>,
        predicate: IntPredicate,
        right: ValueRef<'a>,
        block: usize,
    ) -> bool {
        let ssa = &self.conditions.ssa;
        let (left, right) = (ssa.resolve(left), ssa.resolve(right));
        let is_minimum = |middle| {
            self.conditions.producer(middle).is_some_and(|call| {
                (self.program.intrinsic(call)).is_some_and(|intrinsic| intrinsic.name == "umin")
                    && (call.operands[1..].iter()).any(|operand| ssa.value(operand) == right)
            })
        };
        // One step of transitivity, as in `i < n` and `n <= len`.
        let is_between = |Comparison { right: middle, .. }| {
            (is_minimum(middle) || self.holds(middle, Ule, right, block, &[]))
                && self.holds(left, predicate, middle, block, &[])
        };
        self.holds(left, predicate, right, block, &[])
            || matches!(left, ValueRef::Node(node) if self.conditions.of(node, block, &[]).any(is_between))
    }

    /// Whether a comparison follows from the ranges, from those known in a block, or from `extra`.
    fn holds(
        &self,
        left: ValueRef<'a>,
        predicate: IntPredicate,
        right: ValueRef<'a>,
        block: usize,
        extra: &[Comparison<'a>],
    ) -> bool {
        let [Some(a), Some(b)] = [left, right].map(|side| self.value(side, block, extra, DEPTH))
        else {
            return false;
        };
        let known = |wanted: &[IntPredicate]| {
            matches!(left, ValueRef::Node(node) if (self.conditions.of(node, block, extra))
                .any(|known| known.right == right && wanted.contains(&known.predicate)))
        };
        let is_remainder = || {
            (self.conditions.producer(left)).is_some_and(|rem| {
                rem.opcode == Opcode::URem && self.conditions.ssa.value(&rem.operands[1]) == right
            })
        };
        let is_natural = a.signed.0 >= 0;
        a.constrain(predicate.inverse(), b).is_none()
            || known(&[predicate])
            || match predicate {
                Ult => {
                    known(&[Ule]) && known(&[Ne]) || is_natural && known(&[Slt]) || is_remainder()
                }
                Ule => known(&[Ult, Eq]) || is_natural && known(&[Slt, Sle]),
                _ => false,
            }
    }

    /// Proves by induction that a loop's counter stays below a limit that is fixed before the loop.
    pub(super) fn loop_bounds(&self, phi: &Phi<'a>, block: usize) -> Vec<Comparison<'a>> {
        let (conditions, dominators) = (&self.conditions, &self.pointers.flow.dominators);
        let counter = ValueRef::Node(phi.node);
        let Some(&(next, latch)) =
            (phi.inputs.iter()).find(|(_, from)| dominators.dominates(block, *from))
        else {
            return Vec::new();
        };
        // The test that repeats the loop is of the counter's next value, or of the counter itself.
        let tests = conditions.on_edge(latch, block);
        let tests_of = |value| match value {
            ValueRef::Node(node) => conditions.of(node, latch, &tests).collect(),
            ValueRef::Constant(_) => Vec::new(),
        };
        let mut candidates = Vec::new();
        for Comparison {
            predicate, right, ..
        } in tests_of(next)
        {
            match predicate {
                Ne | Ult => candidates.push((Ult, right)),
                Slt => candidates.push((Slt, right)),
                _ => {}
            }
        }
        for Comparison {
            predicate, right, ..
        } in tests_of(counter)
        {
            candidates.extend((predicate == Ne).then_some((Ule, right)));
        }
        let is_successor = |value| {
            conditions.producer(value).is_some_and(|add| {
                matches!((add.opcode, &add.operands[..]), (Opcode::Add, [from, step])
                    if conditions.ssa.value(from) == counter && signed(&self.program.tables.types, step) == Some(1))
            })
        };
        let is_invariant = |&(predicate, limit): &(IntPredicate, ValueRef<'a>)| {
            let defined_in = limit.node().map(|node| conditions.ssa.blocks[node]);
            defined_in.is_some_and(|before| before != block && dominators.dominates(before, block))
                && phi.inputs.iter().all(|&(input, from)| {
                    let edge = conditions.on_edge(from, block);
                    let holds = |value, predicate| self.holds(value, predicate, limit, from, &edge);
                    // `i < n` and `i + 1 != n` give `i + 1 < n`. `i <= n` and `i != n` give `i + 1 <= n`.
                    holds(input, predicate)
                        || is_successor(input)
                            && match predicate {
                                Ult => holds(input, Ne),
                                Ule => holds(counter, Ne),
                                _ => false,
                            }
                })
        };
        candidates.retain(is_invariant);
        let comparison = |(predicate, limit)| Comparison::new(counter, predicate, limit);
        candidates.into_iter().filter_map(comparison).collect()
    }
}
