//! `@name = …` in the user's module.

use inkwell::builder::Builder;
use inkwell::values::GlobalValue;
use ir_model::GlobalKind;

use crate::Error;
use crate::emit::Emitter;
use crate::emit::failure::{Failure, Result, bail, c_string};
use crate::emit::items::Items;
use crate::llvm::ir::{Class, Val};

impl<'ctx> Emitter<'ctx> {
    /// Ends a fragment that defines or declares a variable.
    pub fn variable(&mut self, _: &Builder<'ctx>) -> Result<GlobalValue<'ctx>, Error> {
        let variable = self.step(|state| find_or_add(&mut state.items));
        self.outcome(variable.map(Val::as_global))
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
    let Some(known) = items.unit.find(&name) else {
        let new = items.declare(id)?;
        // SAFETY: it was added above, after every splice had run, and the error ends the fragment.
        let undo = |_: &Failure| unsafe { new.replace_and_delete(new.ty().poison()) };
        return items.complete(id).inspect_err(undo).map(|()| new);
    };
    let what = format!("the module's `@{}`", name.to_string_lossy());
    if known.class() != Class::Variable {
        bail!("{what} is not a variable");
    }
    if known.value_type() != ty {
        return Err(Failure::wrong_type(what, ty, known.value_type()));
    }
    items.bind_global(id, known);
    let Some(initializer) = &written.initializer else {
        return Ok(known);
    };
    let definition = (items.constant(initializer)?, written.constant);
    match known.operands().next() {
        None => items.complete(id)?,
        Some(value) if (value, known.as_global().is_constant()) == definition => {}
        Some(_) => bail!("{what} has a different definition already; give this one another name"),
    }
    Ok(known)
}
