//! The allowed accesses other than a `load` or a `store` of a fixed size: by library functions, masked
//! intrinsics and `llvm.load.relative`, and of `<#n x T>`. Each needs a guard.

use ir_model::intrinsic::Lanes;
use ir_model::{Detail, Instruction, TypeId};

use super::{AllowList, UNKNOWN_POINTER, function_obstacles};
use crate::analysis::{LibraryFunction, MaskedAccess, Term};
use crate::safety::hazard::Hazard;

/// Where the CPU lacks a masked access, LLVM makes a branch for each lane, in about cubic time.
const MAX_MASKED_LANES: u64 = 128;

const LANES: &str = "the proof covers only lanes of numbers that take 1, 2, 4, 8 or 16 bytes";

impl<'a> AllowList<'a> {
    /// A call of a library function that matches its declaration.
    pub(super) fn library_call(&mut self, call: &'a Instruction) {
        let is_odd_memchr = |(&id, &function)| {
            function == LibraryFunction::Search && !function_obstacles(self.program, id).is_empty()
        };
        if self.program.library_function(call) == Some(LibraryFunction::Length)
            && self.program.library.iter().any(is_odd_memchr)
        {
            self.refuse(
                "`@strlen` is guarded with `memchr`, whose declaration the proof does not cover",
            );
        } else if !self.dereferences(call).is_empty() {
            self.numbers_only(call, Hazard::LibraryCall);
        }
    }

    pub(super) fn masked_access(&mut self, access: MaskedAccess, call: &'a Instruction) {
        if access.lane_size.is_none() {
            return self.refuse(LANES);
        }
        if self.program.type_info.lanes(call.operands[access.data].ty) > MAX_MASKED_LANES {
            return self.refuse(format!(
                "LLVM may take minutes on a masked access of over {MAX_MASKED_LANES} lanes"
            ));
        }
        let is_narrow = |term: &Term| match term {
            Term::Constant(_) => true,
            Term::Scaled(index, _) => self.program.type_info.bits(index.ty) <= Some(64),
        };
        match access.base(self.program, self.pointers.body, call) {
            Some((_, terms)) if terms.iter().all(is_narrow) => {
                self.numbers_only(call, Hazard::MaskedAccess)
            }
            _ if access.lanes == Lanes::Scattered => self.refuse(
                "the addresses do not come from one pointer, by `getelementptr` with indices of up to 64 bits",
            ),
            _ => self.refuse(UNKNOWN_POINTER),
        }
    }

    /// A `load` or a `store` of a vector whose length is spliced.
    pub(super) fn spliced_access(&mut self, instruction: &'a Instruction, ty: TypeId) {
        let is_atomic =
            matches!(&instruction.head.detail, Detail::Access(it) if it.ordering.is_some());
        match self.program.type_info.lane_size(ty) {
            _ if is_atomic => self.refuse("the proof does not cover atomic accesses of vectors"),
            Some(_) => self.numbers_only(instruction, Hazard::SplicedAccess),
            None => self.refuse(LANES),
        }
    }

    pub(super) fn relative_load(&mut self, call: &Instruction) {
        match self.pointers.table(call) {
            Some(_) => self.hazard(true, Hazard::RelativeLoad),
            None if !self.program.is_checked() => {
                self.refuse("only a guard can follow a table of distances")
            }
            None => self.refuse("this is not a constant table of distances to other constants"),
        }
    }

    /// Asks for a guard, if every pointer has bounds and every byte that may be read is part of a number.
    fn numbers_only(&mut self, instruction: &'a Instruction, hazard: Hazard) {
        let followed = self.dereferences(instruction);
        if !(followed.iter()).all(|it| self.pointers.of(it.pointer).is_bounded()) {
            return self.refuse(UNKNOWN_POINTER);
        }
        self.hazard(true, hazard);
        if (followed.iter()).any(|it| !it.writes && self.alias_set(it.pointer).has_padding) {
            self.refuse("this may read padding or a pointer as numbers");
        }
    }
}
