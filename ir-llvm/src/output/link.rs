//! Merges modules into one.

use std::vec;

use inkwell::AddressSpace;
use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;
use ir_model::hash::Set;

use crate::error::{Error, ErrorKind};
use crate::llvm;
use crate::llvm::ir::{Unit, Val};

/// The most modules that are linked into one in turn. LLVM's C API scans the whole target for each link,
/// which is quadratic, so more than this are first merged in batches.
const FAN_IN: usize = 16;

/// A list whose elements the linker must keep.
const ANCHOR: &str = "ir.anchor";

/// Merges the modules, of which there is at least one, in their order.
pub(super) fn link_all(modules: Vec<Module<'_>>) -> Result<Module<'_>, Error> {
    let globals = modules.iter().flat_map(|it| Unit::of(it).globals());
    let wanted: Set<_> = globals
        .filter(|it| {
            it.as_global().is_declaration()
                || it.as_global().get_linkage() == Linkage::AvailableExternally
        })
        .map(Val::name)
        .collect();
    modules[1..].iter().for_each(|it| anchor(it, &wanted));
    let count = modules.len();
    let whole = link_batch(&mut modules.into_iter(), count)?;
    if let Some(anchor) = whole.get_global(ANCHOR).map(|it| Val::of(&it)) {
        // SAFETY: the module is a copy, and no other handle to the list is kept.
        unsafe { anchor.replace_and_delete(anchor.ty().poison()) };
    }
    Ok(whole)
}

/// The linker drops a `linkonce` definition that nothing has declared yet. This keeps those that any module wants.
fn anchor(module: &Module<'_>, wanted: &Set<Vec<u8>>) {
    let pointer = module.get_context().ptr_type(AddressSpace::default());
    let is_droppable = |it: &Val<'_>| {
        matches!(
            it.as_global().get_linkage(),
            Linkage::LinkOnceAny | Linkage::LinkOnceODR
        )
    };
    let addresses: Vec<_> = (Unit::of(module).globals().into_iter())
        .filter(|it| is_droppable(it) && wanted.contains(&it.name()))
        .map(|it| it.as_pointer().const_cast(pointer))
        .collect();
    let list = pointer.const_array(&addresses);
    let anchor = module.add_global(list.get_type(), None, ANCHOR);
    anchor.set_linkage(Linkage::Appending);
    anchor.set_initializer(&list);
}

/// Merges the next `count` modules.
fn link_batch<'ctx>(
    modules: &mut vec::IntoIter<Module<'ctx>>,
    count: usize,
) -> Result<Module<'ctx>, Error> {
    if count == 1 {
        return Ok(modules.next().expect("they have been counted"));
    }
    let size = count.div_ceil(FAN_IN);
    let whole = link_batch(modules, size)?;
    for start in (size..count).step_by(size) {
        let size = size.min(count - start);
        merge(&whole, link_batch(modules, size)?, size)?;
    }
    Ok(whole)
}

/// Merges `next` into `whole`.
pub(crate) fn link<'ctx>(whole: &Module<'ctx>, next: Module<'ctx>) -> Result<(), Error> {
    merge(whole, next, 1)
}

/// As [`link`], where `next` was merged from `count` modules and has the name of the first.
fn merge<'ctx>(whole: &Module<'ctx>, next: Module<'ctx>, count: usize) -> Result<(), Error> {
    let name = next.get_name().to_string_lossy().into_owned();
    let failed = |reason| {
        let which = match count {
            1 => format!("module `{name}`"),
            _ => format!("one of the {count} modules from `{name}` on"),
        };
        Error::new(ErrorKind::Link, format!("cannot link {which}: {reason}"))
    };
    next.get_functions()
        .try_for_each(|function| check_type(function, whole))
        .map_err(failed)?;
    match llvm::diagnostics::capture(whole, || llvm::target::link(whole, next)).map_err(failed)? {
        true => Ok(()),
        false => Err(failed("LLVM gave no reason".into())),
    }
}

/// LLVM joins functions by name alone, and a call of the wrong type is undefined behaviour.
fn check_type<'ctx>(function: FunctionValue<'ctx>, whole: &Module<'ctx>) -> Result<(), String> {
    let name = function.get_name().to_string_lossy();
    let Some(other) = whole.get_function(&name) else {
        return Ok(());
    };
    let is_local = |it| Val::of(&it).has_local_linkage();
    if function.get_type() == other.get_type() || is_local(function) || is_local(other) {
        return Ok(());
    }
    let [here, there] = [function, other].map(|it| it.get_type().print_to_string().to_string());
    // Named structs are only unified by linking, and `(...)` is C's function without a prototype.
    if [&here, &there]
        .iter()
        .any(|ty| ty.contains('%') || ty.ends_with("(...)"))
    {
        return Ok(());
    }
    Err(format!(
        "its `@{name}` has the type `{here}`, but an earlier module's has `{there}`"
    ))
}
