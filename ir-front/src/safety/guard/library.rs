//! The guards of the C library's functions that take pointers.

use ir_model::IntPredicate::*;
use ir_model::opcode::Opcode::*;
use ir_model::*;

use super::bounds::BoundsTracker;
use super::builder::Builder;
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
        let extent = |builder: &mut Self, pointer: &Operand| {
            let (bounds, set) = (tracker.of(builder, pointer), tracker.alias_set(pointer));
            let start = builder.address(&bounds, set, Flags::empty());
            (start, builder.bytes_left(&bounds, set))
        };
        match function {
            LibraryFunction::Maths => {}
            LibraryFunction::Split(size) => {
                let (bounds, set) = (
                    tracker.of(self, &operands[2]),
                    tracker.alias_set(&operands[2]),
                );
                operands[2] = self.guard_range(&self.int(self.i64, size), &bounds, set, true);
                let position = self.cast(PtrToInt, &operands[2], self.i64);
                self.guard_aligned(&position, size);
            }
            LibraryFunction::Compare => {
                for side in [1, 2] {
                    let bounds = tracker.of(self, &operands[side]);
                    let set = tracker.alias_set(&operands[side]);
                    operands[side] = self.guard_range(&operands[3], &bounds, set, false);
                }
            }
            // C lets the length run past the object if the byte is found before its end.
            LibraryFunction::Search => {
                let (start, left) = extent(self, &operands[1]);
                let overruns = self.icmp(Ugt, &operands[3], &left);
                self.when(overruns, |it| _ = it.find(&start, &operands[2], &left));
                operands[3] = self.intrinsic("umin", self.i64, vec![operands[3].clone(), left]);
                operands[1] = start;
            }
            // The search for the terminator gives the length, so the call becomes a subtraction.
            LibraryFunction::Length => {
                let (start, left) = extent(self, &operands[1]);
                let end = self.find(&start, &self.int(TypeId::I32, 0), &left);
                *operands = [end, start]
                    .map(|it| self.cast(PtrToInt, &it, self.i64))
                    .into();
                let head = &mut call.head;
                (call.opcode, head.flags) = (Sub, Flags::empty());
                (head.ty, head.detail) = (TypeId::VOID, Detail::None);
                head.attachments.clear();
            }
        }
    }

    /// The address of the first `byte` in `length` bytes. It is a fault if there is none.
    fn find(&mut self, start: &Operand, byte: &Operand, length: &Operand) -> Operand {
        let (memchr, found) = (
            self.globals.memchr(self.span),
            self.fresh(TypeId::PTR, "found"),
        );
        self.call(
            memchr,
            vec![start.clone(), byte.clone(), length.clone()],
            Some(found),
        );
        let found = self.local(found);
        let is_missing = self.icmp(Eq, &found, &self.operand(TypeId::PTR, Value::Null));
        self.fault_if(is_missing, OUT_OF_BOUNDS);
        found
    }
}
