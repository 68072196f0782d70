//! How instructions use memory.

use ir_model::intrinsic::{Intrinsic, Property};
use ir_model::opcode::Opcode;
use ir_model::{Count, Detail, Instruction, TypeId};

use super::TypeInfo;

/// A `load`, `store`, `atomicrmw` or `cmpxchg` of a type that the proof supports.
#[derive(Clone, Copy)]
pub struct MemoryAccess {
    /// The index of the address among the operands.
    pub pointer: usize,
    pub ty: TypeId,
    /// In bytes.
    pub size: u64,
    /// The alignment that the instruction claims.
    pub align: u64,
    pub reads: bool,
    pub writes: bool,
    pub atomic: bool,
    /// Whether it is atomic to other threads, which a `syncscope` may prevent.
    pub synchronises: bool,
}

/// The index of the address operand of a load, a store or an atomic update, and the accessed type.
pub fn accessed_operand(instruction: &Instruction) -> Option<(usize, TypeId)> {
    match (instruction.opcode, &instruction.operands[..]) {
        (Opcode::Load, [_]) => Some((0, instruction.head.ty)),
        (Opcode::Store, [value, _]) => Some((1, value.ty)),
        (Opcode::AtomicRmw | Opcode::CmpXchg, [_, value, ..]) => Some((0, value.ty)),
        _ => None,
    }
}

impl MemoryAccess {
    pub fn of(type_info: &TypeInfo, instruction: &Instruction) -> Option<Self> {
        let Detail::Access(detail) = &instruction.head.detail else {
            return None;
        };
        let (pointer, ty) = accessed_operand(instruction)?;
        let size = type_info.size_of(ty)?;
        let (reads, writes) = (pointer == 0, instruction.opcode != Opcode::Load);
        let align = match detail.align {
            None if reads && writes => size.store_size,
            None => size.align,
            Some(Count::Known(align)) => align,
            Some(Count::Splice(_)) => return None,
        };
        let atomic = detail.ordering.is_some();
        Some(Self {
            pointer,
            ty,
            size: size.store_size,
            align,
            reads,
            writes,
            atomic,
            synchronises: atomic && detail.scope.is_none(),
        })
    }
}

/// The intrinsics that copy, fill or mark memory.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MemoryIntrinsic {
    /// `memcpy` and `memmove`: `[callee, to, from, length, volatile]`
    Copy,
    /// `memset`: `[callee, to, byte, length, volatile]`
    Fill,
    /// `lifetime.start` and `lifetime.end`, whose last operand is the slot.
    Lifetime,
}

impl MemoryIntrinsic {
    /// What a call of `intrinsic` is, unless it has an old form with an alignment argument.
    pub fn of(intrinsic: Intrinsic, call: &Instruction) -> Option<Self> {
        match call.operands.len() {
            5 if intrinsic.has(Property::CopiesMemory) => Some(Self::Copy),
            5 if intrinsic.has(Property::FillsMemory) => Some(Self::Fill),
            2 | 3 if intrinsic.has(Property::MarksLifetime) => Some(Self::Lifetime),
            _ => None,
        }
    }
}
