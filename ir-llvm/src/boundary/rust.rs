//! The Rust functions that an inkwell module calls.
//!
//! A module holds only their names, so its machine code can be cached. This process keeps the address
//! behind each name, and the JIT looks it up.

use std::ffi::{CStr, CString};
use std::sync::{LazyLock, Mutex};

use inkwell::module::Module;
use ir_model::hash::Map;

use super::adapter::{Adapters, host_symbol};
use super::let_panics_through;
use crate::codegen::Backend;
use crate::llvm::ir::{Ty, TypeKey, Unit};
use crate::llvm::orc::lock;

/// Named metadata that marks a module which relies on this process's layouts or addresses.
const HOST_ONLY: &CStr = c"ir.host";

static REGISTRY: LazyLock<Mutex<Registry>> = LazyLock::new(Mutex::default);

#[derive(Default)]
struct Registry {
    /// By address and IR type, each name that it has had and the symbol for that.
    symbols: Map<(usize, TypeKey), Vec<(String, &'static CStr)>>,
    /// How many symbols each name has.
    counts: Map<String, usize>,
    /// By symbol.
    addresses: Map<String, usize>,
}

pub(crate) fn mark_host_only(unit: Unit<'_>) {
    if !is_host_only(unit) {
        unit.add_named_metadata(HOST_ONLY, Some(unit.context().node(&[]).into()));
    }
}

pub(crate) fn is_host_only(unit: Unit<'_>) -> bool {
    unit.named_len(HOST_ONLY) > 0
}

/// The symbol that stands for an address. Things that share a name are told apart by a number.
pub(crate) fn symbol_for(name: &str, ty: Ty<'_>, address: usize) -> &'static CStr {
    let registry = &mut *lock(&REGISTRY);
    let symbols = registry.symbols.entry((address, ty.key())).or_default();
    if let Some((_, symbol)) = symbols.iter().find(|(other, _)| other == name) {
        return symbol;
    }
    let count = registry.counts.entry(name.to_owned()).or_default();
    let text = format!("ir.rust.{name}.{count}");
    *count += 1;
    registry.addresses.insert(text.clone(), address);
    let symbol = Box::leak(
        CString::new(text)
            .expect("no type or global has a NUL in its name")
            .into_boxed_c_str(),
    );
    symbols.push((name.to_owned(), symbol));
    symbol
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
