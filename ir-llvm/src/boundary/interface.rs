//! Fits a built module to its Rust side.

use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;
use ir_model::plan::FAULT;

use super::adapter::{Adapters, host_symbol};
use super::{unwind, variable};
use crate::jit::Symbols;
use crate::llvm::ir::Val;
use crate::{Error, ErrorKind, safety};

/// What Rust calls in a module, and what the module calls in Rust.
#[derive(Clone)]
pub struct Interface {
    /// The function behind each wrapper.
    pub entries: &'static [Entry],
    /// The functions that the proof speaks of.
    pub proved: &'static [&'static str],
    /// The declarations that have a Rust function or static behind them.
    pub hosts: fn() -> Hosts,
    /// What a failed guard calls, if the module is `#[checked]`.
    pub on_fault: Option<safety::OnFault>,
}

/// The names of declarations, each with the address of a thunk or a static.
pub type Hosts = Vec<(&'static str, usize)>;

/// A function's name, and those of its parameters that Rust borrows exclusively.
#[derive(Debug)]
pub struct Entry(pub &'static str, pub &'static [u32]);

impl Interface {
    /// The Rust functions and statics that a fitted module may use.
    pub(crate) fn symbols(&self) -> Symbols {
        let hosts = (self.hosts)()
            .into_iter()
            .map(|(name, thunk)| (host_symbol(name), thunk));
        let fault = (self.on_fault).map(|thunk| (FAULT.to_owned(), thunk as usize));
        hosts.chain(fault).collect()
    }

    /// With the names of its symbols, all that decides how a module is fitted.
    pub(crate) fn key(&self) -> Vec<u8> {
        let hosts = (self.hosts)().into_iter();
        let read_only: Vec<bool> = hosts
            .map(|(_, address)| variable::is_read_only(address))
            .collect();
        format!("{:?}{:?}{read_only:?}", self.entries, self.proved).into_bytes()
    }

    /// Gives the name of the function to call for each entry.
    pub(crate) fn fit(&self, module: &Module<'_>) -> Result<Vec<String>, Error> {
        // Hardening renames some functions, so they are looked up first.
        let entries = (self.entries.iter())
            .map(|Entry(name, exclusive)| Ok((function(module, name)?, *exclusive)))
            .collect::<Result<Vec<_>, Error>>()?;
        let mut hosts = Vec::new();
        for (name, address) in (self.hosts)() {
            match module.get_global(name) {
                Some(global) => variable::bind(Val::of(&global), address)?,
                None => hosts.push(function(module, name)?),
            }
        }
        entries
            .iter()
            .for_each(|(function, _)| keep_body(*function));
        safety::harden(module, self.proved)?;

        let adapters = Adapters::new(module);
        let entries = (entries.into_iter())
            .map(|(function, exclusive)| adapters.for_entry(function, exclusive))
            .collect::<Result<Vec<_>, Error>>()?;
        for &declaration in &hosts {
            adapters.for_host(declaration)?;
        }
        if !hosts.is_empty() {
            unwind::let_panics_through(module);
        }
        Ok(entries)
    }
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
