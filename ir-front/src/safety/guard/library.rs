//! The guards of the C library's functions that take pointers.

use ir_model::IntPredicate::*;
use ir_model::opcode::Opcode::*;
use ir_model::*;

use super::bounds::BoundsTracker;
use super::builder::{Builder, replace};
use super::memory::OUT_OF_BOUNDS;
use crate::analysis::LibraryFunction;

impl Builder<'_, '_> {
    pub fn guard_library_call(
        &mut self,
        function: LibraryFunction,
        call: &mut Instruction,
        tracker: &BoundsTracker,
    ) {
        // `tail` promises that the callee is given no slot.
        call.head.flags -= Flags::TAIL;
        let operands = &mut call.operands;
        let rest_of_object = |builder: &mut Self, pointer: &Operand| {
            let pointer = tracker.bounded(builder, pointer);
            let start = builder.address(&pointer, Flags::empty());
            (start, builder.bytes_left(&pointer))
        };
        match function {
            LibraryFunction::Maths => {}
            LibraryFunction::Split(size) => {
                let part = tracker.bounded(self, &operands[2]);
                operands[2] = self.guard_range(&self.const_i64(size), &part, true);
                let position = self.cast(PtrToInt, &operands[2], self.i64);
                self.guard_aligned(&position, size);
            }
            LibraryFunction::Compare => {
                for side in [1, 2] {
                    let pointer = tracker.bounded(self, &operands[side]);
                    operands[side] = self.guard_range(&operands[3], &pointer, false);
                }
            }
            // C lets the length run past the object if the byte is found before its end.
            LibraryFunction::Search => {
                let (start, left) = rest_of_object(self, &operands[1]);
                let overruns = self.icmp(Ugt, &operands[3], &left);
                self.when(overruns, &|it| _ = it.find(&start, &operands[2], &left));
                operands[3] = self.intrinsic("umin", self.i64, vec![operands[3].clone(), left]);
                operands[1] = start;
            }
            // The search for the terminator gives the length, so the call becomes a subtraction.
            LibraryFunction::Length => {
                let (start, left) = rest_of_object(self, &operands[1]);
                let end = self.find(&start, &self.int(TypeId::I32, 0), &left);
                let ends = [end, start].map(|it| self.cast(PtrToInt, &it, self.i64));
                replace(call, Sub, ends.into());
            }
        }
    }

    /// The address of the first `byte` in `length` bytes. It is a fault if there is none.
    fn find(&mut self, start: &Operand, byte: &Operand, length: &Operand) -> Operand {
        let memchr = self.globals.memchr(self.span);
        let found = self.fresh(TypeId::PTR, "found");
        let arguments = vec![start.clone(), byte.clone(), length.clone()];
        self.call(memchr, arguments, Some(found));
        let found = self.local(found);
        let is_missing = self.icmp(Eq, &found, &self.operand(TypeId::PTR, Value::Null));
        self.fault_if(is_missing, OUT_OF_BOUNDS);
        found
    }
}
