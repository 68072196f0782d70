//! A whole module, ready to be built in any context.

use std::sync::Arc;

use inkwell::builder::Builder;
use inkwell::context::Context;
use inkwell::module::Module;
use ir_core::model::{GlobalKind, Id, SpliceId};
use ir_core::plan::{Plan, Step};

use super::fault::{Fault, Made, c_string};
use super::items::Items;
use super::lines::Lines;
use super::splice::{Argument, Spliced};
use super::{Emitter, LazyPlan, Work};
use crate::llvm::ir::{Ctx, Unit, scratch};
use crate::{Error, ErrorKind};

type Calls = dyn for<'ctx> Fn(&mut Emitter<'ctx>, &Builder<'ctx>) + Send + Sync + std::panic::RefUnwindSafe;

/// A module's tables, the values of its splices, and the calls that build its code.
#[derive(Clone)]
pub struct Recipe {
    name: &'static str,
    plan: &'static Plan,
    arguments: Vec<Argument>,
    calls: Arc<Calls>,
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
    /// `parts` build the code, in order. rustc is quicker on many short functions than on a long one.
    pub fn new(
        name: &'static str,
        plan: &'static LazyPlan,
        arguments: &[Argument],
        parts: &'static [for<'ctx> fn(&mut Emitter<'ctx>, &Builder<'ctx>)],
    ) -> Self {
        let calls: Arc<Calls> = Arc::new(move |emitter, builder| parts.iter().for_each(|part| part(emitter, builder)));
        Self { name, plan: plan.get(), arguments: arguments.to_vec(), calls }
    }

    /// Makes the calls that the macro would write for these steps. It is for tests that generate IR.
    pub fn from_steps(plan: &'static Plan, steps: Vec<Step>) -> Self {
        let calls: Arc<Calls> = Arc::new(move |emitter, builder| {
            for step in &steps {
                match step {
                    Step::Body(index) => emitter.body(builder, *index),
                    Step::Block(label) => emitter.block(builder, label.0),
                    Step::Instruction { opcode, site, operands, .. } => emitter.instruction(builder, *opcode, *site, operands),
                }
            }
        });
        Self { name: "module", plan, arguments: Vec::new(), calls }
    }

    /// The module as the IR has it, verified.
    pub fn build<'ctx>(&self, context: &'ctx Context) -> Result<Module<'ctx>, Error> {
        self.verified(self.emit(context, &Setting::default())?)
    }

    /// The module, not yet verified.
    pub(crate) fn emit<'ctx>(&self, context: &'ctx Context, setting: &Setting<'_>) -> Result<Module<'ctx>, Error> {
        if !self.needs_upgrade(setting)? {
            return Ok(self.emit_as_written(context, setting, true)?.0);
        }
        // Another context keeps the structs' names free in this one.
        self.upgraded(&self.emit_as_written(&Context::create(), setting, true)?.0, context)
    }

    /// Whether the IR has old intrinsics. Then it is also seen to be valid once they are upgraded,
    /// because LLVM aborts when it reads a broken module that has a debug info version.
    fn needs_upgrade(&self, setting: &Setting<'_>) -> Result<bool, Error> {
        let is_intrinsic = |name: &ir_core::model::Name| matches!(name, ir_core::model::Name::Text(text) if text.starts_with(b"llvm."));
        let intrinsics: Vec<_> = (self.plan.tables.globals.iter())
            .filter(|(_, global)| is_intrinsic(&global.name) && !matches!(global.kind, GlobalKind::Variable(_)))
            .collect();
        if intrinsics.is_empty() {
            return Ok(false);
        }

        let (context, other) = (Context::create(), Context::create());
        let declarations = context.create_module("");
        let mut items = self.items(&declarations);
        if intrinsics.iter().all(|&(id, _)| items.declare_if_intrinsic(id).is_ok_and(|known| known)) && !items.is_outdated {
            return Ok(false);
        }
        let (trial, is_outdated) = self.emit_as_written(&other, &Setting { lines: false, ..*setting }, false)?;
        if is_outdated {
            self.verified(self.upgraded(&trial, &context)?)?;
        }
        Ok(is_outdated)
    }

    /// Also gives whether an intrinsic is outdated.
    fn emit_as_written<'ctx>(
        &self,
        context: &'ctx Context,
        setting: &Setting<'_>,
        with_flags: bool,
    ) -> Result<(Module<'ctx>, bool), Error> {
        let (module, builder) = (context.create_module(self.name), context.create_builder());
        let lines = setting.lines.then(|| Box::new(Lines::new(&module, self.plan)));
        let mut emitter = Emitter(Ok(Work { code: None, items: self.items(&module), lines }));
        emitter.step(|work| self.add_header(work.items.unit, setting).and_then(|()| work.items.add_globals()));
        (self.calls)(&mut emitter, &builder);
        emitter.step(|work| {
            work.finish_body(&builder)?;
            work.items.add_named_metadata(|name| with_flags || name != b"llvm.module.flags")
        });
        let is_outdated = emitter.0?.items.is_outdated;
        if setting.lines {
            Lines::add_version(&module);
        }
        Ok((Unit::renew(module), is_outdated))
    }

    fn items<'ctx>(&self, module: &Module<'ctx>) -> Items<'ctx> {
        let mut items = Items::new(self.plan, Unit::of(module), false);
        for (index, argument) in self.arguments.iter().enumerate() {
            items.set_splice(SpliceId::new(index), argument.0.clone().map(Spliced::Data));
        }
        items
    }

    fn add_header(&self, unit: Unit<'_>, setting: &Setting<'_>) -> Made<()> {
        let tables = &self.plan.tables;
        let (triple, layout) = setting.target.unzip();
        let stated = |text: &'static Option<ir_core::model::Text>| text.as_ref().map(|text| &text.bytes[..]).filter(|text| !text.is_empty());
        if let Some(triple) = stated(&tables.triple).or(triple.map(str::as_bytes)) {
            unit.set_triple(&c_string(triple)?);
        }
        if let Some(layout) = stated(&tables.layout).or(layout.map(str::as_bytes)) {
            scratch::check_layout(unit.context(), layout).map_err(|reason| Fault::unsupported(format_args!("this layout ({reason})")))?;
            unit.set_layout(&c_string(layout)?);
        }
        if let Some(name) = &tables.source_filename {
            unit.set_source_filename(&name.bytes);
        }
        for line in &tables.assembly {
            unit.append_assembly(&line.bytes);
        }
        Ok(())
    }

    fn upgraded<'ctx>(&self, module: &Module<'_>, context: &'ctx Context) -> Result<Module<'ctx>, Error> {
        let upgraded = scratch::upgrade(module, Ctx::of(context)).map_err(|reason| self.refused(&reason))?;
        // Reading bitcode also renames the module and modernises its layout.
        upgraded.set_name(self.name);
        Unit::of(&upgraded).set_layout(module.get_data_layout().as_str());
        Ok(Unit::renew(upgraded))
    }

    fn verified<'ctx>(&self, module: Module<'ctx>) -> Result<Module<'ctx>, Error> {
        module.verify().map_err(|reason| self.refused(&reason.to_string()))?;
        Ok(module)
    }

    fn refused(&self, reason: &str) -> Error {
        Error::new(ErrorKind::Invalid, format!("LLVM refuses the module `{}`: {}", self.name, reason.trim_end()))
    }
}
