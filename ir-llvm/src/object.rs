//! Compiles a module of `ir!` from data, for any target and for the system's linker.

use std::sync::Arc;

use inkwell::context::Context;
use inkwell::targets::{InitializationConfig, Target};
use ir_model::interface::CompileUnit;

use crate::codegen::{self, Backend, Opt, prelink};
use crate::emit::Recipe;
use crate::llvm::ir::Unit;
use crate::{Error, boundary};

/// An object file that defines the table of addresses, `ir.table`, and imports each host as
/// `ir.in_rust.NAME`.
///
/// # Errors
/// If LLVM refuses the module, or cannot compile it for this target.
pub fn compile_object(
    unit: &'static CompileUnit,
    triple: &str,
    cpu: &str,
) -> Result<Vec<u8>, Error> {
    Target::initialize_all(&InitializationConfig::default());
    let backend = Arc::new(Backend::new(triple, cpu, "")?);
    let context = Context::create();
    let recipe = Recipe::from_steps(&unit.plan, unit.steps.clone());
    let module = recipe.emit(&context, &backend.setting(false))?;
    boundary::fit(&module, &backend, &unit.interface, &[])?;
    prelink::run(&module, &backend, Opt::Default, false)?;
    if let Some(at_exit) = Unit::of(&module).find(prelink::AT_EXIT) {
        match Unit::of(&module).find(c"atexit") {
            Some(own) => at_exit.replace_uses(own),
            None => at_exit.set_name(b"atexit"),
        }
    }
    Ok(codegen::compile(&module, &backend, Opt::Default, false)?.remove(0))
}
