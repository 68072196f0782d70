//! Merges modules into one.

use inkwell::module::{Linkage, Module};
use inkwell::values::FunctionValue;

use crate::codegen::Snapshot;
use crate::error::{Error, ErrorKind};
use crate::llvm;
use crate::llvm::ir::{Unit, Val};

/// The most modules that are linked into one in turn. LLVM's C API scans the whole target for each link,
/// which is quadratic, so more than this are first merged in batches.
const FAN_IN: usize = 16;

/// Restores a module for linking.
type Load<'a, 'ctx> = &'a dyn Fn(&Snapshot) -> Result<Module<'ctx>, Error>;

/// Merges the modules, of which there is at least one, in their order.
pub(super) fn link_all<'ctx>(
    copies: &[Snapshot],
    load: Load<'_, 'ctx>,
) -> Result<Module<'ctx>, Error> {
    link_batch(copies, load, true)
}

/// A batch `is_first` if no module comes before it.
fn link_batch<'ctx>(
    copies: &[Snapshot],
    load: Load<'_, 'ctx>,
    is_first: bool,
) -> Result<Module<'ctx>, Error> {
    if let [only] = copies {
        return load(only);
    }
    let size = copies.len().div_ceil(FAN_IN);
    let whole = link_batch(&copies[..size], load, is_first)?;
    for batch in copies[size..].chunks(size) {
        let next = link_batch(batch, load, false)?;
        let anchor = (!is_first).then(|| anchor_discardable(&next));
        merge(&whole, next, batch.len())?;
        if let Some(anchor) = anchor.and_then(|name| whole.get_global(&name)) {
            anchor.set_linkage(Linkage::Private);
        }
    }
    Ok(whole)
}

/// The linker drops some definitions if nothing uses them yet, but an earlier batch may. So this adds a global that
/// uses them all, and gives its name. Once that is private, the next link drops it.
fn anchor_discardable(module: &Module<'_>) -> String {
    use Linkage::{AvailableExternally, LinkOnceAny, LinkOnceODR};
    let globals = Unit::of(module).globals().into_iter().map(Val::as_global);
    let addresses: Vec<_> = globals
        .filter(|it| {
            matches!(
                it.get_linkage(),
                AvailableExternally | LinkOnceAny | LinkOnceODR
            )
        })
        .map(|it| it.as_pointer_value().into())
        .collect();
    let list = module.get_context().const_struct(&addresses, false);
    let anchor = module.add_global(list.get_type(), None, "ir.anchor");
    anchor.set_initializer(&list);
    anchor.get_name().to_string_lossy().into_owned()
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
