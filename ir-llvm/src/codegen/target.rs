//! Moves a module to a machine's target, if that leaves its meaning alone.

use inkwell::attributes::AttributeLoc;
use inkwell::module::Module;
use inkwell::targets::{TargetData, TargetMachine, TargetTriple};

use super::contents::Contents;
use super::generate::module_error;
use crate::llvm::ir::Ty;
use crate::{Error, ErrorKind};

/// Gives the module the machine's triple and layout. Fails if it names another architecture or C
/// calling convention, or a layout that arranges its types differently.
pub(crate) fn adopt_target(module: &Module<'_>, machine: &TargetMachine) -> Result<(), Error> {
    let (triple, layout) = (machine.get_triple(), machine.get_target_data());
    if let Some(problem) =
        triple_conflict(module, &triple).or_else(|| layout_conflict(module, &layout))
    {
        return Err(module_error(ErrorKind::Unsupported, module, &problem));
    }
    module.set_triple(&triple);
    module.set_data_layout(&layout.get_data_layout());
    Ok(())
}

/// Drops each function's own choice of CPU, so that the target machine's applies.
pub(crate) fn forget_cpu(module: &Module<'_>) {
    for function in module.get_functions() {
        for key in ["target-cpu", "target-features", "tune-cpu"] {
            function.remove_string_attribute(AttributeLoc::Function, key);
        }
    }
}

/// The triple that a module names. llvmlite's `unknown-unknown-unknown` names none.
pub(crate) fn triple_of(module: &Module<'_>) -> Option<String> {
    let triple = module.get_triple().as_str().to_string_lossy().into_owned();
    let is_blank = |part| matches!(part, "" | "unknown");
    (!triple.split('-').all(is_blank)).then_some(triple)
}

fn triple_conflict(module: &Module<'_>, wanted: &TargetTriple) -> Option<String> {
    let own = module.get_triple();
    (own != *wanted && triple_of(module).is_some() && abi(&own) != abi(wanted)).then(|| {
        format!(
            "its target is `{}`, but the code is for `{}`; if the IR is portable, remove its `target` lines",
            own.as_str().to_string_lossy(),
            wanted.as_str().to_string_lossy(),
        )
    })
}

/// The architecture, and the system if it has a C calling convention of its own there.
fn abi(triple: &TargetTriple) -> (String, Option<&'static str>) {
    let triple = TargetMachine::normalize_triple(triple);
    let triple = triple.as_str().to_string_lossy();
    let architecture = match triple.split('-').next().unwrap_or_default() {
        "amd64" | "x86_64h" => "x86_64",
        "arm64" => "aarch64",
        "i386" | "i486" | "i586" => "i686",
        other => other,
    };
    let systems: &[_] = match architecture {
        "x86_64" => &["-windows", "-uefi"],
        _ => &["-windows", "-uefi", "-apple"],
    };
    let system = systems.iter().find(|&system| triple.contains(system));
    (architecture.to_owned(), system.copied())
}

fn layout_conflict(module: &Module<'_>, wanted: &TargetData) -> Option<String> {
    let text = module
        .get_data_layout()
        .as_str()
        .to_string_lossy()
        .into_owned();
    if text.is_empty() || text == wanted.get_data_layout().as_str().to_string_lossy() {
        return None;
    }
    let own = TargetData::create(&text);
    let difference = if own.get_byte_ordering() != wanted.get_byte_ordering() {
        "the order of bytes".to_owned()
    } else if own.get_pointer_byte_size(None) != wanted.get_pointer_byte_size(None) {
        "the size of a pointer".to_owned()
    } else {
        let types = Contents::of(module).types.into_iter();
        let moved = types.filter(|&ty| placement(ty, &own) != placement(ty, wanted));
        moved.map(|ty| format!("the layout of `{ty}`")).min()?
    };
    Some(format!(
        "its data layout `{text}` differs from the target's in {difference}; if the IR is portable, remove its `target` lines"
    ))
}

/// What addresses depend on. Alignment alone does not count, as every access states its own.
fn placement(ty: Ty<'_>, layout: &TargetData) -> (Option<u64>, Vec<u64>) {
    (ty.fixed_size(layout), ty.field_offsets(layout))
}
