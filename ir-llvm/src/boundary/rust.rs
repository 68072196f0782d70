//! The Rust functions that an inkwell module calls.
//!
//! A module holds only their names, so its machine code can be cached. This process keeps the address
//! behind each name, and the JIT looks it up.

use std::collections::BTreeMap;
use std::ffi::CStr;
use std::sync::Mutex;

use inkwell::module::Module;

use super::adapter::{Adapters, host_symbol};
use super::let_panics_through;
use crate::codegen::Backend;
use crate::llvm::ir::{Ty, Unit};
use crate::llvm::orc::lock;

/// Named metadata that marks a module which relies on this process's layouts or addresses.
const HOST_ONLY: &CStr = c"ir.host";

static REGISTRY: Mutex<Registry> = Mutex::new(Registry {
    symbols: BTreeMap::new(),
    addresses: BTreeMap::new(),
});

struct Registry {
    /// For each name, the symbol for each IR type and address that has had that name.
    symbols: BTreeMap<String, BTreeMap<(String, usize), String>>,
    /// By symbol.
    addresses: BTreeMap<String, usize>,
}

pub(crate) fn mark_host_only(unit: Unit<'_>) {
    if !is_host_only(unit) {
        unit.add_named_metadata(HOST_ONLY, Some(unit.context().node(&[]).into()));
    }
}

pub(crate) fn is_host_only(unit: Unit<'_>) -> bool {
    !unit.named_metadata(HOST_ONLY).is_empty()
}

/// The symbol that stands for an address. Things that share a name are told apart by a number.
pub(crate) fn symbol_for(name: &str, ty: Ty<'_>, address: usize) -> String {
    let Registry { symbols, addresses } = &mut *lock(&REGISTRY);
    let namesakes = symbols.entry(name.to_owned()).or_default();
    let number = namesakes.len();
    let symbol = namesakes
        .entry((ty.to_string(), address))
        .or_insert_with(|| {
            let symbol = format!("ir.rust.{name}.{number}");
            addresses.insert(symbol.clone(), address);
            symbol
        });
    symbol.clone()
}

/// Adapts the module's calls of Rust functions, and gives the symbols to link it with.
pub(crate) fn bind(module: &Module<'_>, backend: &Backend) -> Vec<(String, usize)> {
    let (unit, mut symbols) = (Unit::of(module), Vec::new());
    if !is_host_only(unit) {
        return symbols;
    }
    let adapters = Adapters::new(module, backend);
    for global in unit.globals() {
        let name = global.name_text();
        let address = lock(&REGISTRY).addresses.get(&name).copied();
        match address.filter(|_| global.as_global().is_declaration()) {
            Some(address) if global.is_function() => {
                adapters.for_host(global);
                symbols.push((host_symbol(&name), address));
            }
            Some(address) => symbols.push((name, address)),
            None => {}
        }
    }
    if !symbols.is_empty() {
        let_panics_through(module);
    }
    symbols
}
