//! The guards of masked accesses, which test only the lanes that are on, and of `<#n x T>` accesses.

use ir_model::IntPredicate::*;
use ir_model::intrinsic::Lanes;
use ir_model::opcode::Opcode::*;
use ir_model::*;

use super::bounds::{BoundedPointer, BoundsTracker};
use super::builder::Builder;
use super::memory::{OUT_OF_BOUNDS, READ_ONLY, drop_pointer_promises};
use super::poison::zero_undef;
use crate::analysis::{MaskedAccess, Term, TypeInfo, accessed_operand};

/// No object has this many bytes, and the terms of an address are too few for such numbers to overflow.
const MAX_TERM: u64 = 1 << 52;

impl Builder<'_, '_> {
    pub fn guard_spliced_access(
        &mut self,
        instruction: &mut Instruction,
        tracker: &BoundsTracker,
        type_info: &TypeInfo,
    ) {
        let (index, ty) = accessed_operand(instruction).expect("it is a load or a store");
        let lane_size = type_info
            .lane_size(ty)
            .expect("the allow-list has measured it");
        let length = self.binary(Mul, &self.lane_count(ty), &self.const_i64(lane_size));
        let pointer = &mut instruction.operands[index];
        let bounded = tracker.bounded(self, pointer);
        *pointer = self.guard_range(&length, &bounded, instruction.opcode == Store);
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
        let mut pointer = tracker.bounded(self, base);
        let unit = pointer.alias_set.unit();
        let mask = &call.operands[access.mask];
        let lane_size = access.lane_size.expect("the allow-list has measured it");
        let units = lane_size / unit;
        match access.lanes {
            Lanes::Consecutive => self.guard_consecutive(mask, &pointer, units),
            Lanes::Compressed => {
                let wide = self.globals.shaped_like(mask.ty, self.i64);
                let ones = self.cast(ZExt, mask, wide);
                let count = self.intrinsic("vector.reduce.add", self.i64, vec![ones]);
                let length = self.binary(Mul, &count, &self.const_i64(lane_size));
                self.guard_range(&length, &pointer, false);
            }
            Lanes::Scattered => {
                pointer.offset = self.lane_offsets(mask, &pointer.offset, &terms, unit);
                self.guard_lanes(mask, &pointer.offset, &pointer.size, units);
            }
        }
        if access.writes && !matches!(pointer.writable.value, Value::Bool(true)) {
            let is_read_only = self.not(&pointer.writable);
            self.when(is_read_only, &|it| it.fault_if(mask.clone(), READ_ONLY));
        }

        // Lanes that are off may be anywhere, and no alignment is claimed.
        call.operands[access.pointer] = self.address(&pointer, Flags::empty());
        if let Some(align) = access.align {
            call.operands[align] = self.int(TypeId::I32, 1);
        }
        drop_pointer_promises(call);
    }

    /// One comparison passes a vector that is wholly inside. Only at an edge are its lanes tested.
    fn guard_consecutive(&mut self, mask: &Operand, pointer: &BoundedPointer, units: u64) {
        let BoundedPointer { offset, size, .. } = pointer;
        let span = self.binary(Mul, &self.lane_count(mask.ty), &self.const_i64(units));
        let slack = self.binary(Sub, &span, &self.const_i64(1));
        let is_at_edge = self.overruns(offset, &slack, size);
        self.when(is_at_edge, &|it| {
            let Value::Int(Int::Small(len)) = it.lane_count(mask.ty).value else {
                let first = it.broadcast(offset, mask.ty);
                let steps = it.lane_numbers(first.ty);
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
            let (above, lane) = (zeros(it, "ctlz"), it.const_i64(units));
            let reach = it.binary(Sub, &it.const_i64(len), &above);
            let reach = it.binary(Mul, &reach, &lane);
            // LLVM can often tell that a mask made from the length passes this, and then drops all tests.
            let left = it.saturating_sub(size, offset);
            let may_overrun = it.icmp(Ugt, &reach, &left);
            it.when(may_overrun, &|it| {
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
        let is_outside = self.overruns(offsets, &self.const_i64(units - 1), size);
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
                    zero_undef(&mut index);
                    let wide = self.globals.shaped_like(index.ty, self.i64);
                    let index = self.cast(SExt, &index, wide);
                    (self.broadcast(&index, ty), stride)
                }
            };
            if let Some(limit) = MAX_TERM.checked_div(stride) {
                let is_far = self.is_beyond(&index, limit + 1);
                self.fault_if_on(mask, &is_far);
            }
            let units = self.binary(Mul, &index, &self.int(ty, stride / unit));
            offsets = self.binary(Add, &offsets, &units);
        }
        offsets
    }

    /// `<0, 1, 2, …>`
    fn lane_numbers(&mut self, ty: TypeId) -> Operand {
        let Type::Vector {
            len: Count::Known(len),
            element,
            ..
        } = self.globals.tables.types[ty]
        else {
            return self.intrinsic("stepvector", ty, Vec::new());
        };
        let numbers = (0..len).map(|lane| self.int(element, lane)).collect();
        self.operand(ty, Value::Aggregate(Brackets::Vector, numbers))
    }

    /// Whether an index is past the end of a vector whose length is spliced.
    pub fn is_past_lanes(&mut self, index: &Operand, bits: u32, vector: TypeId) -> Operand {
        let wide = self.globals.int(bits.max(64));
        let [index, len] = [index, &self.lane_count(vector)].map(|it| self.cast(ZExt, it, wide));
        self.icmp(Uge, &index, &len)
    }

    /// The length of a vector type, as an `i64`.
    fn lane_count(&self, ty: TypeId) -> Operand {
        match self.globals.tables.types[ty].lanes() {
            Some(Count::Known(len)) => self.const_i64(len),
            Some(Count::Splice(len)) => self.operand(self.i64, Value::Splice(len)),
            None => self.const_i64(1),
        }
    }

    /// A vector as long as `like`, with a scalar in every lane. A value of that shape is returned as it is.
    pub fn broadcast(&mut self, value: &Operand, like: TypeId) -> Operand {
        let is_vector = |ty| self.globals.tables.types[ty].lanes().is_some();
        if is_vector(value.ty) || !is_vector(like) {
            return value.clone();
        }
        let ty = self.globals.shaped_like(like, value.ty);
        let zero = self.operand(ty, Value::Zero);
        let operands = vec![zero.clone(), value.clone(), self.const_i64(0)];
        let first = self.compute(InsertElement, ty, operands);
        let picks = self.globals.shaped_like(like, TypeId::I32);
        let operands = vec![first, zero, self.operand(picks, Value::Zero)];
        self.compute(ShuffleVector, ty, operands)
    }
}
