//! The guards of masked accesses, which test only the lanes that are on, and of `<#n x T>` accesses.

use ir_model::IntPredicate::*;
use ir_model::intrinsic::Lanes;
use ir_model::opcode::Opcode::*;
use ir_model::*;

use super::bounds::{Bounds, BoundsTracker};
use super::builder::Builder;
use super::function::zero_placeholders;
use super::memory::{OUT_OF_BOUNDS, READ_ONLY};
use crate::analysis::{MaskedAccess, Measures, Term, accessed_operand};

/// No object has this many bytes, and the terms of an address are too few for such numbers to overflow.
const MAX_TERM: u64 = 1 << 52;

impl Builder<'_, '_> {
    pub fn guard_spliced_access(
        &mut self,
        instruction: &mut Instruction,
        tracker: &BoundsTracker,
        measures: &Measures,
    ) {
        let (index, ty) = accessed_operand(instruction).expect("it is a load or a store");
        let lane_size = measures
            .lane_size(ty)
            .expect("the allow-list has measured it");
        let length = self.binary(Mul, &self.lane_count(ty), &self.int(self.i64, lane_size));
        let pointer = &mut instruction.operands[index];
        let (bounds, set) = (tracker.of(self, pointer), tracker.alias_set(pointer));
        *pointer = self.guard_range(&length, &bounds, set, instruction.opcode == Store);
        if let Detail::Access(access) = &mut instruction.head.detail {
            access.align = Some(Count::Known(1));
        }
    }

    /// `base` and `terms` are those of [`MaskedAccess::base`].
    pub fn guard_masked_access(
        &mut self,
        access: MaskedAccess,
        (base, terms): (&Operand, Vec<Term>),
        call: &mut Instruction,
        tracker: &BoundsTracker,
    ) {
        let (mut bounds, set) = (tracker.of(self, base), tracker.alias_set(base));
        let mask = &call.operands[access.mask];
        let lane_size = access.lane_size.expect("the allow-list has measured it");
        let units = lane_size / set.unit();
        match access.lanes {
            Lanes::Consecutive => self.guard_consecutive(mask, &bounds, units),
            Lanes::Compressed => {
                let wide = self.globals.shaped_like(mask.ty, self.i64);
                let ones = self.cast(ZExt, mask, wide);
                let count = self.intrinsic("vector.reduce.add", self.i64, vec![ones]);
                let length = self.binary(Mul, &count, &self.int(self.i64, lane_size));
                self.guard_range(&length, &bounds, set, false);
            }
            Lanes::Scattered => {
                bounds[0] = self.lane_offsets(mask, &bounds[0], &terms, set.unit());
                self.guard_lanes(mask, &bounds[0], &bounds[2], units);
            }
        }
        if access.writes && !matches!(bounds[3].value, Value::Bool(true)) {
            let is_read_only = self.binary(Xor, &bounds[3], &self.bool(true));
            self.when(is_read_only, |it| it.fault_if(mask.clone(), READ_ONLY));
        }

        // Lanes that are off may be anywhere, and no alignment is claimed.
        call.operands[access.pointer] = self.address(&bounds, set, Flags::empty());
        if let Some(align) = access.align {
            call.operands[align] = self.int(TypeId::I32, 1);
        }
        call.head.flags -= Flags::TAIL;
        if let Detail::Call(detail) = &mut call.head.detail {
            detail.attributes.params.iter_mut().for_each(Vec::clear);
        }
    }

    /// One comparison passes a vector that is wholly inside. Only at an edge are its lanes tested.
    fn guard_consecutive(&mut self, mask: &Operand, [offset, _, size, _]: &Bounds, units: u64) {
        let span = self.binary(Mul, &self.lane_count(mask.ty), &self.int(self.i64, units));
        let span = self.binary(Sub, &span, &self.int(self.i64, 1));
        let end = self.intrinsic("usub.sat", self.i64, vec![size.clone(), span]);
        let is_at_edge = self.icmp(Uge, offset, &end);
        self.when(is_at_edge, |it| {
            let Value::Int(Int::Small(len)) = it.lane_count(mask.ty).value else {
                let first = it.broadcast(offset, mask.ty);
                let steps = it.intrinsic("stepvector", first.ty, Vec::new());
                let steps = it.binary(Mul, &steps, &it.int(steps.ty, units));
                let offsets = it.binary(Add, &first, &steps);
                return it.guard_lanes(mask, &offsets, size, units);
            };
            // The mask is an integer, and its lowest and highest bits stand for all.
            let ty = it.globals.int(len as u32);
            let bits = it.cast(BitCast, mask, ty);
            let zeros = |it: &mut Self, name| {
                let zeros = it.intrinsic(name, ty, vec![bits.clone(), it.bool(false)]);
                it.cast(if len < 64 { ZExt } else { Trunc }, &zeros, it.i64)
            };
            let (above, lane) = (zeros(it, "ctlz"), it.int(it.i64, units));
            let reach = it.binary(Sub, &it.int(it.i64, len), &above);
            let reach = it.binary(Mul, &reach, &lane);
            // LLVM can often tell that a mask made from the length passes this, and then drops all tests.
            let left = it.intrinsic("usub.sat", it.i64, vec![size.clone(), offset.clone()]);
            let may_overrun = it.icmp(Ugt, &reach, &left);
            it.when(may_overrun, |it| {
                let below = zeros(it, "cttz");
                for step in [it.binary(Mul, &below, &lane), it.binary(Sub, &reach, &lane)] {
                    let offset = it.binary(Add, offset, &step);
                    it.guard_lanes(&it.bool(true), &offset, size, units);
                }
            });
        });
    }

    /// Faults if a lane that is on, and takes `units` from its offset, is not within `size`.
    fn guard_lanes(&mut self, mask: &Operand, offsets: &Operand, size: &Operand, units: u64) {
        let slack = self.int(self.i64, units - 1);
        let end = self.intrinsic("usub.sat", self.i64, vec![size.clone(), slack]);
        let end = self.broadcast(&end, mask.ty);
        let is_outside = self.icmp(Uge, offsets, &end);
        self.fault_if_on(mask, &is_outside);
    }

    fn fault_if_on(&mut self, mask: &Operand, is_outside: &Operand) {
        let failed = self.binary(And, mask, is_outside);
        self.fault_if(failed, OUT_OF_BOUNDS);
    }

    /// The offset of each lane of a gather or a scatter. An index that could wrap it round is a fault.
    fn lane_offsets(
        &mut self,
        mask: &Operand,
        start: &Operand,
        terms: &[Term],
        unit: u64,
    ) -> Operand {
        let mut offsets = self.broadcast(start, mask.ty);
        let ty = offsets.ty;
        for &term in terms {
            let (index, stride) = match term {
                Term::Constant(bytes) => {
                    let units = (bytes / i128::from(unit)).clamp(i64::MIN.into(), i64::MAX.into());
                    (self.int(ty, units), unit)
                }
                Term::Scaled(index, stride) => {
                    // The index is the one that was written, which may have `poison` in a lane.
                    let mut index = index.clone();
                    zero_placeholders(&mut index);
                    let wide = self.globals.shaped_like(index.ty, self.i64);
                    let index = self.cast(SExt, &index, wide);
                    (self.broadcast(&index, ty), stride)
                }
            };
            if let Some(limit) = MAX_TERM.checked_div(stride) {
                let shifted = self.binary(Add, &index, &self.int(ty, limit));
                let is_far = self.icmp(Ugt, &shifted, &self.int(ty, 2 * limit));
                self.fault_if_on(mask, &is_far);
            }
            let units = self.binary(Mul, &index, &self.int(ty, stride / unit));
            offsets = self.binary(Add, &offsets, &units);
        }
        offsets
    }

    /// Whether an index is past the end of a vector whose length is spliced.
    pub fn is_past_lanes(&mut self, index: &Operand, bits: u32, vector: TypeId) -> Operand {
        let wide = self.globals.int(bits.max(64));
        let [index, len] = [index, &self.lane_count(vector)].map(|it| self.cast(ZExt, it, wide));
        self.icmp(Uge, &index, &len)
    }

    /// The length of a vector type, as an `i64`.
    fn lane_count(&self, ty: TypeId) -> Operand {
        match self.globals.tables.types[ty] {
            Type::Vector {
                len: Count::Known(len),
                ..
            } => self.int(self.i64, len),
            Type::Vector {
                len: Count::Splice(len),
                ..
            } => self.operand(self.i64, Value::Splice(len)),
            _ => self.int(self.i64, 1),
        }
    }

    /// A vector as long as `like`, with a scalar in every lane. A value of that shape is returned as it is.
    pub fn broadcast(&mut self, value: &Operand, like: TypeId) -> Operand {
        let is_vector = |ty| matches!(self.globals.tables.types[ty], Type::Vector { .. });
        if is_vector(value.ty) || !is_vector(like) {
            return value.clone();
        }
        let ty = self.globals.shaped_like(like, value.ty);
        let zero = self.operand(ty, Value::Zero);
        let operands = vec![zero.clone(), value.clone(), self.int(self.i64, 0)];
        let first = self.compute(InsertElement, ty, operands, |_| ());
        let picks = self.globals.shaped_like(like, TypeId::I32);
        let operands = vec![first, zero, self.operand(picks, Value::Zero)];
        self.compute(ShuffleVector, ty, operands, |_| ())
    }
}
