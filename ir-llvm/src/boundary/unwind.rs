//! Lets a Rust panic unwind through IR.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::module::Module;
use inkwell::values::{AsValueRef, CallSiteValue};

use crate::llvm::ir::Val;

/// `uwtable(sync)`: unwind tables that are right at every call.
const SYNCHRONOUS: u64 = 1;

/// Removes `nounwind` everywhere, since IR from C has it on all functions and calls. Declarations lose it
/// too: a callback may panic through `qsort`.
///
/// `memory` goes as well, because instruction selection drops an unused call that writes nothing.
pub(crate) fn let_panics_through(module: &Module<'_>) {
    let promises = ["nounwind", "memory"].map(Attribute::get_named_enum_kind_id);
    let uwtable = Attribute::get_named_enum_kind_id("uwtable");
    let tables = (module.get_context()).create_enum_attribute(uwtable, SYNCHRONOUS);
    for function in module.get_functions() {
        if function.get_intrinsic_id() != 0 {
            continue;
        }
        for kind in promises {
            function.remove_enum_attribute(AttributeLoc::Function, kind);
        }
        if function
            .get_enum_attribute(AttributeLoc::Function, uwtable)
            .is_none()
        {
            function.add_attribute(AttributeLoc::Function, tables);
        }
        let instructions = Val::of(&function).blocks().flat_map(Val::instructions);
        for call in instructions.filter(|instruction| instruction.called().is_some()) {
            // SAFETY: LLVM's functions for call sites take any instruction that has a callee.
            let call = unsafe { CallSiteValue::new(call.as_value_ref()) };
            for kind in promises {
                call.remove_enum_attribute(AttributeLoc::Function, kind);
            }
        }
    }
}
