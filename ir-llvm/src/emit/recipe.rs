//! A whole module, ready to be built in any context.

use inkwell::builder::Builder;
use inkwell::context::{AsContextRef, Context};
use inkwell::module::Module;
use ir_model::plan::Plan;
use ir_model::{GlobalKind, Id, SpliceId};

use super::failure::{Failure, Result, c_string};
use super::items::{Items, has_old_conventions};
use super::lines::LineTables;
use super::splice::{Argument, Spliced};
use super::{Emitter, LazyPlan, State};
use crate::llvm::ir::{Ctx, Unit, scratch};
use crate::llvm::upgrade::upgrade;
use crate::{Error, ErrorKind};

/// A function of the expansion, which makes some of a module's calls.
type Part = for<'ctx> fn(&mut Emitter<'ctx>, &Builder<'ctx>);

/// A module's tables, the values of its splices, and the calls that build its code.
#[derive(Clone)]
pub struct Recipe {
    name: &'static str,
    plan: &'static Plan,
    /// The plan as the macro wrote it, if it did.
    encoded: Option<&'static [u8]>,
    arguments: Vec<Argument>,
    /// Empty if the plan has the steps.
    parts: &'static [Part],
    omits_hints: bool,
}

/// What a build adds to the IR.
#[derive(Clone, Copy, Default)]
pub(crate) struct Setting<'a> {
    /// A triple and a layout, each used unless the IR has its own. Default alignments follow the layout.
    pub(crate) target: Option<(&'a str, &'a str)>,
    /// Whether to add line tables.
    pub(crate) lines: bool,
}

impl Recipe {
    /// `parts` make a call for each step that was taken out of the plan, in order.
    pub fn new(
        name: &'static str,
        plan: &'static LazyPlan,
        arguments: &[Argument],
        parts: &'static [Part],
    ) -> Self {
        Self {
            name,
            plan: plan.get(),
            encoded: Some(plan.bytes),
            arguments: arguments.to_vec(),
            parts,
            omits_hints: false,
        }
    }

    /// A module that has no splices, and whose plan has its steps.
    pub fn from_plan(name: &'static str, plan: &'static Plan) -> Self {
        Self {
            name,
            plan,
            encoded: None,
            arguments: Vec::new(),
            parts: &[],
            omits_hints: false,
        }
    }

    /// The same module without what only the optimiser reads.
    pub(crate) fn without_hints(&self) -> Self {
        Self {
            omits_hints: true,
            ..self.clone()
        }
    }

    pub(crate) fn name(&self) -> &'static str {
        self.name
    }

    /// Roughly how many instructions each function has.
    pub(crate) fn function_sizes(&self) -> Vec<usize> {
        (self.plan.scopes.iter().map(|it| it.locals.len())).collect()
    }

    /// Bytes that differ whenever the module does.
    pub(crate) fn key(&self) -> Vec<u8> {
        let mut key = format!("{:?}", self.arguments).into_bytes();
        match self.encoded {
            Some(bytes) => key.extend_from_slice(bytes),
            None => key.append(&mut self.plan.to_bytes()),
        }
        key
    }

    /// The module as the IR has it, verified.
    pub fn build<'ctx>(&self, context: &'ctx Context) -> Result<Module<'ctx>, Error> {
        self.verified(self.emit(context, &Setting::default())?)
    }

    /// The module, not yet verified.
    pub(crate) fn emit<'ctx>(
        &self,
        context: impl AsContextRef<'ctx>,
        setting: &Setting<'_>,
    ) -> Result<Module<'ctx>, Error> {
        let context = Ctx::of(context);
        // An upgrade makes each struct anew, so their names must still be free in `context`.
        if !self.plan.tables.types.structs.is_empty() && self.may_be_outdated() {
            let other = Context::create();
            if let (module, true) = self.emit_as_written(Ctx::of(&other), setting, true)? {
                return self.upgraded(module, context, setting);
            }
        }
        match self.emit_as_written(context, setting, true)? {
            (module, true) => self.upgraded(module, context, setting),
            (module, false) => Ok(module),
        }
    }

    /// Only building its calls tells whether an intrinsic that is not declared is outdated.
    fn may_be_outdated(&self) -> bool {
        let globals = self.plan.tables.globals.iter().map(|(_, global)| global);
        let mut intrinsics = globals.filter(|it| it.name.is_reserved()).peekable();
        let has_old_conventions = has_old_conventions(&self.plan.tables);
        if has_old_conventions || intrinsics.peek().is_none() {
            return has_old_conventions;
        }
        let context = Context::create();
        let module = context.create_module("");
        let mut items = self.items(&module);
        intrinsics.any(|global| {
            matches!(global.kind, GlobalKind::Undefined)
                || items.check_intrinsic_declaration(global).is_err()
                || items.is_outdated
        })
    }

    /// Also gives whether LLVM must upgrade the module.
    fn emit_as_written<'ctx>(
        &self,
        context: Ctx<'ctx>,
        setting: &Setting<'_>,
        with_flags: bool,
    ) -> Result<(Module<'ctx>, bool), Error> {
        let context = context.inkwell();
        let (module, builder) = (context.create_module(self.name), context.create_builder());
        let lines = setting
            .lines
            .then(|| Box::new(LineTables::new(&module, self.plan)));
        let mut emitter = Emitter(Ok(State {
            body: None,
            items: self.items(&module),
            lines,
        }));
        emitter.step(|state| {
            self.add_header(state.items.unit, setting)
                .and_then(|()| state.items.add_globals())
        });
        for part in self.parts {
            part(&mut emitter, &builder);
        }
        emitter.replay(&builder, 0, self.plan.steps.len());
        emitter.step(|state| {
            state.finish_body(&builder)?;
            state
                .items
                .add_named_metadata(|name| with_flags || name != b"llvm.module.flags")
        });
        let is_outdated = emitter.0?.items.is_outdated || has_old_conventions(&self.plan.tables);
        if setting.lines {
            LineTables::add_version(&module);
        }
        Ok((Unit::renew(module), is_outdated))
    }

    fn items<'ctx>(&self, module: &Module<'ctx>) -> Items<'ctx> {
        let mut items = Items::new(self.plan, Unit::of(module), false);
        items.omits_hints = self.omits_hints;
        for (index, argument) in self.arguments.iter().enumerate() {
            items.set_splice(SpliceId::new(index), argument.0.clone().map(Spliced::Data));
        }
        items
    }

    fn add_header(&self, unit: Unit<'_>, setting: &Setting<'_>) -> Result<()> {
        let tables = &self.plan.tables;
        let (triple, layout) = setting.target.unzip();
        let stated = |text: &'static Option<ir_model::Text>| {
            text.as_ref()
                .map(|text| &text.bytes[..])
                .filter(|text| !text.is_empty())
        };
        if let Some(triple) = stated(&tables.triple).or(triple.map(str::as_bytes)) {
            unit.set_triple(&c_string(triple)?);
        }
        if let Some(layout) = stated(&tables.layout).or(layout.map(str::as_bytes)) {
            scratch::check_layout(unit.context(), layout)
                .map_err(|reason| Failure::unsupported(format_args!("this layout ({reason})")))?;
            unit.set_layout(&c_string(layout)?);
        }
        if let Some(name) = &tables.source_filename {
            unit.set_source_filename(&name.bytes);
        }
        for line in &tables.assembly {
            // From LLVM 23, the parser keeps an empty line.
            let end: &[u8] = if cfg!(llvm_at_least = "23") {
                b"\n"
            } else {
                b""
            };
            unit.append_assembly(&[&line.bytes, end].concat());
        }
        Ok(())
    }

    fn upgraded<'ctx>(
        &self,
        module: Module<'_>,
        context: Ctx<'ctx>,
        setting: &Setting<'_>,
    ) -> Result<Module<'ctx>, Error> {
        // LLVM aborts when it reads a broken module that has this flag, so it first reads one without.
        if module.get_flag("Debug Info Version").is_some() {
            let (other, mut plain) = (Context::create(), *setting);
            plain.lines = false;
            let (unflagged, _) = self.emit_as_written(Ctx::of(&other), &plain, false)?;
            self.verified(self.upgraded(unflagged, Ctx::of(&other), &plain)?)?;
        }
        upgrade(module, context).map_err(|reason| self.refused(&reason))
    }

    fn verified<'ctx>(&self, module: Module<'ctx>) -> Result<Module<'ctx>, Error> {
        module
            .verify()
            .map_err(|reason| self.refused(&reason.to_string()))?;
        Ok(module)
    }

    fn refused(&self, reason: &str) -> Error {
        let (name, reason) = (self.name, reason.trim_end());
        let message = format!("LLVM refuses the module `{name}`: {reason}");
        Error::new(ErrorKind::Invalid, message)
    }
}
