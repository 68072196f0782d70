//! `@name = …` in the user's module, and the look-up that it shares with `define` and `declare`.

use std::ffi::CStr;

use inkwell::values::GlobalValue;
use ir_model::GlobalKind;

use crate::Error;
use crate::emit::Emitter;
use crate::emit::failure::{Failure, Result, bail, c_string, invalid};
use crate::emit::items::Items;
use crate::llvm::ir::{Class, Ty, Val};

impl<'ctx> Emitter<'ctx> {
    /// Ends a fragment that defines or declares a variable.
    pub fn finish_variable(&mut self) -> Result<GlobalValue<'ctx>, Error> {
        let variable = self.step(|state| find_or_add(&mut state.items));
        self.or_error(variable.map(Val::as_global))
    }
}

/// As with functions, a declaration can be defined later, and the same definition can be repeated.
fn find_or_add<'ctx>(items: &mut Items<'ctx>) -> Result<Val<'ctx>> {
    let id = items.plan.tables.order[0];
    let global = &items.plan.tables.globals[id];
    let GlobalKind::Variable(written) = &global.kind else {
        return Err(Failure::unsupported("an alias or an ifunc in a fragment"));
    };
    let (ty, name) = (items.ty(global.ty)?, c_string(items.symbol(&global.name)?)?);
    let Some(known) = find(items, &name, Class::Variable, ty)? else {
        let new = items.declare(id)?;
        // SAFETY: it was added above, after every splice had run, and the error ends the fragment.
        let undo = |_: &Failure| unsafe { new.replace_and_delete(new.ty().poison()) };
        return items.complete(id).inspect_err(undo).map(|()| new);
    };
    items.bind_global(id, known);
    let Some(initializer) = &written.initializer else {
        return Ok(known);
    };
    let definition = (items.constant(initializer)?, written.constant);
    let (Some(value), existing) = (known.operands().next(), known.as_global()) else {
        return items.complete(id).map(|()| known);
    };
    if (value, existing.is_constant()) != definition {
        Err(redefined(known, "definition"))
    } else if existing.get_linkage() != items.linkage(known, &global.symbol)? {
        Err(redefined(known, "linkage"))
    } else if existing.is_thread_local() != global.symbol.thread_local.is_some() {
        Err(redefined(known, "`thread_local` mode"))
    } else {
        Ok(known)
    }
}

/// The module's global of this name, if it has one. That must be of this class and type.
pub(super) fn find<'ctx>(
    items: &Items<'ctx>,
    name: &CStr,
    class: Class,
    ty: Ty<'ctx>,
) -> Result<Option<Val<'ctx>>> {
    let what = || format!("the module's `@{}`", name.to_string_lossy());
    match items.unit.find(name) {
        Some(other) if other.class() != class => match class {
            Class::Function => bail!("{} is not a function", what()),
            _ => bail!("{} is not a variable", what()),
        },
        Some(other) if other.value_type() != ty => {
            Err(Failure::wrong_type(what(), ty, other.value_type()))
        }
        found => Ok(found),
    }
}

/// The error for a second definition that differs from the first in `what`.
pub(super) fn redefined(global: Val<'_>, what: &str) -> Failure {
    invalid!(
        "the module's `@{}` has a different {what} already; give this one another name",
        global.name_text()
    )
}
