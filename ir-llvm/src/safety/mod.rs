//! The run-time half of the proof: what must be done to a module, and around a call, for it to hold.

mod library;
mod promises;

use inkwell::module::{Linkage, Module};
use ir_model::plan::FAULT;
use promises::Stripper;

use crate::llvm::ir::{Ctx, Slot, Unit, Val};
use crate::{Error, ErrorKind};

/// The proof assumes the sizes and byte order of a 64-bit little-endian host.
const HOST_FITS_PROOF: bool = cfg!(all(target_pointer_width = "64", target_endian = "little"));

/// Strips the proved functions, adds stack probes, and renames definitions that clash with the C library.
/// Afterwards the module may declare [`FAULT`], which the JIT must define.
pub(crate) fn harden(module: &Module<'_>, proved: &[&str]) -> Result<(), Error> {
    if !HOST_FITS_PROOF && !proved.is_empty() {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "the proof of safety holds only on 64-bit little-endian hosts",
        ));
    }
    let unit = Unit::of(module);
    let stripper = Stripper::new(unit.context());
    for name in proved {
        let missing = || {
            Error::new(
                ErrorKind::Invalid,
                format!("the proved function `@{name}` is not in the module"),
            )
        };
        stripper.strip(Val::of(&module.get_function(name).ok_or_else(missing)?));
    }
    route_faults(module);
    for global in unit.globals() {
        let is_defined = !global.as_global().is_declaration();
        if is_defined && global.is_function() {
            probe_stack(global);
        }
        // Module assembly may refer to any definition by name. Such a module has no proved functions.
        if !library::may_be_called(&global.name()) || unit.has_assembly() {
            continue;
        }
        if is_defined && global.as_global().get_linkage() != Linkage::AvailableExternally {
            global.set_name(&[b"ir.own.", &*global.name()].concat());
        } else if !proved.is_empty() && global.is_function() {
            stripper.strip_declaration(global);
        }
    }
    Ok(())
}

/// Makes a large frame touch each page, so that it cannot step over the guard below the stack.
fn probe_stack(function: Val<'_>) {
    let context: Ctx<'_> = function.ty().context();
    function.add_attribute(
        Slot::Function,
        context.string_attribute(b"probe-stack", b"inline-asm"),
    );
}

/// What a failed guard calls, with its message. Each checked module has its own, which calls `fault`,
/// so that the panic's location is the user's `ir!`.
pub type OnFault = unsafe extern "C-unwind" fn(*const u8, usize) -> !;

/// Turns the trap that failed guards call into a declaration, so that the JIT can link it to a panic.
fn route_faults(module: &Module<'_>) {
    if let Some(trap) = module
        .get_function(FAULT)
        .filter(|trap| trap.get_linkage() == Linkage::Private)
    {
        // SAFETY: `trap` is the only handle that is held, and it is not used again.
        unsafe { Val::of(&trap).redeclare() };
    }
}
