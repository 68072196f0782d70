//! The guards of accesses. A guarded access takes its address from the bounds that were tested.

use ir_model::IntPredicate::*;
use ir_model::opcode::Opcode::*;
use ir_model::*;

use super::bounds::BoundedPointer;
use super::builder::Builder;
use crate::analysis::MemoryAccess;

pub(super) const OUT_OF_BOUNDS: &str = "access out of bounds";
pub(super) const READ_ONLY: &str = "write to read-only memory";

impl Builder<'_, '_> {
    /// The address to use, once the access is known to be valid.
    pub fn guard_access(&mut self, access: MemoryAccess, pointer: &BoundedPointer) -> Operand {
        let (set, unit) = (pointer.alias_set, pointer.alias_set.unit());
        let slack = self.const_i64(access.size.div_ceil(unit) - 1);
        let is_outside = self.overruns(&pointer.offset, &slack, &pointer.size);
        self.fault_if(is_outside, OUT_OF_BOUNDS);
        if access.writes {
            self.guard_writable(&pointer.writable);
        }

        // Slots and variables are as aligned as any access claims, and memory from Rust may not be.
        let address = self.address(pointer, Flags::INBOUNDS);
        let position = if set.rust_align.is_some_and(|align| align < access.align) {
            self.cast(PtrToInt, &address, self.i64)
        } else if !unit.is_multiple_of(access.align) {
            self.binary(Mul, &pointer.offset, &self.const_i64(unit))
        } else {
            return address;
        };
        self.guard_aligned(&position, access.align);
        address
    }

    /// Whether the unit at an offset, or one of the `slack` units after it, is outside an object of this size.
    /// A vector of offsets gives an answer for each.
    pub fn overruns(&mut self, offset: &Operand, slack: &Operand, size: &Operand) -> Operand {
        let end = self.saturating_sub(size, slack);
        let end = self.broadcast(&end, offset.ty);
        self.icmp(Uge, offset, &end)
    }

    /// Faults unless an `i64` is a multiple of `align`.
    pub fn guard_aligned(&mut self, position: &Operand, align: u64) {
        let excess = self.binary(And, position, &self.const_i64(align - 1));
        let is_misaligned = self.icmp(Ne, &excess, &self.const_i64(0));
        self.fault_if(is_misaligned, "misaligned access");
    }

    /// The address to use, once `length` bytes from it are known to be within the object.
    pub fn guard_range(
        &mut self,
        length: &Operand,
        pointer: &BoundedPointer,
        writes: bool,
    ) -> Operand {
        let (writable, left) = (&pointer.writable, self.bytes_left(pointer));
        let length = self.cast(ZExt, length, self.i64);
        let is_outside = self.icmp(Ugt, &length, &left);
        self.fault_if(is_outside, OUT_OF_BOUNDS);
        // An empty range may be anywhere, read-only memory included.
        if writes && !matches!(writable.value, Value::Bool(true)) {
            let is_empty = self.icmp(Eq, &length, &self.const_i64(0));
            let is_allowed = self.binary(Or, writable, &is_empty);
            self.guard_writable(&is_allowed);
        }
        self.address(pointer, Flags::empty())
    }

    /// The number of bytes from a pointer to the end of its object; zero if it is outside.
    pub fn bytes_left(&mut self, pointer: &BoundedPointer) -> Operand {
        let left = self.saturating_sub(&pointer.size, &pointer.offset);
        self.binary(Mul, &left, &self.const_i64(pointer.alias_set.unit()))
    }

    fn guard_writable(&mut self, writable: &Operand) {
        if !matches!(writable.value, Value::Bool(true)) {
            let is_read_only = self.not(writable);
            self.fault_if(is_read_only, READ_ONLY);
        }
    }

    /// The address that bounds stand for. A vector of offsets gives a vector of addresses.
    pub fn address(&mut self, pointer: &BoundedPointer, flags: Flags) -> Operand {
        let unit = self.globals.bytes(pointer.alias_set.unit());
        self.gep(
            unit,
            vec![pointer.base.clone(), pointer.offset.clone()],
            flags,
        )
    }

    /// Appends a load widened to `ty`, and frozen if it `freezes`. Its result keeps its name and type.
    pub fn load_as(&mut self, mut load: Instruction, ty: TypeId, freezes: bool) {
        let (result, wanted) = (load.head.result, load.head.ty);
        let raw = self.fresh(ty, "raw");
        (load.head.result, load.head.ty) = (Some(raw), ty);
        load.head.attachments.clear();
        self.push(load);
        let mut value = self.local(raw);
        if freezes && ty != wanted {
            value = self.compute(Freeze, ty, vec![value]);
        }
        self.emit(
            if ty == wanted { Freeze } else { Trunc },
            vec![value],
            result,
        );
    }
}

/// Removes what a call of an intrinsic claims about its pointers: their attributes, such as `align`, and `tail`,
/// which says that none points into a slot.
pub(super) fn drop_pointer_promises(call: &mut Instruction) {
    call.head.flags -= Flags::TAIL;
    if let Detail::Call(detail) = &mut call.head.detail {
        detail.attributes.params.iter_mut().for_each(Vec::clear);
    }
}
