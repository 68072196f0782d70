//! The allowed intrinsics of a target. Their signatures are left to LLVM, and so is the last word on
//! their effects, which hardening asks for.

use ir_model::intrinsic::{self, Property};
use ir_model::{Instruction, Type, TypeId};

use super::AllowList;

impl AllowList<'_> {
    /// Why a call of an intrinsic that has no row in the table, or is a target's, is not allowed.
    pub(super) fn target_intrinsic(&self, name: &[u8], call: &Instruction) -> Option<&'static str> {
        if !intrinsic::family_has(name, Property::EffectsFromLlvm) {
            return Some("is not among the harmless intrinsics, nor one of x86's or AArch64's own");
        }
        let (type_info, arguments) = (&self.program.type_info, &call.operands[1..]);
        let result = self.pointers.body.result_type(call);
        let types = || arguments.iter().map(|it| it.ty).chain(result);
        let is_mmx = |ty| {
            matches!(type_info.types[ty], Type::Vector { .. })
                && (type_info.lanes(ty), type_info.bits(ty)) == (1, Some(64))
        };
        if types().any(|ty| ty == TypeId::PTR) {
            Some(
                "takes or gives a pointer, and has no guard as `@llvm.masked.load` and its like do",
            )
        } else if result.is_none()
            || arguments.is_empty()
            || intrinsic::family_has(name, Property::UsesCpuState)
        {
            Some("reads or changes the state of the CPU")
        } else if intrinsic::family_has(name, Property::HasMmx) && types().any(is_mmx) {
            Some("uses MMX registers, which leaves the x87 unit unusable")
        } else {
            None
        }
    }
}
