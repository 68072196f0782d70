//! The pointers that an instruction reads or writes through, whatever kind of access it is.

use ir_model::opcode::Opcode;
use ir_model::{Body, Instruction, Operand, TypeId};

use super::{LibraryFunction, MaskedAccess, MemoryIntrinsic, Program, accessed_operand};

/// A pointer that an instruction follows.
#[derive(Clone, Copy)]
pub struct Dereference<'a> {
    pub pointer: &'a Operand,
    pub writes: bool,
    /// The number of bytes that are accessed is a multiple of this.
    pub granule: u64,
}

impl Program<'_> {
    /// Every pointer that an instruction reads or writes through.
    pub fn dereferences<'a>(&self, body: &'a Body, code: &'a Instruction) -> Vec<Dereference<'a>> {
        let follow = |pointer, writes, granule: Option<u64>| Dereference {
            pointer,
            writes,
            granule: granule.unwrap_or(1),
        };
        if let Some((index, ty)) = accessed_operand(code) {
            let size = self.type_info.size_of(ty).map(|size| size.store_size);
            let writes = code.opcode != Opcode::Load;
            let granule = size.or_else(|| self.type_info.lane_size(ty));
            return vec![follow(&code.operands[index], writes, granule)];
        }
        if let Some(access) = MaskedAccess::of(self, code) {
            let base = access.base(self, body, code);
            return Vec::from_iter(base.map(|it| follow(it.0, access.writes, access.lane_size)));
        }
        let copies_or_fills =
            (self.memory_intrinsic(code)).is_some_and(|kind| kind != MemoryIntrinsic::Lifetime);
        let written = match self.library_function(code) {
            Some(LibraryFunction::Split(_)) => Some(2),
            Some(_) => None,
            None if copies_or_fills => Some(1),
            None => return Vec::new(),
        };
        let arguments = code.operands.iter().enumerate().skip(1);
        (arguments.filter(|(_, argument)| argument.ty == TypeId::PTR))
            .map(|(index, pointer)| follow(pointer, written == Some(index), None))
            .collect()
    }
}
