//! Merges modules into one.

use inkwell::module::Module;
use inkwell::values::FunctionValue;

use crate::error::{Error, ErrorKind};
use crate::llvm::{self, ir::Val};

/// Merges `next` into `whole`.
pub(crate) fn link<'ctx>(whole: &Module<'ctx>, next: Module<'ctx>) -> Result<(), Error> {
    let name = next.get_name().to_string_lossy().into_owned();
    let failed = |reason| {
        Error::new(
            ErrorKind::Link,
            format!("cannot link module `{name}`: {reason}"),
        )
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
