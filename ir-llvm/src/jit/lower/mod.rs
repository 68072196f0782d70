//! Rewrites what only this process's loader needs: imports, exit handlers and thread-locals.

mod thread_local;

use std::ffi::CStr;

use inkwell::module::{Linkage, Module};

use super::{Symbols, names};
use crate::Error;
use crate::codegen::{Rewriter, prelink};
use crate::llvm::ir::Val;

/// A function of the C library that registers handlers: its name and its number of parameters, then
/// the name of its replacement and how many parameters that takes before the module's handle.
type Registrar = (&'static CStr, usize, &'static CStr, usize);

const REGISTRARS: &[Registrar] = &[
    (prelink::AT_EXIT, 1, names::AT_EXIT, 2),
    (c"atexit", 1, names::AT_EXIT, 2),
    (c"__cxa_atexit", 3, names::AT_EXIT, 2),
    (c"__cxa_thread_atexit", 3, names::AT_THREAD_EXIT, 2),
    (c"__cxa_thread_atexit_impl", 3, names::AT_THREAD_EXIT, 2),
    // Apple's `__cxa_thread_atexit`. clang gives it the same three arguments.
    (c"_tlv_atexit", 3, names::AT_THREAD_EXIT, 2),
];

/// glibc has the first of each kind in `libc_nonshared.a`, where it passes the caller's handle on.
const GLIBC_REGISTRARS: &[Registrar] = &[
    (c"at_quick_exit", 1, names::AT_QUICK_EXIT, 1),
    (c"__cxa_at_quick_exit", 2, names::AT_QUICK_EXIT, 1),
    (c"pthread_atfork", 3, names::AT_FORK, 3),
    (c"__pthread_atfork", 3, names::AT_FORK, 3),
    (c"__register_atfork", 4, names::AT_FORK, 3),
];

/// Lowers a prelinked module.
pub(super) fn run(module: &Module<'_>, symbols: &Symbols) -> Result<(), Error> {
    let rewriter = Rewriter::new(module);
    rewriter.lower_thread_locals(symbols)?;
    rewriter.bind_imports(symbols);
    rewriter.redirect_exit_handlers();
    Ok(())
}

impl<'ctx> Rewriter<'_, 'ctx> {
    fn bind_imports(&self, symbols: &Symbols) {
        for global in self.unit.globals() {
            let name = global.name_text();
            let is_inline_copy = global.as_global().get_linkage() == Linkage::AvailableExternally;
            let is_import = global.as_global().is_declaration() || is_inline_copy;
            if !is_import || name.starts_with("llvm.") || global.is_thread_local() {
                continue;
            }
            let is_hosted = symbols.contains_key(&name);
            // `dso_local` promises an address within 2 GiB. A call gets there through a stub.
            let is_called_only =
                global.is_function() && global.users().all(|user| is_only_callee(user, global));
            let global = if is_called_only && !(is_hosted && is_inline_copy) {
                global
            } else {
                // SAFETY: the loop visits each global once, and goes on with the new one.
                unsafe { global.redeclare() }
            };
            // Under its own name, a Rust `log` would be folded as libm's, and get the calls of `llvm.log`.
            if is_hosted {
                global.set_name(format!("{}{name}", names::HOST_PREFIX).as_bytes());
            }
        }
    }

    /// Whatever handle the module passes, its handlers must be run or forgotten before it is freed.
    fn redirect_exit_handlers(&self) {
        let has_glibc = cfg!(all(target_os = "linux", target_env = "gnu"));
        let glibc = GLIBC_REGISTRARS.iter().filter(|_| has_glibc);
        for &(name, declared, runtime, needed) in REGISTRARS.iter().chain(glibc) {
            let Some(declaration) = self.unit.find(name) else {
                continue;
            };
            if !declaration.is_function()
                || declaration.entry_block().is_some()
                || declaration.ty() != self.pointer
            {
                continue;
            }
            let parameters = vec![self.pointer; declared];
            let function =
                self.begin_function(c"", self.context.int_type(32).function(&parameters, false));
            let passed = (0..declared).map(|index| function.param(index));
            let padded = passed.chain([self.pointer.zero()]).take(needed);
            let arguments: Vec<_> = padded.chain([self.handle()]).collect();
            let status = self.call_runtime(runtime, self.context.int_type(32), &arguments);
            self.ret(Some(status));
            // SAFETY: the declaration was looked up above, and is not used again.
            unsafe { declaration.supersede_with(function) };
        }
    }

    fn handle(&self) -> Val<'ctx> {
        let declare = || (self.unit).add_variable(names::HANDLE, self.context.int_type(8), 0);
        self.unit.find(names::HANDLE).unwrap_or_else(declare)
    }
}

/// Whether `user` calls `function`, and does not also pass its address.
pub(super) fn is_only_callee<'ctx>(user: Val<'ctx>, function: Val<'ctx>) -> bool {
    user.called() == Some(function)
        && user
            .operands()
            .filter(|&operand| operand == function)
            .count()
            == 1
}
