//! The one symbol that a compiled module exports: an array of its constructor or null, and then its
//! entries. Later stages may rename or replace a function, and the table follows.

use std::ffi::CStr;
use std::iter;

use inkwell::module::Module;

use crate::codegen::module_error;
use crate::llvm::ir::{Class, Unit, Val};
use crate::{Error, ErrorKind};

pub(crate) const NAME: &CStr = c"ir.table";

/// Gives the module its table.
pub(crate) fn add<'ctx>(module: &Module<'ctx>, entries: &[Val<'ctx>]) -> Result<(), Error> {
    let unit = Unit::of(module);
    let pointer = unit.context().pointer_type(0);
    if let Some(entry) = entries.iter().find(|entry| entry.ty() != pointer) {
        let problem = format!("`@{}` is not in address space 0", entry.name_text());
        return Err(module_error(ErrorKind::Unsupported, module, &problem));
    }
    if unit.find(NAME).is_some() {
        let problem = format!("the name {NAME:?} is reserved");
        return Err(module_error(ErrorKind::Link, module, &problem));
    }
    set(unit, pointer.zero(), entries);
    Ok(())
}

/// The entries of a module that has a table.
pub(crate) fn entries(unit: Unit<'_>) -> Vec<Val<'_>> {
    let array = unit.find(NAME).and_then(|table| table.operand(0));
    array.into_iter().flat_map(Val::operands).skip(1).collect()
}

/// Adds entries to the table, and gives the index of the first.
pub(crate) fn append<'ctx>(unit: Unit<'ctx>, more: &[Val<'ctx>]) -> usize {
    let constructor = unit.find(NAME).and_then(|it| it.operand(0)?.element(0));
    let old = entries(unit);
    set(
        unit,
        constructor.expect("the module has a table"),
        &[&old, more].concat(),
    );
    old.len()
}

/// Whether a constant is the table's value, or one that nothing uses any more.
pub(crate) fn is_contents(constant: Val<'_>) -> bool {
    constant.class() == Class::Aggregate && constant.users().all(|it| it.name() == NAME.to_bytes())
}

/// Replaces the table.
pub(crate) fn set<'ctx>(unit: Unit<'ctx>, constructor: Val<'ctx>, entries: &[Val<'ctx>]) {
    if let Some(old) = unit.find(NAME) {
        // SAFETY: only this file looks the table up, and it hands out the entries alone.
        unsafe { old.replace_and_delete(old.ty().poison()) };
    }
    let slots: Vec<_> = iter::once(constructor)
        .chain(entries.iter().copied())
        .collect();
    let array = constructor.ty().array_of(&slots);
    // It is not constant, since a second tier writes its own addresses into it.
    let table = unit.add_variable(NAME, array.ty(), 0);
    table.as_global().set_initializer(&array);
}
