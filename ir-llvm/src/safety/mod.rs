//! The run-time half of the proof: what must be done to a module, and around a call, for it to hold.

mod intrinsics;
mod library;
mod promises;

use inkwell::module::{Linkage, Module};
use inkwell::targets::{ByteOrdering, TargetData};
use ir_model::hash::Set;
use ir_model::plan::FAULT;
use promises::Stripper;

use crate::codegen::Rewriter;
use crate::llvm::ir::Val;
use crate::{Error, ErrorKind};

/// Strips the proved functions, adds stack probes, and renames definitions that clash with the C library.
/// Afterwards the module may declare [`FAULT`], which the JIT must define.
pub(crate) fn harden(module: &Module<'_>, proved: &[String]) -> Result<(), Error> {
    let rewriter = Rewriter::new(module);
    let unit = rewriter.unit;
    let stripper = (!proved.is_empty()).then(|| Stripper::new(unit.context()));
    if let Some(stripper) = &stripper {
        harden_proved(&rewriter, stripper, proved)?;
    }
    route_faults(module);
    for global in unit.globals() {
        let is_defined = !global.as_global().is_declaration();
        if is_defined && global.is_function() {
            rewriter.probe_stack(global);
        }
        // Module assembly may refer to any definition by name. Such a module has no proved functions.
        if !library::may_be_called(&global.name()) || unit.has_assembly() {
            continue;
        }
        if is_defined && global.as_global().get_linkage() != Linkage::AvailableExternally {
            global.set_name(&[b"ir.own.", &*global.name()].concat());
        } else if let Some(stripper) = stripper.as_ref().filter(|_| global.is_function()) {
            stripper.strip_declaration(global);
        }
    }
    Ok(())
}

fn harden_proved(
    rewriter: &Rewriter<'_, '_>,
    stripper: &Stripper,
    proved: &[String],
) -> Result<(), Error> {
    let module = rewriter.module;
    // The proof measures types as these targets do.
    let layout = TargetData::create(&module.get_data_layout().as_str().to_string_lossy());
    if layout.get_pointer_byte_size(None) != 8
        || layout.get_byte_ordering() != ByteOrdering::LittleEndian
    {
        return Err(Error::new(
            ErrorKind::Unsupported,
            "the proof of safety holds only on 64-bit little-endian targets",
        ));
    }
    let mut functions = Set::default();
    for name in proved {
        let missing = || {
            Error::new(
                ErrorKind::Invalid,
                format!("the proved function `@{name}` is not in the module"),
            )
        };
        let function = Val::of(&module.get_function(name).ok_or_else(missing)?);
        stripper.strip(function);
        functions.insert(function);
    }
    intrinsics::confine(rewriter, &functions)
}

/// Turns the trap that failed guards call into a declaration, so that the JIT can link it to a panic.
pub(crate) fn route_faults(module: &Module<'_>) {
    if let Some(trap) = module
        .get_function(FAULT)
        .filter(|trap| trap.get_linkage() == Linkage::Private)
    {
        // SAFETY: `trap` is the only handle that is held, and it is not used again.
        unsafe { Val::of(&trap).redeclare() };
    }
}
