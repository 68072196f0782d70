//! The range of each integer in a function. That of a vector holds all its lanes.

use ir_model::IntPredicate::*;
use ir_model::opcode::{Form, Opcode};
use ir_model::{Id, Instruction, Operand, TypeId, Value};

use super::conditions::{Comparison, Conditions};
use super::range::{MAX_RANGE_BITS, Range};
use super::{Length, Object, PointerAnalysis, Program, ValueRef, signed};

/// After this many passes over a function, a loop's counter that still moves may take any value.
const WIDENING_PASSES: usize = 10;
/// After this many, every value may, which keeps time linear.
const MAX_PASSES: usize = 20;

/// A value is narrowed by its comparisons, and their other operands by theirs.
pub(super) const DEPTH: u32 = 2;

pub struct ValueRanges<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) pointers: &'a PointerAnalysis<'a>,
    pub(super) conditions: Conditions<'a>,
    /// The range of each node at its definition. None if its type has no range, or no path reaches it yet.
    ranges: Vec<Option<Range>>,
}

impl<'a> ValueRanges<'a> {
    pub fn new(program: &'a Program<'a>, pointers: &'a PointerAnalysis<'a>) -> Self {
        let order = pointers.flow.cfg.reverse_postorder();
        let conditions = Conditions::new(program, pointers, &order);
        let mut this = Self {
            program,
            pointers,
            conditions,
            ranges: Vec::new(),
        };
        this.ranges = (this.conditions.ssa.types.iter())
            .map(|&ty| this.full(ty))
            .collect();
        for param in &pointers.body.params {
            // No slice has more than `isize::MAX` bytes.
            if let Some(slice) = pointers.allocation(Object::Param(*param))
                && let (Some(Length::Local(len)), Some(max)) =
                    (slice.length, (i64::MAX as u64).checked_div(slice.size))
            {
                this.ranges[len.index()] = Some(Range::up_to(64, max.into()));
            }
        }
        for &block in &order {
            let phis = this.conditions.ssa.phis[block].iter();
            let bounds: Vec<_> = phis.flat_map(|phi| this.loop_bounds(phi, block)).collect();
            for bound in bounds {
                this.conditions.add(block, bound);
            }
        }
        let unsolved = this.ranges.clone();
        if !this.solve(&order) {
            this.ranges = unsolved;
        }
        this
    }

    /// The values that an operand may have in a block; none unless it is an integer of at most 128 bits.
    pub fn of(&self, operand: &'a Operand, block: usize) -> Option<Range> {
        let full = self.full(operand.ty)?;
        Some(self.operand(operand, block).unwrap_or(full))
    }

    /// The range of a node in a block.
    pub(super) fn of_node(&self, node: usize, block: usize) -> Option<Range> {
        self.value(ValueRef::Node(node), block, &[], DEPTH)
    }

    fn full(&self, ty: TypeId) -> Option<Range> {
        let bits = self.program.type_info.bits(ty);
        bits.filter(|&bits| bits <= MAX_RANGE_BITS).map(Range::full)
    }

    fn operand(&self, operand: &'a Operand, block: usize) -> Option<Range> {
        self.value(self.conditions.ssa.value(operand), block, &[], DEPTH)
    }

    /// A value's range, narrowed by the comparisons that hold. Their other operands are narrowed too, to a `depth`.
    pub(super) fn value(
        &self,
        value: ValueRef<'a>,
        block: usize,
        extra: &[Comparison<'a>],
        depth: u32,
    ) -> Option<Range> {
        let node = match value {
            ValueRef::Node(node) => node,
            ValueRef::Constant(constant) => return self.constant(constant),
        };
        let mut range = self.ranges[node]?;
        for comparison in self.conditions.of(node, block, extra).filter(|_| depth > 0) {
            let right = self.value(comparison.right, block, &[], depth - 1)?;
            range = range.constrain(comparison.predicate, right)?;
        }
        Some(range)
    }

    fn constant(&self, constant: &Operand) -> Option<Range> {
        let full = self.full(constant.ty)?;
        let value = match &constant.value {
            Value::Aggregate(..) | Value::Splat(_) => {
                let lanes = constant.value.parts().iter();
                return lanes
                    .map(|lane| self.constant(lane).unwrap_or(full))
                    .reduce(Range::join);
            }
            // Guards make the last two zero, and without guards no proved code looks at them.
            Value::Zero | Value::Undef | Value::Poison => Some(0),
            _ => signed(&self.program.tables.types, constant),
        };
        Some(value.map_or(full, |value| Range::constant(full.bits, value)))
    }

    /// Grows all ranges from nothing until a pass changes none, and tells whether that came about.
    fn solve(&mut self, order: &[usize]) -> bool {
        let mut definitions = self.definitions(order);
        definitions.retain(|definition| self.ranges[definition.node].take().is_some());
        let has_loop = definitions.iter().any(|definition| definition.closes_loop);
        for pass in 0..MAX_PASSES {
            let mut changed = false;
            for &definition in &definitions {
                let NodeDefinition {
                    node, closes_loop, ..
                } = definition;
                let old = self.ranges[node];
                self.ranges[node] = match (old, self.evaluate(definition)) {
                    (Some(old), Some(new)) => Some(match definition.by {
                        _ if old.join(new) == old => continue,
                        _ if closes_loop && pass >= WIDENING_PASSES => Range::full(old.bits),
                        DefinedBy::Phi(index) if closes_loop => {
                            old.widen(new, &self.thresholds(definition.block, index))
                        }
                        _ => old.join(new),
                    }),
                    (old, new) => old.or(new),
                };
                changed |= self.ranges[node] != old;
            }
            if !has_loop {
                return true;
            }
            if !changed {
                // Widening may have overshot. Evaluating once more from correct ranges gives tighter correct ones.
                for &definition in &definitions {
                    self.ranges[definition.node] = self.evaluate(definition);
                }
                return true;
            }
        }
        false
    }

    /// Every phi and every instruction with a result, in these blocks and in their order.
    fn definitions(&self, order: &[usize]) -> Vec<NodeDefinition<'a>> {
        let blocks = &self.pointers.body.blocks;
        let (mut is_earlier, mut definitions) = (vec![false; blocks.len()], Vec::new());
        for &block in order {
            let mut define = |node, by, closes_loop| {
                definitions.push(NodeDefinition {
                    node,
                    block,
                    by,
                    closes_loop,
                })
            };
            for (index, phi) in self.conditions.ssa.phis[block].iter().enumerate() {
                let closes_loop = phi.inputs.iter().any(|&(_, from)| !is_earlier[from]);
                define(phi.node, DefinedBy::Phi(index), closes_loop);
            }
            for instruction in &blocks[block].instructions {
                if let (Some(result), false) =
                    (instruction.head.result, instruction.opcode == Opcode::Phi)
                {
                    define(result.index(), DefinedBy::Instruction(instruction), false);
                }
            }
            is_earlier[block] = true;
        }
        definitions
    }

    /// The numbers at and beside the bounds with which a counter, or its next value, is compared.
    fn thresholds(&self, block: usize, index: usize) -> Vec<i128> {
        let phi = &self.conditions.ssa.phis[block][index];
        let mut tests = Vec::new();
        for &(input, from) in &phi.inputs {
            let edge = self.conditions.on_edge(from, block);
            for value in [input, ValueRef::Node(phi.node)] {
                if let ValueRef::Node(node) = value {
                    tests.extend(self.conditions.of(node, from, &edge));
                }
            }
        }
        let limits = (tests.iter()).filter_map(|test| self.value(test.right, block, &[], 1));
        (limits.flat_map(|limit| [limit.signed.0, limit.signed.1]))
            .flat_map(|limit| [limit.wrapping_sub(1), limit, limit.wrapping_add(1)])
            .collect()
    }

    /// The range that a definition gives its node, from the ranges so far.
    fn evaluate(&self, definition: NodeDefinition<'a>) -> Option<Range> {
        let block = definition.block;
        let full = self.full(self.conditions.ssa.types[definition.node])?;
        let inputs = match definition.by {
            DefinedBy::Instruction(instruction) => {
                return self.instruction(instruction, block, full);
            }
            DefinedBy::Phi(index) => &self.conditions.ssa.phis[block][index].inputs,
        };
        let arriving = inputs.iter().filter_map(|&(input, from)| {
            let edge = self.conditions.on_edge(from, block);
            let on_edge = |value| self.value(value, from, &edge, DEPTH);
            // A loop may compute `i + 1` first, and then test `i`.
            let is_step = |step: &&Instruction| matches!(step.opcode, Opcode::Add | Opcode::Sub);
            let Some(step) = self.conditions.producer(input).filter(is_step) else {
                return on_edge(input);
            };
            let [left, right] =
                [0, 1].map(|side| on_edge(self.conditions.ssa.value(&step.operands[side])));
            on_edge(input)?.constrain(Eq, left?.binary(step.opcode, right?))
        });
        arriving
            .reduce(Range::join)
            .or(inputs.is_empty().then_some(full))
    }

    fn instruction(
        &self,
        instruction: &'a Instruction,
        block: usize,
        full: Range,
    ) -> Option<Range> {
        let (opcode, operands) = (instruction.opcode, &instruction.operands[..]);
        let of = |index: usize| self.operand(&operands[index], block);
        let is_lane = |index: usize| {
            let lanes = self.program.type_info.lanes(operands[0].ty);
            self.full(operands[index].ty)
                .and_then(|_| of(index))
                .is_some_and(|lane| lane.unsigned.1 < lanes.into())
        };
        Some(match opcode {
            _ if opcode.form() == Form::Binary => of(0)?.binary(opcode, of(1)?),
            Opcode::ZExt | Opcode::SExt | Opcode::Trunc if self.full(operands[0].ty).is_some() => {
                of(0)?.cast(opcode, full.bits)
            }
            Opcode::Select => {
                let arm = |index: usize| {
                    let implied = self.conditions.implied_by(&operands[0], index == 1);
                    let value = self.conditions.ssa.value(&operands[index]);
                    self.value(value, block, &implied, DEPTH)
                };
                [arm(1), arm(2)].into_iter().flatten().reduce(Range::join)?
            }
            Opcode::ShuffleVector => of(0)?.join(of(1)?),
            Opcode::InsertElement if is_lane(2) => of(0)?.join(of(1)?),
            Opcode::ExtractElement if is_lane(1) => of(0)?,
            Opcode::Call => {
                // Each result is an operand that compares so with the other.
                let pick = |predicate| {
                    let (a, b) = (of(1)?, of(2)?);
                    let picked = [a.constrain(predicate, b), b.constrain(predicate, a)];
                    picked.into_iter().flatten().reduce(Range::join)
                };
                match self.program.intrinsic(instruction).map(|known| known.name) {
                    Some("umin") => pick(Ule)?,
                    Some("umax") => pick(Uge)?,
                    Some("smin") => pick(Sle)?,
                    Some("smax") => pick(Sge)?,
                    Some("abs") => of(1)?.abs(),
                    Some("ctpop") => Range::up_to(full.bits, full.bits.into()),
                    Some("ctlz" | "cttz") => Range::up_to(
                        full.bits,
                        (full.bits - u32::from(!of(1)?.contains(0))).into(),
                    ),
                    _ => full,
                }
            }
            _ => full,
        })
    }
}

/// Where and how a node gets its value.
#[derive(Clone, Copy)]
struct NodeDefinition<'a> {
    node: usize,
    block: usize,
    by: DefinedBy<'a>,
    /// Whether it is a phi with an input from its own block or a later one. Every cycle of values has one.
    closes_loop: bool,
}

#[derive(Clone, Copy)]
enum DefinedBy<'a> {
    /// The phi with this index in its block.
    Phi(usize),
    Instruction(&'a Instruction),
}
