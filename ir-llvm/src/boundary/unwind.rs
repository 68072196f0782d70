//! Lets a Rust panic unwind through IR.

use inkwell::module::Module;

use crate::llvm::ir::{Ctx, Key, Slot, Unit, UnwindTable, Val};

/// Removes `nounwind` everywhere, since IR from C has it on all functions and calls. Declarations lose it
/// too: a callback may panic through `qsort`.
///
/// `memory` goes as well, because instruction selection drops an unused call that writes nothing.
pub(crate) fn let_panics_through(module: &Module<'_>) {
    let table = Unit::of(module)
        .context()
        .unwind_table(UnwindTable::Synchronous);
    let kinds = ["nounwind", "memory"].map(Ctx::attribute_kind);
    let functions = module
        .get_functions()
        .filter(|it| it.get_intrinsic_id() == 0);
    for function in functions.map(|function| Val::of(&function)) {
        if function
            .named_attribute(Slot::Function, "uwtable")
            .is_none()
        {
            function.add_attribute(Slot::Function, table);
        }
        let instructions = function.blocks().flat_map(Val::instructions);
        for holder in instructions
            .filter(|it| it.called().is_some())
            .chain([function])
        {
            for &kind in kinds.iter().flatten() {
                holder.remove_attribute(Slot::Function, Key::Kind(kind));
            }
        }
    }
}
