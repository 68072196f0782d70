//! What a module takes from outside, and what it shows.

use inkwell::module::Linkage;
use ir_model::convention::{C, COLD};

use super::Lowering;
use crate::jit::names;
use crate::jit::options::Symbols;
use crate::llvm::ir::{Class, Val};

/// The value of `uwtable(async)`.
const ASYNCHRONOUS: u64 = 2;

impl<'ctx> Lowering<'ctx> {
    pub(super) fn bind_imports(&self, symbols: &Symbols) {
        for global in self.unit.globals() {
            let name = global.name_text();
            let is_stand_in = global.as_global().get_linkage() == Linkage::AvailableExternally;
            let is_import = global.as_global().is_declaration() || is_stand_in;
            if !is_import || name.starts_with("llvm.") || global.is_thread_local() {
                continue;
            }
            let is_hosted = symbols.contains_key(&name);
            // `dso_local` promises an address within 2 GiB. A call gets there through a stub.
            let is_called_only =
                global.is_function() && global.users().all(|user| is_only_callee(user, global));
            let global = if is_called_only && !(is_hosted && is_stand_in) {
                global
            } else {
                global.redeclare()
            };
            // Under its own name, a Rust `log` would be folded as libm's, and get the calls of `llvm.log`.
            if is_hosted {
                global.set_name(format!("{}{name}", names::HOST_PREFIX).as_bytes());
            }
        }
    }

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

    /// Nothing links to a loaded module, so the optimiser may do as it likes with all but `table`.
    pub(super) fn internalise(&self, table: Val<'ctx>, has_assembly: bool, debug: bool) {
        for value in self.unit.globals() {
            let global = value.as_global();
            if value == table || global.is_declaration() {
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

fn is_only_callee<'ctx>(user: Val<'ctx>, function: Val<'ctx>) -> bool {
    user.called() == Some(function)
        && user
            .operands()
            .filter(|&operand| operand == function)
            .count()
            == 1
}
