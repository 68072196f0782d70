//! The linkage and the calling conventions of a module that nothing else links to.

use inkwell::module::Linkage;
use ir_model::convention::{C, COLD};

use super::Rewriter;
use crate::boundary::table;
use crate::llvm::ir::{Class, Slot, UnwindTable, Val};

impl<'ctx> Rewriter<'_, 'ctx> {
    /// On x86-64, `coldcc` restores registers that hold the result. It is a hint, so it can go.
    pub(super) fn replace_cold_convention(&self, calls: &[Val<'ctx>]) {
        for function in self.module.get_functions() {
            if function.get_call_conventions() == COLD {
                function.set_call_conventions(C);
            }
        }
        for call in calls {
            if call.call_site_convention() == COLD {
                call.set_call_convention(C);
            }
        }
    }

    /// Hides all but the table, so that the optimiser may do as it likes with the rest.
    pub(super) fn internalise(&self, calls: &[Val<'ctx>], debug: bool) {
        let is_assembly = |call: &Val<'_>| call.called().map(Val::class) == Some(Class::Assembly);
        let has_assembly = self.unit.has_assembly() || calls.iter().any(is_assembly);
        let table = self.unit.find(table::NAME);
        for value in self.unit.globals() {
            let global = value.as_global();
            if Some(value) == table || global.is_declaration() {
                continue;
            }
            if value.class() != Class::Alias {
                value.leave_comdat();
            }
            if !is_emitted(value) {
                continue;
            }
            if value.is_function() {
                // The module's own `@sin` is not libm's.
                self.mark(value, Slot::Function, "nobuiltin", 0);
                if debug {
                    let table = self.context.unwind_table(UnwindTable::Asynchronous);
                    value.add_attribute(Slot::Function, table);
                }
            }
            // Assembly refers to symbols by name, and to sections by their bounds.
            if global.get_linkage() != Linkage::Private
                && !has_assembly
                && value.section().is_none()
            {
                global.set_linkage(Linkage::Internal);
            }
        }
    }
}

/// Whether a global is defined, and its definition becomes a symbol of the object file.
pub(crate) fn is_emitted(global: Val<'_>) -> bool {
    use Linkage::{Appending, AvailableExternally};
    let global = global.as_global();
    !global.is_declaration() && !matches!(global.get_linkage(), AvailableExternally | Appending)
}
