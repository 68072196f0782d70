//! The allowed stack slots and accesses.

use ir_model::opcode::Opcode;
use ir_model::{Instruction, Operand, Type, TypeId, Value};

use super::Judge;
use crate::safety::hazard::Hazard;
use crate::safety::origin::Origin;
use crate::safety::program::{Bulk, MAX_ALIGN, MAX_FRAME, Touch};

/// The reason for an access through a pointer whose object is not known.
pub const UNKNOWN_POINTER: &str =
    "the pointer does not stem from a stack slot, a global, or a reference or slice of plain data";
const GAPS: &str = "this may put padding or a pointer into memory that Rust reads as numbers";

impl<'a> Judge<'a> {
    pub(super) fn slot(&mut self, alloca: &Instruction) {
        let Some(room) = self.program.slot(alloca) else {
            return self.refuse("the proof does not cover slots of this type and size");
        };
        self.hazard(room.length.is_some(), Hazard::SlotSize);
        self.frame = self.frame.saturating_add(room.size);
        if self.frame > MAX_FRAME || room.align > MAX_ALIGN {
            self.refuse(
                "the function's slots take over 8 MiB, or one is aligned to over 4096 bytes",
            );
        }
    }

    pub(super) fn access(&mut self, instruction: &Instruction) {
        let Some(touch) = self
            .program
            .touch(instruction)
            .filter(|touch| self.is_plain(touch))
        else {
            return self.refuse("the proof does not cover accesses of this type and alignment");
        };
        let address = &instruction.operands[touch.pointer];
        let origin = self.pointers.of(address);
        if !origin.is_bounded() {
            return self.refuse(UNKNOWN_POINTER);
        }

        let traits = self.program.measures.traits(touch.ty);
        let fixed = match origin {
            Origin::At(object, offset) => self.pointers.room(object).map(|room| (room, offset)),
            _ => None,
        };
        let valid = fixed.filter(|&(room, offset)| {
            let is_aligned = touch.align <= room.align && offset % touch.align == 0;
            (offset.checked_add(touch.size)).is_some_and(|end| end <= room.least_size())
                && is_aligned
                && (room.writable || !touch.writes)
        });
        self.hazard(valid.is_none(), Hazard::Address);

        // Without guards, every access has the object's own type, so none meets padding or half a value.
        if !self.program.is_checked() {
            let holds = |ty, offset| self.program.measures.holds(ty, offset, touch.ty);
            let puns = valid.is_some_and(|(room, offset)| {
                !room.ty.map_or(traits.dense, |ty| holds(ty, offset))
            });
            return self.hazard(puns, Hazard::Punning);
        }
        // With guards, an access may meet any bytes of its region.
        let region = self.region(address);
        self.hazard(!traits.whole, Hazard::OddWidth);
        self.hazard(region.has_gaps && !touch.writes, Hazard::Gaps);
        if touch.writes && traits.whole && !traits.dense && region.rust_align.is_some() {
            self.refuse(GAPS);
        } else if touch.reads && touch.writes && region.has_gaps {
            self.refuse("an atomic update may meet padding or a pointer");
        }
    }

    /// Odd integers inside vectors and aggregates cannot be widened, and odd atomics are library calls.
    /// An access of no bytes would pass its guard with a null pointer.
    fn is_plain(&self, touch: &Touch) -> bool {
        let ty = &self.program.tables.types[touch.ty];
        let is_word =
            matches!(ty, Type::Int(8 | 16 | 32 | 64) | Type::Float(_)) && touch.size <= touch.align;
        let is_whole = matches!(ty, Type::Int(_)) || self.program.measures.traits(touch.ty).whole;
        touch.size > 0 && touch.align <= MAX_ALIGN && if touch.atomic { is_word } else { is_whole }
    }

    pub(super) fn bulk(&mut self, bulk: Bulk, call: &Instruction) {
        let mut pointers = call.operands[1..]
            .iter()
            .filter(|operand| operand.ty == TypeId::PTR);
        if !pointers.all(|pointer| self.pointers.of(pointer).is_bounded()) {
            return self.refuse(UNKNOWN_POINTER);
        }
        if bulk == Bulk::Lifetime {
            return self.hazard(true, Hazard::Lifetime);
        }
        if !matches!(
            self.program.tables.types[call.operands[3].ty],
            Type::Int(32 | 64)
        ) {
            return self.refuse("the proof covers only lengths of type `i32` and `i64`");
        }
        self.hazard(true, Hazard::Bulk);
        let region = self.region(&call.operands[1]);
        if bulk == Bulk::Copy && region.has_gaps && region.rust_align.is_some() {
            self.refuse(GAPS);
        }
    }

    /// The address of a slot goes only where its bounds go too, so it cannot outlive the slot.
    pub(super) fn escapes(&mut self, instruction: &Instruction, copy: Option<usize>) {
        let operands = &instruction.operands;
        for (index, operand) in operands.iter().enumerate() {
            if operand.ty != TypeId::PTR || !self.region(operand).has_slot {
                continue;
            }
            let stays = match instruction.opcode {
                Opcode::Load => true,
                Opcode::AtomicRmw | Opcode::CmpXchg => index == 0,
                Opcode::Store => {
                    let spill = self.pointers.spill(&operands[1]);
                    index == 1 || spill.is_some_and(|node| self.pointers.of_node(node).is_bounded())
                }
                Opcode::GetElementPtr | Opcode::BitCast | Opcode::Phi | Opcode::Select => {
                    self.pointers.of_result(instruction).is_bounded()
                }
                Opcode::ICmp => self.are_related(operand, &operands[1 - index]),
                Opcode::Call => copy.is_some() || self.program.bulk(instruction).is_some(),
                Opcode::Ret => self.pointers.has_stem,
                _ => false,
            };
            if !stays {
                return self.refuse("the address of a stack slot escapes");
            }
        }
    }

    fn are_related(&self, pointer: &Operand, other: &Operand) -> bool {
        let id = |pointer| {
            self.regions
                .id(self.index, &self.versions[self.index], pointer)
        };
        matches!(other.value, Value::Null) || id(pointer) == id(other)
    }
}
