//! Fits a module of `ir!` to the interface that the macro found.

use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;
use ir_model::hash::Map;
use ir_model::interface::Interface;

use super::adapter::Adapters;
use super::{table, unwind, variable};
use crate::codegen::Backend;
use crate::llvm::ir::Val;
use crate::{Error, ErrorKind, safety};

/// Hardens the module, and adds its adapters and its table. `read_only` names the hosts that are
/// immutable statics.
pub(crate) fn fit(
    module: &Module<'_>,
    backend: &Backend,
    interface: &Interface,
    read_only: &[&String],
) -> Result<(), Error> {
    // Hardening renames some functions, so they are looked up first.
    let entries = (interface.entries.iter())
        .map(|entry| Ok((function(module, &entry.name)?, &entry.exclusive)))
        .collect::<Result<Vec<_>, Error>>()?;
    let mut hosts = Vec::new();
    for name in &interface.hosts {
        match module.get_global(name) {
            Some(global) => variable::bind(Val::of(&global), read_only.contains(&name))?,
            None => hosts.push(function(module, name)?),
        }
    }
    let mut wrappers: Map<_, usize> = Map::default();
    for &(function, _) in &entries {
        keep_body(function);
        *wrappers.entry(function).or_default() += 1;
    }
    safety::harden(module, &interface.proved)?;

    let adapters = Adapters::new(module, backend);
    let entries: Vec<_> = (entries.into_iter())
        .map(|(function, exclusive)| match wrappers[&function] {
            1 => adapters.for_sole_entry(Val::of(&function), exclusive),
            _ => adapters.for_entry(Val::of(&function), exclusive),
        })
        .collect();
    for declaration in &hosts {
        adapters.for_host(Val::of(declaration));
    }
    if !hosts.is_empty() {
        unwind::let_panics_through(module);
    }
    table::add(module, &entries)
}

/// An `available_externally` body is normally dropped, but the process need not have what a wrapper calls.
/// One that calls itself is C's way to forward to the real function, and stays as it is.
fn keep_body(function: FunctionValue<'_>) {
    let value = Val::of(&function);
    let calls_itself = || {
        value.users().any(|user| {
            user.is_instruction() && user.block().and_then(Val::function) == Some(value)
        })
    };
    if function.get_linkage() == Linkage::AvailableExternally && !calls_itself() {
        function.set_linkage(Linkage::External);
    }
}

fn function<'ctx>(module: &Module<'ctx>, name: &str) -> Result<FunctionValue<'ctx>, Error> {
    module.get_function(name).ok_or_else(|| {
        let message = format!("the module was built without its function `@{name}`");
        Error::new(ErrorKind::Link, message)
    })
}
