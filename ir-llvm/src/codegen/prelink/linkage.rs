//! The linkage and the calling conventions of a module that nothing else links to.

use inkwell::module::Linkage;
use ir_model::convention::{C, COLD};

use super::Rewriter;
use crate::boundary::table;
use crate::llvm::ir::{Class, Val};

/// The value of `uwtable(async)`.
const ASYNCHRONOUS: u64 = 2;

impl<'ctx> Rewriter<'_, 'ctx> {
    /// On x86-64, `coldcc` restores registers that hold the result. It is a hint, so it can go.
    pub(super) fn replace_cold_convention(&self, calls: &[Val<'ctx>]) {
        let functions = self.unit.globals().into_iter().filter_map(Val::as_function);
        for function in functions.filter(|function| function.get_call_conventions() == COLD) {
            function.set_call_conventions(C);
        }
        for call in calls
            .iter()
            .filter(|call| call.call_site_convention() == COLD)
        {
            call.set_call_convention(C);
        }
    }

    pub(super) fn calls(&self) -> Vec<Val<'ctx>> {
        let functions = self
            .unit
            .globals()
            .into_iter()
            .filter(|global| global.is_function());
        let instructions = functions.flat_map(Val::blocks).flat_map(Val::instructions);
        instructions
            .filter(|instruction| instruction.called().is_some())
            .collect()
    }

    pub(super) fn has_assembly(&self, calls: &[Val<'ctx>]) -> bool {
        let mut callees = calls.iter().filter_map(|call| call.called());
        self.unit.has_assembly() || callees.any(|callee| callee.class() == Class::Assembly)
    }

    /// Hides all but the table, so that the optimiser may do as it likes with the rest.
    pub(super) fn internalise(&self, has_assembly: bool, debug: bool) {
        let table = self.unit.find(table::NAME);
        for value in self.unit.globals() {
            let global = value.as_global();
            if Some(value) == table || global.is_declaration() {
                continue;
            }
            if value.class() != Class::Alias {
                value.leave_comdat();
            }
            let linkage = global.get_linkage();
            if matches!(linkage, Linkage::AvailableExternally | Linkage::Appending) {
                continue;
            }
            if value.is_function() {
                // The module's own `@sin` is not libm's.
                self.mark(value, "nobuiltin", 0);
                if debug {
                    self.mark(value, "uwtable", ASYNCHRONOUS);
                }
            }
            // Assembly refers to symbols by name, and to sections by their bounds.
            if linkage != Linkage::Private && !has_assembly && value.section().is_none() {
                global.set_linkage(Linkage::Internal);
            }
        }
    }
}
