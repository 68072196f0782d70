//! The range of each integer in a function. That of a vector holds all its lanes.

use ir_model::IntPredicate::*;
use ir_model::opcode::{Form, Opcode};
use ir_model::{Id, Instruction, Operand, TypeId, Value};

use super::conditions::{Comparison, Conditions};
use super::range::{MAX_RANGE_BITS, Range};
use super::{Input, Length, Object, Pointers, Program, signed};

/// After this many passes over a function, a loop's counter that still moves may take any value.
const WIDENING_PASSES: usize = 10;
/// After this many, every value may, which keeps time linear.
const MAX_PASSES: usize = 20;

pub struct ValueRanges<'a> {
    pub(super) program: &'a Program<'a>,
    pub(super) pointers: &'a Pointers<'a>,
    pub(super) conditions: Conditions<'a>,
    /// By node, where it is defined. None if it has no range, or no run is yet known to define it.
    ranges: Vec<Option<Range>>,
}

impl<'a> ValueRanges<'a> {
    pub fn new(program: &'a Program<'a>, pointers: &'a Pointers<'a>) -> Self {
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
            bounds
                .into_iter()
                .for_each(|bound| this.conditions.add(block, bound));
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
        self.value(Input::Node(node), block, &[], 2)
    }

    fn full(&self, ty: TypeId) -> Option<Range> {
        let bits = self.program.measures.bits(ty);
        bits.filter(|&bits| bits <= MAX_RANGE_BITS).map(Range::full)
    }

    fn operand(&self, operand: &'a Operand, block: usize) -> Option<Range> {
        self.value(self.conditions.ssa.value(operand), block, &[], 2)
    }

    /// A value's range, narrowed by the comparisons that hold. Their other operands are narrowed too, to a `depth`.
    pub(super) fn value(
        &self,
        value: Input<'a>,
        block: usize,
        extra: &[Comparison<'a>],
        depth: u32,
    ) -> Option<Range> {
        let node = match value {
            Input::Node(node) => node,
            Input::Constant(constant) => return self.constant(constant),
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
        let mut rank = vec![0; self.pointers.body.blocks.len()];
        (0..)
            .zip(order)
            .for_each(|(index, &block)| rank[block] = index);
        let mut definitions = Vec::new();
        for &block in order {
            let phis = self.conditions.ssa.phis[block].iter().enumerate();
            definitions.extend(phis.map(|(index, phi)| {
                let closes_loop = phi
                    .inputs
                    .iter()
                    .any(|&(_, from)| rank[from] >= rank[block]);
                (phi.node, block, Definer::Phi { index, closes_loop })
            }));
            let code = self.pointers.body.blocks[block].instructions.iter();
            definitions.extend((code.filter(|code| code.opcode != Opcode::Phi)).filter_map(
                |code| Some((code.head.result?.index(), block, Definer::Instruction(code))),
            ));
        }
        definitions.retain(|&(node, ..)| self.ranges[node].take().is_some());
        let has_loop = (definitions.iter()).any(|(.., by)| {
            matches!(
                by,
                Definer::Phi {
                    closes_loop: true,
                    ..
                }
            )
        });

        for pass in 0..MAX_PASSES {
            let mut changed = false;
            for &(node, block, by) in &definitions {
                let (old, new) = (self.ranges[node], self.evaluate(node, block, by));
                self.ranges[node] = match (old, new, by) {
                    (Some(old), Some(new), _) if old.join(new) == old => continue,
                    (
                        Some(old),
                        Some(_),
                        Definer::Phi {
                            closes_loop: true, ..
                        },
                    ) if pass >= WIDENING_PASSES => Some(Range::full(old.bits)),
                    (
                        Some(old),
                        Some(new),
                        Definer::Phi {
                            index,
                            closes_loop: true,
                        },
                    ) => Some(old.widen(new, &self.thresholds(block, index))),
                    (Some(old), Some(new), _) => Some(old.join(new)),
                    _ => old.or(new),
                };
                changed |= self.ranges[node] != old;
            }
            if !has_loop {
                return true;
            }
            if !changed {
                // Widening may have overshot. From ranges that hold, one more pass gives others that hold.
                for &(node, block, by) in &definitions {
                    self.ranges[node] = self.evaluate(node, block, by);
                }
                return true;
            }
        }
        false
    }

    /// The numbers at and beside the bounds with which a counter, or its next value, is compared.
    fn thresholds(&self, block: usize, index: usize) -> Vec<i128> {
        let phi = &self.conditions.ssa.phis[block][index];
        let mut tests = Vec::new();
        for &(input, from) in &phi.inputs {
            let edge = self.conditions.on_edge(from, block);
            for value in [input, Input::Node(phi.node)] {
                if let Input::Node(node) = value {
                    tests.extend(self.conditions.of(node, from, &edge));
                }
            }
        }
        let limits = (tests.iter()).filter_map(|test| self.value(test.right, block, &[], 1));
        (limits.flat_map(|limit| [limit.signed.0, limit.signed.1]))
            .flat_map(|limit| [limit.wrapping_sub(1), limit, limit.wrapping_add(1)])
            .collect()
    }

    fn evaluate(&self, node: usize, block: usize, by: Definer<'a>) -> Option<Range> {
        let full = self.full(self.conditions.ssa.types[node])?;
        let inputs = match by {
            Definer::Instruction(instruction) => return self.instruction(instruction, block, full),
            Definer::Phi { index, .. } => &self.conditions.ssa.phis[block][index].inputs,
        };
        let arriving = inputs.iter().filter_map(|&(input, from)| {
            let edge = self.conditions.on_edge(from, block);
            let on_edge = |value| self.value(value, from, &edge, 2);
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
            let lanes = self.program.measures.lanes(operands[0].ty);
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
                    self.value(
                        self.conditions.ssa.value(&operands[index]),
                        block,
                        &implied,
                        2,
                    )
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

/// What defines a node.
#[derive(Clone, Copy)]
enum Definer<'a> {
    /// The phi with this index in its block. Every cycle of values has one that `closes_loop`.
    Phi {
        index: usize,
        closes_loop: bool,
    },
    Instruction(&'a Instruction),
}
