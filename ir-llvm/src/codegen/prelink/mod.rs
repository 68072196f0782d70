//! Prepares a module that Rust calls through its table: does ahead of time what a dynamic loader would,
//! and hides every other symbol.

mod constructor;
pub(crate) mod features;
mod ifunc;
mod linkage;

pub(crate) use constructor::{AT_EXIT, has_constructor, key_constructors};
pub(crate) use features::{MISSING_FEATURE, unrunnable};
use inkwell::module::Module;
pub(crate) use linkage::is_emitted;

use super::metadata::{forget_linker_options, forget_stack_alignment};
use super::{Backend, Opt, Rewriter, adopt_target, dump, forget_cpu, module_error, verify};
use crate::Error;

/// Verifies a module that has a table, moves it to the backend's CPU, and prelinks it.
pub(crate) fn run(
    module: &Module<'_>,
    backend: &Backend,
    opt: Opt,
    debug: bool,
) -> Result<(), Error> {
    dump::input(module);
    dump::timed(module, "verify and lower", || {
        verify(module)?;
        backend.with_machine(opt, |machine| adopt_target(module, machine))?;
        let rewriter = Rewriter::new(module);
        rewriter.replace_unrunnable(backend);
        forget_cpu(module);
        if !debug && module.get_global_metadata_size("llvm.dbg.cu") > 0 {
            module.strip_debug_info();
        }
        // The module is no program of its own, and shares its stack with Rust.
        forget_linker_options(module);
        forget_stack_alignment(module);
        let calls = rewriter.unit.instructions().filter(|it| it.is_call());
        let calls: Vec<_> = calls.collect();
        rewriter.replace_cold_convention(&calls);
        rewriter.add_constructor(&rewriter.lower_ifuncs()?);
        rewriter.internalise(&calls, debug);
        Ok(())
    })
}
