//! `define` and `declare` in the user's module.

use inkwell::builder::Builder;
use inkwell::module::Module;
use inkwell::values::FunctionValue;
use ir_model::{Global, GlobalId, GlobalKind};

use super::definition::{self, Origin, PendingDefinition};
use super::global::find;
use crate::Error;
use crate::emit::failure::{Result, bail, c_string};
use crate::emit::items::Items;
use crate::emit::{Emitter, LazyPlan, State};
use crate::llvm::ir::{Build, Class, Slot, Unit, Val};

/// A function whose header has been built.
pub struct FunctionHeader<'ctx> {
    function: Val<'ctx>,
    /// Set while a body is being written.
    pending: Option<PendingDefinition<'ctx>>,
}

impl<'ctx> Emitter<'ctx> {
    /// Starts a `define` or a `declare`.
    pub fn in_module(plan: &'static LazyPlan, module: &Module<'ctx>) -> Self {
        Self::new(Items::new(plan.get(), Unit::of(module), true), None)
    }

    /// Finds or adds the function. If the body that follows is wanted, the builder moves into it.
    pub fn header(&mut self, builder: &Builder<'ctx>) -> Option<FunctionHeader<'ctx>> {
        self.step(|state| header(state, builder))
    }

    /// Ends a `define` or a `declare`, and puts the builder back.
    pub fn finish_function(
        &mut self,
        builder: &Builder<'ctx>,
        header: Option<FunctionHeader<'ctx>>,
    ) -> Result<FunctionValue<'ctx>, Error> {
        self.step(|state| state.finish_body(builder));
        let function = header.and_then(|FunctionHeader { function, pending }| {
            if let Some(pending) = pending {
                pending.restore(builder);
                self.step(|state| {
                    state.items.line = state.items.plan.line;
                    pending.commit(state.body.as_ref().is_some_and(|body| body.has_run_rust()))
                })?;
            }
            function.as_function()
        });
        self.or_error(function.filter(|_| self.0.is_ok()))
    }
}

fn header<'ctx>(state: &mut State<'ctx>, builder: &Builder<'ctx>) -> Result<FunctionHeader<'ctx>> {
    let (plan, items) = (state.items.plan, &mut state.items);
    let id = plan.tables.order[0];
    let bodiless = |function| FunctionHeader {
        function,
        pending: None,
    };
    if items.declare_if_intrinsic(id)? {
        return items.global(id).map(bodiless);
    }
    let Some(scope) = plan.scopes.first() else {
        return declare(items, id).map(bodiless);
    };
    if !Build(builder).is_for(items.context) {
        bail!("the builder and the module belong to different contexts");
    }

    let (function, origin) = find_or_add(items, id)?;
    if origin == Origin::Defined && !definition::should_compare(function, plan)? {
        return Ok(bodiless(function));
    }
    if origin == Origin::Defined || function.is_used() {
        check_convention(function, convention(&plan.tables.globals[id]))?;
    }
    let copied = function.is_used().then(|| by_value(function));
    let pending = PendingDefinition::new(function, origin, plan, builder)?;
    items.bind_global(id, pending.body());
    items.add_blocks(scope, pending.body());
    items.complete(id)?;
    if copied.is_some_and(|copied| copied != by_value(function)) {
        bail!(
            "`@{}` is in use already, so this cannot add `byval`; write that in its declaration too",
            function.name_text()
        );
    }
    state.start_body(builder, 0)?;
    state.items.bind_global(id, function);
    // The location is in another function's scope.
    Build(builder).set_location(None);
    Ok(FunctionHeader {
        function,
        pending: Some(pending),
    })
}

fn declare<'ctx>(items: &mut Items<'ctx>, id: GlobalId) -> Result<Val<'ctx>> {
    let written = convention(&items.plan.tables.globals[id]);
    let (function, origin) = find_or_add(items, id)?;
    if origin == Origin::New {
        (items.complete(id)).inspect_err(|_| definition::free_name(function))?;
    } else if written != 0 {
        check_convention(function, written)?;
    }
    Ok(function)
}

/// The function of this name in the module, which must have this type.
fn find_or_add<'ctx>(items: &mut Items<'ctx>, id: GlobalId) -> Result<(Val<'ctx>, Origin)> {
    let global = &items.plan.tables.globals[id];
    let (ty, name) = (items.ty(global.ty)?, c_string(items.symbol(&global.name)?)?);
    let (function, origin) = match find(items, &name, Class::Function, ty)? {
        Some(found) if found.entry_block().is_some() => (found, Origin::Defined),
        Some(found) => (found, Origin::Declared),
        None => match definition::reclaim_name(items.unit, &name, ty) {
            Some(function) => (function, Origin::New),
            None => (items.declare(id)?, Origin::New),
        },
    };
    items.bind_global(id, function);
    Ok((function, origin))
}

fn convention(global: &Global) -> u32 {
    match &global.kind {
        GlobalKind::Function(function) => function.convention,
        _ => 0,
    }
}

/// A call whose convention is not its callee's is undefined behaviour.
fn check_convention(function: Val<'_>, written: u32) -> Result<()> {
    match function.function_convention() {
        own if own == written => Ok(()),
        own => bail!(
            "this has the convention `cc {written}`, but the module's `@{}` has `cc {own}`; write the same in both",
            function.name_text()
        ),
    }
}

/// Whether each parameter is `byval`, which makes existing calls pass a copy.
fn by_value(function: Val<'_>) -> Vec<bool> {
    let byval = |index| function.named_attribute(Slot::Param(index), "byval");
    (0..function.param_count())
        .map(|index| byval(index).is_some())
        .collect()
}
