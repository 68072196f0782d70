//! Module flags and linker options: the named metadata that steers code generation.

use std::ffi::CStr;

use inkwell::module::Module;
use ir_model::FlagValue;

use crate::llvm::ir::{Unit, Val};

const FLAGS: &CStr = c"llvm.module.flags";
const LINKER_METADATA: [&CStr; 2] = [c"llvm.linker.options", c"llvm.dependent-libraries"];

const STACK_ALIGNMENT: &str = "override-stack-alignment";

/// Flags that clang and rustc write by default, and that a target machine does not remember.
#[rustfmt::skip]
const COMMON_FLAGS: &[&str] = &[
    "Debug Info Version", "Dwarf Version", "PIC Level", "PIE Level", "RtLibUseGOT", "frame-pointer",
    "uwtable", "wchar_size",
];

/// A module flag.
struct Flag<'ctx> {
    node: Val<'ctx>,
    key: &'ctx str,
    value: Option<Val<'ctx>>,
}

fn flags(unit: Unit<'_>) -> impl Iterator<Item = Flag<'_>> {
    unit.named_metadata(FLAGS).into_iter().map(|node| {
        let fields = node.node_fields();
        let field = |index: usize| fields.get(index).copied().flatten();
        let key = field(1).and_then(Val::metadata_text).unwrap_or_default();
        Flag {
            node,
            key: str::from_utf8(key).unwrap_or_default(),
            value: field(2),
        }
    })
}

/// Fails if a flag or a linker option does not have the form that LLVM assumes.
pub(super) fn check(module: &Module<'_>) -> Result<(), String> {
    let unit = Unit::of(module);
    flags(unit).try_for_each(|flag| check_flag(&flag))?;
    for name in LINKER_METADATA {
        let is_strings = |node: Val<'_>| {
            let is_text = |string: &Val<'_>| string.metadata_text().is_some();
            let is_complete =
                |strings: &[Val<'_>]| !strings.is_empty() || name == LINKER_METADATA[0];
            (node.node_operands()).is_some_and(|it| is_complete(&it) && it.iter().all(is_text))
        };
        if !unit.named_metadata(name).into_iter().all(is_strings) {
            let name = name.to_string_lossy();
            return Err(format!("each node of `!{name}` must be a list of strings"));
        }
    }
    Ok(())
}

fn check_flag(flag: &Flag<'_>) -> Result<(), String> {
    let integer = flag.value.and_then(Val::integer);
    let is_text = flag.value.and_then(Val::metadata_text).is_some();
    let wanted = match FlagValue::of(flag.key.as_bytes()) {
        _ if flag.key == STACK_ALIGNMENT && integer.is_some_and(|it| it.count_ones() > 1) => {
            "a power of two".to_owned()
        }
        Some(FlagValue::Integer) if integer.is_none() => "an integer".to_owned(),
        Some(FlagValue::UpTo(last)) if integer.is_none_or(|value| value > last) => {
            format!("an integer from 0 to {last}")
        }
        Some(FlagValue::String) if !is_text => "a string".to_owned(),
        _ => return Ok(()),
    };
    Err(format!("the module flag `{}` must be {wanted}", flag.key))
}

pub(super) fn has_uncommon_flags(unit: Unit<'_>) -> bool {
    flags(unit).any(|flag| !COMMON_FLAGS.contains(&flag.key))
}

pub(super) fn has_linker_options(unit: Unit<'_>) -> bool {
    (LINKER_METADATA.iter()).any(|name| !unit.named_metadata(name).is_empty())
}

/// Drops the options that a module has for the system's linker.
pub(crate) fn forget_linker_options(module: &Module<'_>) {
    for name in LINKER_METADATA {
        Unit::of(module).clear_named_metadata(name);
    }
}

/// Drops the flag that replaces the platform's stack alignment, as `clang -mstack-alignment` writes.
pub(crate) fn forget_stack_alignment(module: &Module<'_>) {
    let unit = Unit::of(module);
    let (dropped, kept): (Vec<_>, Vec<_>) =
        flags(unit).partition(|flag| flag.key == STACK_ALIGNMENT);
    if !dropped.is_empty() {
        unit.clear_named_metadata(FLAGS);
        for flag in kept {
            unit.add_named_metadata(FLAGS, Some(flag.node.as_metadata().into()));
        }
    }
}
