//! Builds the test, before a loop, that its guards pass in every iteration.
//!
//! A guard is covered if it compares values that change by the same step in each iteration. Those lie
//! between their first value and their last unless they wrap, and the test rules that out too.

use inkwell::values::InstructionOpcode as Op;
use ir_model::IntPredicate::{self, *};
use ir_model::hash::{Map, Set};
use ir_model::typing::Shape;

use super::Loop;
use crate::codegen::rewriter::{Rewriter, built};
use crate::llvm::ir::{Build, Class, Ty, Val};

/// How many values to look at for one loop, which keeps time linear.
const MAX_VISITS: u32 = 4096;
/// How long a chain of operands to follow. This may run on the caller's stack.
const MAX_DEPTH: u32 = 32;

/// Each predicate with inkwell's name for it, in order.
#[rustfmt::skip]
const PREDICATES: [(IntPredicate, inkwell::IntPredicate); 10] = {
    use inkwell::IntPredicate::*;
    [(Eq, EQ), (Ne, NE), (Ugt, UGT), (Uge, UGE), (Ult, ULT), (Ule, ULE), (Sgt, SGT), (Sge, SGE), (Slt, SLT), (Sle, SLE)]
};

/// An integer that is `first + step * iteration`, with wrapping. Both are available before the loop.
#[derive(Clone, Copy)]
struct Linear<'ctx> {
    first: Val<'ctx>,
    step: Val<'ctx>,
}

impl Linear<'_> {
    /// A step that is not a constant counts as unsigned.
    fn descends(self) -> bool {
        constant(self.step).is_some_and(|step| step < 0)
    }
}

pub(super) struct Precondition<'a, 'ctx> {
    inside: &'a Loop<'ctx>,
    rewriter: &'a Rewriter<'a, 'ctx>,
    /// The `freeze`s of this and earlier tests. If one meets poison, the guard that it stands for would
    /// branch on poison, so any answer is right and the test of an outer loop may look through it.
    freezes: &'a mut Set<Val<'ctx>>,
    /// If the conditions hold, the loop ends in this iteration at the latest, counting from 0. It is an `i64`.
    last_iteration: Option<Val<'ctx>>,
    conditions: Vec<Val<'ctx>>,
    /// So that all conditions see one value, even of poison.
    invariants: Map<Val<'ctx>, Option<Val<'ctx>>>,
    visits_left: u32,
    depth: u32,
}

impl<'a, 'ctx> Precondition<'a, 'ctx> {
    /// None unless the loop's latch compares a counter with a fixed limit. The builder is in the preheader.
    pub(super) fn new(
        inside: &'a Loop<'ctx>,
        rewriter: &'a Rewriter<'a, 'ctx>,
        freezes: &'a mut Set<Val<'ctx>>,
    ) -> Option<Self> {
        let mut this = Self {
            inside,
            rewriter,
            freezes,
            last_iteration: None,
            conditions: Vec::new(),
            invariants: Map::default(),
            visits_left: MAX_VISITS,
            depth: 0,
        };
        let [yes, _] = inside.latch.targets().collect::<Vec<_>>()[..] else {
            return None;
        };
        let test = inside.latch.terminator()?.operand(0)?;
        let (counter, repeats, limit) = this.comparison(test, yes == inside.header)?;
        let (ty, stride) = (limit.ty(), constant(counter.step)?.unsigned_abs());
        let rounding = match repeats {
            _ if stride == 0 => return None,
            Eq | Ne => 0,
            Ult | Slt | Ugt | Sgt => stride - 1,
            Ule | Sle | Uge | Sge => stride,
        };
        let distance = match counter.descends() {
            true => this.binary(Op::Sub, counter.first, limit),
            false => this.binary(Op::Sub, limit, counter.first),
        };
        let distance = this.binary(Op::Add, distance, int(ty, rounding));
        let iteration = this.binary(Op::UDiv, distance, int(ty, stride));
        this.last_iteration = Some(this.cast(Op::ZExt, iteration, rewriter.context.int_type(64)));
        // That iteration is a guess, which is right if the latch does not repeat in it.
        this.demand(repeats.inverse(), this.last(counter)?, limit);
        Some(this)
    }

    /// Adds that the condition of a branch is always `truth`, and tells whether it could.
    pub(super) fn require(&mut self, branch: Val<'ctx>, truth: bool) -> bool {
        let before = self.conditions.len();
        let is_covered = (branch.operand(0)).and_then(|test| self.always(test, truth));
        if is_covered.is_none() {
            self.conditions.truncate(before);
        }
        is_covered.is_some()
    }

    pub(super) fn finish(self) -> Val<'ctx> {
        let all = self.conditions.iter().copied();
        (all.reduce(|all, next| self.binary(Op::And, all, next))).expect("`new` adds a condition")
    }

    /// Runs one step of a search through operands, unless that has gone too far.
    fn visit<T>(&mut self, step: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.visits_left = self.visits_left.checked_sub(1)?;
        self.depth += 1;
        let result = (self.depth <= MAX_DEPTH).then(|| step(self));
        self.depth -= 1;
        result?
    }

    /// Adds that `test` is `truth` in every iteration.
    fn always(&mut self, test: Val<'ctx>, truth: bool) -> Option<()> {
        let mut pending = vec![(test, truth)];
        while let Some((test, truth)) = pending.pop() {
            self.visits_left = self.visits_left.checked_sub(1)?;
            match (test.class(), truth) {
                (Class::Instruction(Op::And), true) | (Class::Instruction(Op::Or), false) => {
                    pending.extend(test.operands().map(|part| (part, truth)));
                }
                _ if let Some(test) = self.invariant(test) => {
                    self.demand(Eq, test, int(test.ty(), truth.into()));
                }
                (Class::Instruction(Op::Xor), _) if constant(test.operand(1)?) == Some(-1) => {
                    pending.push((test.operand(0)?, !truth));
                }
                // The only `i1` in the result of `sadd.with.overflow` and its like, if the operands are wider.
                (Class::Instruction(Op::ExtractValue), false) => {
                    self.never_overflows(test.operand(0)?)?;
                }
                _ => {
                    let (value, predicate, bound) = self.comparison(test, truth)?;
                    self.stays(value, predicate, bound)?;
                }
            }
        }
        Some(())
    }

    /// An operation on values that do not wrap is monotonic, so it overflows at an end if at all.
    fn never_overflows(&mut self, call: Val<'ctx>) -> Option<()> {
        let (opcode, is_signed) = overflowing(call)?;
        let (left, right) = (
            self.linear(call.operand(0)?)?,
            self.linear(call.operand(1)?)?,
        );
        (opcode != Op::Mul || left.step.is_null() || right.step.is_null()).then_some(())?;
        self.never_wraps(left, is_signed)?;
        self.never_wraps(right, is_signed)?;
        for arguments in [
            [left.first, right.first],
            [self.last(left)?, self.last(right)?],
        ] {
            let result = self.rewriter.call(call.called()?, call.ty(), &arguments);
            let result = result.as_basic().into_struct_value();
            let overflows = built(self.rewriter.builder.build_extract_value(result, 1, ""));
            self.conditions
                .push(self.binary(Op::Xor, overflows, int(overflows.ty(), 1)));
        }
        Some(())
    }

    /// An `icmp` that has the value `truth`, as a changing value, a true predicate, and a fixed value.
    fn comparison(
        &mut self,
        test: Val<'ctx>,
        truth: bool,
    ) -> Option<(Linear<'ctx>, IntPredicate, Val<'ctx>)> {
        (test.class() == Class::Instruction(Op::ICmp)).then_some(())?;
        let found = test.as_instruction().get_icmp_predicate()?;
        let &(predicate, _) = PREDICATES.iter().find(|pair| pair.1 == found)?;
        let predicate = if truth {
            predicate
        } else {
            predicate.inverse()
        };
        let (left, right) = (
            self.linear(test.operand(0)?)?,
            self.linear(test.operand(1)?)?,
        );
        match (left.step.is_null(), right.step.is_null()) {
            (_, true) => Some((left, predicate, right.first)),
            (true, _) => Some((right, predicate.swapped(), left.first)),
            _ => None,
        }
    }

    /// A value that is the same in every iteration, as it is before the loop.
    fn invariant(&mut self, value: Val<'ctx>) -> Option<Val<'ctx>> {
        if !self.invariants.contains_key(&value) {
            let hoisted = self.visit(|this| this.hoist(value));
            self.invariants.insert(value, hoisted);
        }
        self.invariants[&value]
    }

    fn hoist(&mut self, value: Val<'ctx>) -> Option<Val<'ctx>> {
        let build = Build(&self.rewriter.builder);
        let hoisted = match value.class() {
            _ if constant(value).is_some() => return Some(value),
            _ if !self.inside.defines(value) => value,
            _ if self.freezes.contains(&value) => return self.invariant(value.operand(0)?),
            // LLVM has hoisted all it can, but not yet the test of an inner loop, which is made of these.
            Class::Instruction(Op::UDiv)
                if constant(value.operand(1)?).is_none_or(|by| by == 0) =>
            {
                return None;
            }
            Class::Instruction(
                Op::Add | Op::Sub | Op::Mul | Op::UDiv | Op::ICmp | Op::Trunc | Op::ZExt | Op::SExt,
            ) => {
                let operands = value.operands().map(|operand| self.invariant(operand));
                let (operands, copy) = (operands.collect::<Option<Vec<_>>>()?, value.duplicate());
                (0..)
                    .zip(operands)
                    .for_each(|(index, operand)| copy.set_operand(index, operand));
                build.insert(copy);
                copy
            }
            _ => return None,
        };
        // It may be poison on a path that never reaches the guard.
        let frozen = build.freeze(hoisted);
        self.freezes.insert(frozen);
        Some(frozen)
    }

    /// An integer of up to 64 bits as a function of the iteration. It may add conditions that this needs.
    fn linear(&mut self, value: Val<'ctx>) -> Option<Linear<'ctx>> {
        bits(value)?;
        let step = value.ty().zero();
        let fixed = self.invariant(value).map(|first| Linear { first, step });
        fixed.or_else(|| self.visit(|this| this.induction(value)))
    }

    /// The same, for a value that the loop changes.
    fn induction(&mut self, value: Val<'ctx>) -> Option<Linear<'ctx>> {
        let (ty, bits) = (value.ty(), bits(value)?);
        let Class::Instruction(opcode) = value.class() else {
            return None;
        };
        let (opcode, operation) = match opcode {
            Op::ExtractValue if bits > 1 => (overflowing(value.operand(0)?)?.0, value.operand(0)?),
            Op::Or if value.as_instruction().get_disjoint_flag() == Ok(true) => (Op::Add, value),
            _ => (opcode, value),
        };
        let (first, step) = match opcode {
            Op::Freeze if self.freezes.contains(&value) => return self.linear(value.operand(0)?),
            Op::Phi if value.block() == Some(self.inside.header) => {
                let from = |block| Some(value.incoming().find(|edge| edge.1 == block)?.0);
                let (first, next) = (from(self.inside.preheader)?, from(self.inside.latch)?);
                (next.class() == Class::Instruction(Op::Add) && next.operand(0)? == value)
                    .then_some(())?;
                (self.invariant(first)?, self.invariant(next.operand(1)?)?)
            }
            Op::Add | Op::Sub | Op::Mul | Op::Shl => {
                let (left, right) = (
                    self.linear(operation.operand(0)?)?,
                    self.linear(operation.operand(1)?)?,
                );
                let step = match opcode {
                    Op::Add | Op::Sub => self.binary(opcode, left.step, right.step),
                    Op::Shl if (constant(operation.operand(1)?)? as u64) >= bits.into() => {
                        return None;
                    }
                    _ if right.step.is_null() => self.binary(opcode, left.step, right.first),
                    _ if left.step.is_null() => self.binary(opcode, left.first, right.step),
                    _ => return None,
                };
                (self.binary(opcode, left.first, right.first), step)
            }
            Op::Trunc => {
                let wide = self.linear(value.operand(0)?)?;
                (
                    self.cast(opcode, wide.first, ty),
                    self.cast(opcode, wide.step, ty),
                )
            }
            Op::ZExt | Op::SExt => {
                let narrow = self.linear(value.operand(0)?)?;
                self.never_wraps(narrow, opcode == Op::SExt)?;
                let extend = if narrow.descends() {
                    Op::SExt
                } else {
                    Op::ZExt
                };
                (
                    self.cast(opcode, narrow.first, ty),
                    self.cast(extend, narrow.step, ty),
                )
            }
            _ => return None,
        };
        Some(Linear { first, step })
    }

    fn never_wraps(&mut self, value: Linear<'ctx>, is_signed: bool) -> Option<()> {
        let (ty, max) = (value.first.ty(), unsigned_max(value.first.ty()));
        match is_signed {
            true => self.stays(value, Sle, int(ty, max >> 1)),
            false => self.stays(value, Ule, int(ty, max)),
        }
    }

    /// Adds that `value predicate bound` is true in every iteration, and that the value does not wrap.
    fn stays(
        &mut self,
        value: Linear<'ctx>,
        predicate: IntPredicate,
        bound: Val<'ctx>,
    ) -> Option<()> {
        let (ty, max) = (bound.ty(), unsigned_max(bound.ty()));
        if value.step.is_null() {
            self.demand(predicate, value.first, bound);
            return Some(());
        }
        // Both sides are moved or mirrored so that the predicate becomes an unsigned "below".
        let (opcode, origin) = match predicate {
            Eq => return None,
            Ne => return self.stays(value, if value.descends() { Sgt } else { Ult }, bound),
            Ult | Ule => (Op::Add, 0),
            Slt | Sle => (Op::Add, !(max >> 1)),
            Ugt | Uge => (Op::Sub, max),
            Sgt | Sge => (Op::Sub, max >> 1),
        };
        let below = if matches!(predicate, Ult | Slt | Ugt | Sgt) {
            Ult
        } else {
            Ule
        };
        // The values are then `least..=least + span`.
        let least = if value.descends() == (opcode == Op::Sub) {
            value.first
        } else {
            self.last(value)?
        };
        let [least, bound] = [least, bound].map(|side| self.binary(opcode, int(ty, origin), side));
        let stride = if value.descends() {
            self.binary(Op::Sub, ty.zero(), value.step)
        } else {
            value.step
        };
        let wide = |value| self.cast(Op::ZExt, value, self.rewriter.context.int_type(128));
        let (exact_span, wide_bound) = (
            self.binary(Op::Mul, wide(self.last_iteration?), wide(stride)),
            wide(int(ty, max)),
        );
        let span = self.cast(Op::Trunc, exact_span, ty);
        self.demand(Ule, exact_span, wide_bound);
        self.demand(below, span, bound);
        self.demand(below, least, self.binary(Op::Sub, bound, span));
        Some(())
    }

    fn last(&self, value: Linear<'ctx>) -> Option<Val<'ctx>> {
        let iteration = self.cast(Op::Trunc, self.last_iteration?, value.first.ty());
        Some(self.binary(
            Op::Add,
            value.first,
            self.binary(Op::Mul, iteration, value.step),
        ))
    }

    fn demand(&mut self, predicate: IntPredicate, left: Val<'ctx>, right: Val<'ctx>) {
        let (builder, predicate) = (&self.rewriter.builder, PREDICATES[predicate as usize].1);
        let holds = builder.build_int_compare(predicate, left.as_int(), right.as_int(), "");
        self.conditions.push(built(holds));
    }

    fn binary(&self, opcode: Op, left: Val<'ctx>, right: Val<'ctx>) -> Val<'ctx> {
        built(self.rewriter.builder.build_binop(opcode, left, right, ""))
    }

    /// A cast to the value's own type gives the value.
    fn cast(&self, opcode: Op, value: Val<'ctx>, ty: Ty<'ctx>) -> Val<'ctx> {
        built(self.rewriter.builder.build_cast(opcode, value, ty, ""))
    }
}

/// The width of an integer of up to 64 bits.
fn bits(value: Val<'_>) -> Option<u32> {
    match value.ty().shape() {
        Shape::Int(bits @ ..=64) => Some(bits),
        _ => None,
    }
}

/// A constant, truncated to the type.
fn int(ty: Ty<'_>, value: u64) -> Val<'_> {
    ty.int(value & unsigned_max(ty))
}

/// The greatest value of an integer type, or of `u64` if that is less.
fn unsigned_max(ty: Ty<'_>) -> u64 {
    u64::MAX >> (64 - bits(ty.zero()).unwrap_or(64))
}

fn constant(value: Val<'_>) -> Option<i64> {
    bits(value)?;
    value.as_int().get_sign_extended_constant()
}

/// The operation of a call such as one to `llvm.sadd.with.overflow`, and whether it is signed.
fn overflowing(call: Val<'_>) -> Option<(Op, bool)> {
    let callee = call.called().filter(|_| !call.is_ordinary_call())?;
    bits(call.operand(0)?).filter(|&bits| bits > 1)?;
    match callee.name_text().split_once(".with.overflow")?.0 {
        "llvm.sadd" => Some((Op::Add, true)),
        "llvm.uadd" => Some((Op::Add, false)),
        "llvm.ssub" => Some((Op::Sub, true)),
        "llvm.usub" => Some((Op::Sub, false)),
        "llvm.smul" => Some((Op::Mul, true)),
        "llvm.umul" => Some((Op::Mul, false)),
        _ => None,
    }
}
