//! The allowed stack slots and accesses.

use ir_model::opcode::Opcode;
use ir_model::{Instruction, Operand, Type, TypeId, Value};

use super::AllowList;
use crate::analysis::program::{MAX_ALIGN, MAX_FRAME};
use crate::analysis::{MemoryAccess, MemoryIntrinsic, Object};
use crate::safety::hazard::Hazard;

/// The reason for an access through a pointer whose object is not known.
pub const UNKNOWN_POINTER: &str =
    "the pointer does not stem from a stack slot, a global, or a reference or slice of plain data";
const PADDING: &str = "this may put padding or a pointer into memory that Rust reads as numbers";

impl<'a> AllowList<'a> {
    pub(super) fn slot(&mut self, alloca: &Instruction) {
        let Some(allocation) = self.program.slot(alloca) else {
            return self.refuse("the proof does not cover slots of this type and size");
        };
        self.hazard(allocation.length.is_some(), Hazard::SlotSize);
        self.frame = self.frame.saturating_add(allocation.size);
        if self.frame > MAX_FRAME || allocation.align > MAX_ALIGN {
            self.refuse(
                "the function's slots take over 8 MiB, or one is aligned to over 4096 bytes",
            );
        }
    }

    pub(super) fn access(&mut self, instruction: &'a Instruction) {
        let access = self.program.access(instruction);
        let Some(access) = access.filter(|access| self.is_supported(access)) else {
            return self.refuse("the proof does not cover accesses of this type and alignment");
        };
        let address = &instruction.operands[access.pointer];
        if !self.pointers.of(address).is_bounded() {
            return self.refuse(UNKNOWN_POINTER);
        }

        let type_info = &self.program.type_info;
        let flags = type_info.flags(access.ty);
        let valid = self.offsets(address, self.position.0).filter(|at| {
            let is_aligned =
                access.align <= at.allocation.align && (at.min | at.step) % access.align == 0;
            (at.max.checked_add(access.size)).is_some_and(|end| end <= at.end)
                && is_aligned
                && (at.allocation.writable || !access.writes)
        });
        let object = self.pointers.of(address).object();
        let allocation = object.and_then(|object| self.pointers.allocation(object));
        self.hazard(
            access.writes && allocation.is_some_and(|it| !it.writable),
            Hazard::ReadOnly,
        );
        self.hazard(valid.is_none(), Hazard::Address);

        // Without guards, no access may read padding or part of a pointer. Either it has the object's own
        // type, or the object is always full of numbers and the access keeps it so.
        if !self.program.is_checked() {
            let puns = valid.is_some_and(|at| match (at.object, at.allocation.ty) {
                (_, None) => !flags.dense,
                (Object::Global(_), Some(ty)) if type_info.fills_its_size(ty) => !flags.dense,
                (_, Some(ty)) => !type_info.has_type_at(ty, at.min, at.step, access.ty),
            });
            return self.hazard(puns, Hazard::Punning);
        }
        // With guards, an access may reach any bytes of its alias set.
        let alias_set = self.alias_set(address);
        self.hazard(!flags.whole_bytes, Hazard::OddWidth);
        self.hazard(alias_set.has_padding && !access.writes, Hazard::Padding);
        if access.writes && flags.whole_bytes && !flags.dense && alias_set.rust_align.is_some() {
            self.refuse(PADDING);
        } else if access.reads && access.writes && alias_set.has_padding {
            self.refuse("an atomic update may meet padding or a pointer");
        }
    }

    /// An integer that does not fill its bytes, such as `i13`, can be widened only if it stands alone. Atomics of
    /// other sizes than a machine word's become library calls.
    /// An access of no bytes would pass its guard with a null pointer.
    fn is_supported(&self, access: &MemoryAccess) -> bool {
        let ty = &self.program.tables.types[access.ty];
        let is_word = matches!(ty, Type::Int(8 | 16 | 32 | 64) | Type::Float(_))
            && access.size <= access.align;
        let is_whole =
            matches!(ty, Type::Int(_)) || self.program.type_info.flags(access.ty).whole_bytes;
        access.size > 0
            && access.align <= MAX_ALIGN
            && if access.atomic { is_word } else { is_whole }
    }

    pub(super) fn memory_intrinsic(&mut self, kind: MemoryIntrinsic, call: &Instruction) {
        let mut pointers = call.operands[1..]
            .iter()
            .filter(|operand| operand.ty == TypeId::PTR);
        if !pointers.all(|pointer| self.pointers.of(pointer).is_bounded()) {
            return self.refuse(UNKNOWN_POINTER);
        }
        if kind == MemoryIntrinsic::Lifetime {
            return self.hazard(true, Hazard::Lifetime);
        }
        if !matches!(
            self.program.tables.types[call.operands[3].ty],
            Type::Int(32 | 64)
        ) {
            return self.refuse("the proof covers only lengths of type `i32` and `i64`");
        }
        self.hazard(true, Hazard::CopyOrFill);
        let alias_set = self.alias_set(&call.operands[1]);
        if kind == MemoryIntrinsic::Copy && alias_set.has_padding && alias_set.rust_align.is_some()
        {
            self.refuse(PADDING);
        }
    }

    /// Other threads may use Rust's atomics at the same time, so each access to one is atomic, and whole.
    pub(super) fn shared_atomics(&mut self, instruction: &'a Instruction) {
        for followed in self.dereferences(instruction) {
            if let Some(size) = self.alias_set(followed.pointer).atomic_size
                && !(self.program.access(instruction))
                    .is_some_and(|it| it.synchronises && it.size == size)
            {
                self.refuse("this may reach an atomic that Rust shares, and is not an atomic access of its size");
            }
        }
    }

    /// A slot's address may flow only where its bounds follow it, so that it cannot outlive the slot.
    pub(super) fn escapes(&mut self, instruction: &'a Instruction, copy: Option<usize>) {
        let operands = &instruction.operands;
        for (index, operand) in operands.iter().enumerate() {
            if operand.ty != TypeId::PTR || !self.alias_set(operand).has_slot {
                continue;
            }
            let stays = match instruction.opcode {
                // Proved code never follows a pointer that is made from an integer.
                Opcode::Load | Opcode::PtrToInt | Opcode::PtrToAddr => true,
                Opcode::AtomicRmw | Opcode::CmpXchg => index == 0,
                Opcode::Store => {
                    let spill = self.pointers.spill(&operands[1]);
                    index == 1 || spill.is_some_and(|node| self.pointers.nodes[node].is_bounded())
                }
                // A vector of addresses, which only a gather or a scatter may take.
                Opcode::GetElementPtr
                    if self.pointers.body.result_type(instruction) != Some(TypeId::PTR) =>
                {
                    true
                }
                Opcode::GetElementPtr | Opcode::BitCast | Opcode::Phi | Opcode::Select => {
                    self.pointers.of_result(instruction).is_bounded()
                }
                Opcode::ICmp => self.may_compare(operand, &operands[1 - index]),
                Opcode::Call => {
                    copy.is_some()
                        || self.program.memory_intrinsic(instruction).is_some()
                        || !self.dereferences(instruction).is_empty()
                }
                Opcode::Ret => self.pointers.returns_known_object,
                _ => false,
            };
            if !stays {
                return self.refuse("the address of a stack slot escapes");
            }
        }
    }

    fn may_compare(&self, pointer: &Operand, other: &Operand) -> bool {
        let id = |pointer| self.alias_sets.id(self.version, pointer);
        matches!(other.value, Value::Null) || id(pointer) == id(other)
    }
}
