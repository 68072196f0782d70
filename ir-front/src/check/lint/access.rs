//! Accesses outside their object, stores to constants, and loads from slots that are never written.

use ir_model::opcode::Opcode;
use ir_model::typing::{Constness, counted};
use ir_model::{Global, Instruction, Linkage, LocalId, Operand, Table, Type, intrinsic};

use super::{Linter, callee};
use crate::analysis::cfg::members;
use crate::analysis::{Addresses, Allocation, MemoryIntrinsic, Object, accessed_operand};
use crate::check::checker::Code;

use crate::check::operand::constness;

impl Linter<'_> {
    pub(super) fn accesses(&mut self, code: Code<'_>, live: &[&Instruction]) {
        let addresses = Addresses::new(self.type_info, code.body, code.flow);
        let mut written = self.written_slots(code, &addresses);
        for instruction in live {
            for (pointer, len, writes) in self.accessed_ranges(instruction) {
                let Some(address) = addresses.of(pointer).filter(|_| len != Some(0)) else {
                    continue;
                };
                let outside =
                    |allocation| out_of_bounds(allocation?, address.offset?, len?, writes);
                let (sigil, name, span, problem) = match address.object {
                    Object::Global(id) => {
                        let global = &self.tables.globals[id];
                        let problem = match global.variable() {
                            Some(variable) if writes && variable.constant => Some(CONSTANT.into()),
                            _ => outside(self.exact_allocation(global)),
                        };
                        ('@', &global.name, global.span, problem)
                    }
                    Object::Slot(slot) => {
                        let (local, alloca) = (&code.body.locals[slot], code.body.producer(slot));
                        let Some(alloca) = alloca else { continue };
                        // Each slot is reported once, by counting it as written from then on.
                        let problem =
                            outside(Allocation::of_slot(self.type_info, alloca)).or_else(|| {
                                let is_unwritten = self.sees_all_writes
                                    && !std::mem::replace(&mut written[slot], true);
                                (is_unwritten && self.holds_data(code, alloca))
                                    .then(|| UNWRITTEN.into())
                            });
                        ('%', &local.name, local.span, problem)
                    }
                    Object::Param(_) => continue,
                };
                if let Some(problem) = problem
                    && !self.mistakes.any_within(instruction.whole)
                {
                    self.report(pointer.span, format!("`{sigil}{name}` {problem}"))
                        .note(span, format!("`{sigil}{name}` is defined"));
                }
            }
        }
    }

    /// Each address that an instruction accesses, with the number of bytes if known, and whether it writes.
    fn accessed_ranges<'a>(
        &self,
        instruction: &'a Instruction,
    ) -> Vec<(&'a Operand, Option<u64>, bool)> {
        let operands = &instruction.operands[..];
        if let Some((pointer, ty)) = accessed_operand(instruction) {
            let len = self.type_info.sizes.of(ty).map(|size| size.store_size);
            vec![(&operands[pointer], len, instruction.opcode != Opcode::Load)]
        } else if let [_, to, from, len, _] = operands
            && let Constness::Int(len) = constness(self.types, len)
            && self.memory_intrinsic(instruction).is_some()
        {
            vec![(to, Some(len), true), (from, Some(len), false)]
        } else {
            Vec::new()
        }
    }

    fn memory_intrinsic(&self, call: &Instruction) -> Option<MemoryIntrinsic> {
        let callee = callee(self.tables, call).filter(|_| call.opcode == Opcode::Call)?;
        MemoryIntrinsic::of(intrinsic::find(callee.name.text()?)?, call)
    }

    /// The allocation of a variable, unless the linker may replace it, extend it or put data after it.
    fn exact_allocation(&self, global: &Global) -> Option<Allocation> {
        let is_exact = !global.symbol.linkage.is_interposable()
            && global.symbol.linkage != Linkage::Appending
            && global.symbol.section.is_none();
        Allocation::of_variable(self.type_info, global).filter(|_| is_exact)
    }

    /// The slots whose address is used for anything but reading them or marking their lifetime.
    fn written_slots(&self, code: Code<'_>, addresses: &Addresses<'_>) -> Table<LocalId, bool> {
        let mut written = code.body.locals.map(|_| false);
        for (_, instruction) in code.instructions() {
            let harmless = match (instruction.opcode, instruction.head.result) {
                (Opcode::Load, _) => true,
                (Opcode::GetElementPtr | Opcode::BitCast, Some(result)) => {
                    addresses.of_local(result).is_some()
                }
                _ => self.memory_intrinsic(instruction) == Some(MemoryIntrinsic::Lifetime),
            };
            for operand in members(&instruction.operands).filter(|_| !harmless) {
                if let Some(Object::Slot(slot)) = addresses.of(operand).map(|at| at.object) {
                    written[slot] = true;
                }
            }
        }
        written
    }

    /// Whether reading the slot unwritten is a mistake. C++ gives an empty class one byte, and passes it
    /// by loading that byte. Rust reads slots of `MaybeUninit` and of uninhabited types in the same way.
    fn holds_data(&self, code: Code<'_>, alloca: &Instruction) -> bool {
        let is_empty_class = matches!(self.types[alloca.head.ty], Type::Named(_))
            && (self.type_info.sizes.of(alloca.head.ty)).is_none_or(|size| size.size <= 1);
        !is_empty_class && !self.may_be_optimised(code)
    }
}

const CONSTANT: &str = "is `constant`, so writing to it is undefined behaviour; make it a `global`";
const UNWRITTEN: &str = "is never written, so this reads an undefined value; `store` to it first";

fn out_of_bounds(allocation: Allocation, start: i64, len: u64, writes: bool) -> Option<String> {
    let is_outside = start < 0 || i128::from(start) + i128::from(len) > allocation.size.into();
    (is_outside && allocation.length.is_none()).then(|| {
        let verb = if writes { "writes" } else { "reads" };
        let [size, len] = [allocation.size, len].map(|bytes| counted(bytes, "byte"));
        format!("has {size}, but this {verb} {len} at offset {start}, which is undefined behaviour")
    })
}
