//! Stack slots, and the sizes of objects whose length is known only at run time.

use ir_model::IntPredicate::*;
use ir_model::opcode::Opcode::*;
use ir_model::*;

use super::builder::{Builder, alloca_detail};
use crate::analysis::program::{MAX_FRAME, MAX_VARIABLE};
use crate::analysis::{Allocation, Length, TypeInfo};
use crate::types::parts;

impl Builder<'_, '_> {
    /// The length of a slice. LLVM is told how long one can be, so that it sees that no index overflows.
    pub fn slice_length(&mut self, length: Length, allocation: Allocation) -> Operand {
        let length = self.length(length);
        if let Some(most) = (i64::MAX as u64).checked_div(allocation.size) {
            let holds = self.icmp(Ule, &length, &self.const_i64(most));
            let assume = self.globals.intrinsic("assume", self.span);
            self.call(assume, vec![holds], None);
        }
        length
    }

    /// The length of a variable. One that is too large counts as empty, so that every access to it fails.
    pub fn variable_length(&mut self, length: Length, allocation: Allocation) -> Operand {
        let length = self.length(length);
        let is_too_large = self.exceeds(&length, allocation, MAX_VARIABLE);
        self.select(is_too_large, self.const_i64(0), length)
    }

    /// The length of a slot, once it is known to be small enough. The `alloca` then takes it as its count.
    pub fn slot_length(
        &mut self,
        alloca: &mut Instruction,
        length: Length,
        allocation: Allocation,
    ) -> Operand {
        let count = alloca.operands.pop().unwrap_or_else(|| self.length(length));
        let length = self.cast(ZExt, &count, self.i64);
        let is_too_large = self.exceeds(&length, allocation, MAX_FRAME);
        self.fault_if(is_too_large, "stack slot of over 8 MiB");
        alloca.operands.push(length.clone());
        alloca.head.ty = allocation.ty.expect("a slot has a type");
        length
    }

    fn length(&self, length: Length) -> Operand {
        match length {
            Length::Local(local) => self.local(local),
            Length::Splice(splice) => self.operand(self.i64, Value::Splice(splice)),
            Length::Passed => unreachable!("a size that is passed needs no length"),
        }
    }

    fn exceeds(&mut self, length: &Operand, allocation: Allocation, bytes: u64) -> Operand {
        let most = bytes / allocation.size.max(1);
        self.icmp(Ugt, length, &self.const_i64(most))
    }

    /// Appends an `alloca`, and fills its slot with zeros, padding included.
    pub fn zeroed_slot(
        &mut self,
        mut alloca: Instruction,
        slot: LocalId,
        allocation: Allocation,
        type_info: &TypeInfo,
    ) {
        let mut size = self.const_i64(allocation.size);
        if allocation.length.is_some() {
            size = self.binary(Mul, &alloca.operands[0], &size);
        }
        alloca.head.detail = alloca_detail(Some(allocation.align));
        self.push(alloca);

        let is_one_value = |&ty: &TypeId| {
            let is_full = (type_info.size_of(ty))
                .is_some_and(|size| size.store_size == allocation.min_size());
            is_full && type_info.flags(ty).whole_bytes && parts(type_info.types, ty).is_empty()
        };
        if let Some(ty) = allocation.ty.filter(is_one_value) {
            let zero = self.operand(ty, Value::Zero);
            return self.store(zero, self.local(slot), Some(allocation.align));
        }
        let memset = self.globals.intrinsic("memset", self.span);
        let byte = self.globals.int(8);
        let arguments = vec![self.local(slot), self.int(byte, 0), size, self.bool(false)];
        self.call(memset, arguments, None);
    }
}
