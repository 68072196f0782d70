//! The guards of accesses. A guarded access takes its address from the bounds that were tested.

use ir_model::IntPredicate::*;
use ir_model::opcode::Opcode::{self, *};
use ir_model::*;

use super::bounds::Bounds;
use super::builder::Builder;
use crate::analysis::MemoryAccess;
use crate::safety::alias_sets::AliasSet;

pub(super) const OUT_OF_BOUNDS: &str = "access out of bounds";
pub(super) const READ_ONLY: &str = "write to read-only memory";

impl Builder<'_, '_> {
    /// The address to use, once the access is known to be valid.
    pub fn guard_access(
        &mut self,
        access: MemoryAccess,
        bounds: &Bounds,
        alias_set: AliasSet,
    ) -> Operand {
        let [offset, _, size, writable] = bounds;
        let is_outside = match access.size.div_ceil(alias_set.unit()) {
            1 => self.icmp(Uge, offset, size),
            units => {
                let end = self.intrinsic(
                    "usub.sat",
                    self.i64,
                    vec![size.clone(), self.int(self.i64, units - 1)],
                );
                self.icmp(Uge, offset, &end)
            }
        };
        self.fault_if(is_outside, OUT_OF_BOUNDS);
        if access.writes {
            self.guard_writable(writable);
        }

        // Slots and variables are as aligned as any access claims, and memory from Rust may not be.
        let address = self.address(bounds, alias_set, Flags::INBOUNDS);
        let position = if alias_set
            .rust_align
            .is_some_and(|align| align < access.align)
        {
            self.cast(PtrToInt, &address, self.i64)
        } else if !alias_set.unit().is_multiple_of(access.align) {
            self.binary(Mul, offset, &self.int(self.i64, alias_set.unit()))
        } else {
            return address;
        };
        self.guard_aligned(&position, access.align);
        address
    }

    /// Faults unless an `i64` is a multiple of `align`.
    pub fn guard_aligned(&mut self, position: &Operand, align: u64) {
        let excess = self.binary(And, position, &self.int(self.i64, align - 1));
        let is_misaligned = self.icmp(Ne, &excess, &self.int(self.i64, 0));
        self.fault_if(is_misaligned, "misaligned access");
    }

    /// The address to use, once `length` bytes from it are known to be within the object.
    pub fn guard_range(
        &mut self,
        length: &Operand,
        bounds: &Bounds,
        alias_set: AliasSet,
        writes: bool,
    ) -> Operand {
        let [.., writable] = bounds;
        let left = self.bytes_left(bounds, alias_set);
        let length = self.cast(ZExt, length, self.i64);
        let is_outside = self.icmp(Ugt, &length, &left);
        self.fault_if(is_outside, OUT_OF_BOUNDS);
        // An empty range may be anywhere, read-only memory included.
        if writes && !matches!(writable.value, Value::Bool(true)) {
            let is_empty = self.icmp(Eq, &length, &self.int(self.i64, 0));
            let is_allowed = self.binary(Or, writable, &is_empty);
            self.guard_writable(&is_allowed);
        }
        self.address(bounds, alias_set, Flags::empty())
    }

    /// The number of bytes from a pointer to the end of its object; zero if it is outside.
    pub fn bytes_left(&mut self, [offset, _, size, _]: &Bounds, alias_set: AliasSet) -> Operand {
        let left = self.intrinsic("usub.sat", self.i64, vec![size.clone(), offset.clone()]);
        self.binary(Mul, &left, &self.int(self.i64, alias_set.unit()))
    }

    fn guard_writable(&mut self, writable: &Operand) {
        if !matches!(writable.value, Value::Bool(true)) {
            let is_read_only = self.binary(Xor, writable, &self.bool(true));
            self.fault_if(is_read_only, READ_ONLY);
        }
    }

    /// The address that bounds stand for. A vector of offsets gives a vector of addresses.
    pub fn address(
        &mut self,
        [offset, base, ..]: &Bounds,
        alias_set: AliasSet,
        flags: Flags,
    ) -> Operand {
        let unit = self.globals.bytes(alias_set.unit());
        let ty = self.globals.shaped_like(offset.ty, TypeId::PTR);
        self.compute(
            GetElementPtr,
            ty,
            vec![base.clone(), offset.clone()],
            |head| (head.ty, head.flags) = (unit, flags),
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
            value = self.compute(Freeze, ty, vec![value], |_| ());
        }
        let (last, named): (Opcode, _) = if ty == wanted {
            (Freeze, TypeId::VOID)
        } else {
            (Trunc, wanted)
        };
        self.emit(last, vec![value], result).ty = named;
    }
}
