//! The offsets that a pointer may have in its object, from the ranges of its indices.

use ir_model::IntPredicate::Ult;
use ir_model::opcode::Opcode;
use ir_model::{Flags, Id, LocalId, Operand, Value};

use super::{Allocation, Length, Object, Provenance, Term, ValueRanges, ValueRef, gcd};

/// How many `getelementptr`s with variable indices to look through.
const MAX_DEPTH: u32 = 8;

/// Where a pointer may be. Every step on its way stayed inside the object, so no flag made poison.
#[derive(Clone, Copy)]
pub struct Offsets {
    pub object: Object,
    pub allocation: Allocation,
    /// The least and the greatest offset in bytes. Once an index is known only to be below a slice's
    /// length, these and `end` count from the start of that element.
    pub min: u64,
    pub max: u64,
    /// How far the object is sure to reach.
    pub end: u64,
    /// Any two of the pointer's addresses differ by a multiple of this; 0 if it has only one.
    pub step: u64,
}

impl<'a> ValueRanges<'a> {
    /// The offsets that a pointer may have when it is used in a block, if all are inside its object.
    pub fn offsets(&self, pointer: &'a Operand, block: usize) -> Option<Offsets> {
        match pointer.value {
            Value::Local(local) => self.result_offsets(local, block),
            _ => Offsets::fixed(self.pointers, self.pointers.of(pointer)),
        }
    }

    /// As [`offsets`](Self::offsets), for the result of a `getelementptr`.
    pub fn result_offsets(&self, result: LocalId, block: usize) -> Option<Offsets> {
        self.offsets_of(result, block, MAX_DEPTH)
    }

    fn offsets_of(&self, pointer: LocalId, block: usize, depth: u32) -> Option<Offsets> {
        let provenance = self.pointers.nodes[pointer.index()];
        let Provenance::Within(object) = provenance else {
            return Offsets::fixed(self.pointers, provenance);
        };
        let allocation = self.pointers.allocation(object)?;
        let slice_length = match (object, allocation.length) {
            (Object::Param(_), Some(Length::Local(length))) => Some(length.index()),
            _ => None,
        };
        if object == Object::Param(pointer) {
            let least = self.of_node(slice_length?, block)?.unsigned.0 as u64;
            let end = least.checked_mul(allocation.size)?;
            return Some(Offsets::exact(object, allocation, 0, end));
        }
        let gep = self.pointers.body.producer(pointer);
        let gep = gep.filter(|gep| gep.opcode == Opcode::GetElementPtr && depth > 0)?;
        let mut offsets = match gep.operands[0].value {
            Value::Local(base) => self.offsets_of(base, block, depth - 1)?,
            _ => self.offsets(&gep.operands[0], block)?,
        };
        for term in self.program.terms(gep)? {
            let (least, most) = match term {
                Term::Constant(bytes) => (bytes, bytes),
                Term::Scaled(index, stride) => {
                    let range = self.of(index, block).filter(|range| range.bits <= 64)?;
                    let is_below = |length| {
                        self.proves(ValueRef::of(index), Ult, ValueRef::Node(length), block)
                    };
                    // An index into a slice that is below its length selects one whole element.
                    if (offsets.max, offsets.step, range.bits) == (0, 0, 64)
                        && stride == allocation.size
                        && slice_length.is_some_and(is_below)
                    {
                        (offsets.end, offsets.step) = (stride, stride);
                        continue;
                    }
                    let step = stride.checked_mul(1 << range.zeros).unwrap_or(stride);
                    offsets.step = gcd(offsets.step, step);
                    let (min, max) = range.signed;
                    (min * i128::from(stride), max * i128::from(stride))
                }
            };
            offsets.min = u64::try_from(i128::from(offsets.min) + least).ok()?;
            offsets.max = u64::try_from(i128::from(offsets.max) + most).ok()?;
            if offsets.max > offsets.end || least < 0 && gep.head.flags.contains(Flags::NUW) {
                return None;
            }
        }
        Some(offsets)
    }
}

impl Offsets {
    /// The one offset of a pointer that is [`Provenance::At`].
    pub fn fixed(pointers: &super::PointerAnalysis, provenance: Provenance) -> Option<Self> {
        let Provenance::At(object, offset) = provenance else {
            return None;
        };
        let allocation = pointers.allocation(object)?;
        Some(Self::exact(
            object,
            allocation,
            offset,
            allocation.min_size(),
        ))
    }

    fn exact(object: Object, allocation: Allocation, offset: u64, end: u64) -> Self {
        Self {
            object,
            allocation,
            min: offset,
            max: offset,
            end,
            step: 0,
        }
    }
}
