//! Fragments: the Rust types that can be spliced in and come out, and the calls that only a
//! fragment's expansion makes.

pub mod class;
mod definition;
mod function;
mod global;
mod hole;
pub mod layout;
pub mod repeat;
pub mod role;
mod tuple;

use inkwell::builder::Builder;
use inkwell::module::Module;
use ir_model::SpliceId;
use ir_model::plan::Plan;

use self::class::{Class, Outputs};
pub use self::hole::Outcome;
use self::role::Splice;
pub use self::tuple::Outcomes;
use crate::Error;
use crate::emit::code::{Body, BodyWriter, Values, is_past_terminator};
use crate::emit::failure::{Failure, Result, bail, invalid};
use crate::emit::items::Items;
use crate::emit::splice::{SpliceValue, Spliced};
use crate::emit::{Emitter, LazyPlan, State};
use crate::llvm::ir::{Build, Ctx, Unit, Val};

/// Lets the user's expression deref to a builder.
#[inline]
pub fn builder<'a, 'ctx>(builder: &'a Builder<'ctx>) -> &'a Builder<'ctx> {
    builder
}

/// Lets the user's expression deref to a module.
#[inline]
pub fn module<'a, 'ctx>(module: &'a Module<'ctx>) -> &'a Module<'ctx> {
    module
}

impl<'ctx> Emitter<'ctx> {
    /// Starts a fragment where the builder stands.
    pub fn at(plan: &'static LazyPlan, builder: &Builder<'ctx>) -> Self {
        let plan = plan.get();
        match position_of(builder) {
            Err(failure) => Self(Err(failure.at(plan, plan.line))),
            // Nothing changes this emitter on its way out, so it is built in the caller's frame.
            Ok(position) if plan.scopes[0].labels.len() == 1 => Self::in_block(plan, position),
            Ok(position) => Self::with_new_blocks(plan, position),
        }
    }

    #[inline(always)]
    fn in_block(plan: &'static Plan, position: Position<'ctx>) -> Self {
        let Position {
            context,
            unit,
            function,
            block,
        } = position;
        // Nothing that may panic follows the items, or they would be built apart and copied.
        let scope = &plan.scopes[0];
        let label = scope.labels[0];
        let mut items = Items::in_context(plan, unit, context, true);
        items.function = Some(function);
        Self::new(items, Some(Body::new(scope, function, label, block)))
    }

    #[inline(never)]
    fn with_new_blocks(plan: &'static Plan, position: Position<'ctx>) -> Self {
        let mut emitter = Self::in_block(plan, position);
        if let Ok(State {
            body: Some(body), ..
        }) = &mut emitter.0
        {
            body.bind_labels(std::iter::repeat_with(|| {
                position.context.append_block(position.function)
            }));
        }
        emitter
    }

    /// Prepares for a splice that runs Rust code, and gives whether it should run: it is reachable, and
    /// there has been no error.
    #[inline]
    pub fn enter_splice(&mut self, builder: &Builder<'ctx>) -> bool {
        match &mut self.0 {
            Ok(State {
                body: Some(body), ..
            }) => body.enter_rust(builder),
            Ok(state) => !state.items.is_declared(),
            Err(_) => false,
        }
    }

    /// Takes the value of a splice, and gives its class.
    #[inline]
    pub fn splice<C: Default>(&mut self, id: u32, splice: Splice<'ctx, C>) -> C {
        if let Ok(state) = &mut self.0 {
            let (id, items) = (SpliceId(id), &mut state.items);
            match splice.value {
                SpliceValue::One(Spliced::Value(value)) => items.splices.push_value(id, value),
                SpliceValue::One(Spliced::Type(ty)) => items.splices.push_type(id, ty),
                other => {
                    items.set_splice(id, other);
                    return C::default();
                }
            }
            // It owns nothing, which its destructor is slow to find out.
            std::mem::forget(splice);
        }
        C::default()
    }

    /// Checks where such a splice left the builder, and restores the debug location. `site` is its instruction.
    pub fn leave_splice(&mut self, builder: &Builder<'ctx>, site: u32) {
        self.write(builder, |writer| {
            writer.site(site);
            if Build(builder).location() != writer.body.location {
                Build(builder).set_location(writer.body.location);
            }
            writer.resume(None)
        });
    }

    /// Ends a fragment of one instruction, with its value.
    #[inline]
    pub fn finish_instruction<C: Class<'ctx>>(
        &mut self,
        builder: &Builder<'ctx>,
        class: C,
    ) -> Result<C::Value, Error> {
        let value = self.last(builder).and_then(|last| {
            self.step(|_| Outputs::of(&[last]).take(class).map_err(Failure::Error))
        });
        self.or_error(value)
    }

    #[inline]
    fn last(&mut self, builder: &Builder<'ctx>) -> Option<Val<'ctx>> {
        self.write(builder, |writer| {
            writer.finish()?;
            writer.body.last.ok_or_else(not_built)
        })
    }

    /// Ends a fragment that yields nothing.
    pub fn finish(&mut self, builder: &Builder<'ctx>) -> Result<(), Error> {
        let finished = self.write(builder, |writer| writer.finish());
        self.or_error(finished)
    }

    /// Ends a fragment with `yield`.
    #[inline]
    pub fn yield_values<T>(
        &mut self,
        builder: &Builder<'ctx>,
        site: u32,
        operands: &[i32],
        convert: impl FnOnce(&mut Outputs<'_, 'ctx>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let values = self.write(builder, |writer| yielded(writer, site, operands));
        let values = values.and_then(|values| {
            self.step(|_| convert(&mut Outputs::of(&values)).map_err(Failure::Error))
        });
        self.or_error(values)
    }

    /// Ends a fragment with `yield?`. A block that is never reached is ended, as diverging code is.
    pub fn yield_if_reached<T>(
        &mut self,
        builder: &Builder<'ctx>,
        site: u32,
        operands: &[i32],
        convert: impl FnOnce(&mut Outputs<'_, 'ctx>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        if self.write(builder, |writer| Ok(writer.is_reached())) == Some(true) {
            return self
                .yield_values(builder, site, operands, convert)
                .map(Some);
        }
        self.write(builder, |writer| writer.diverge());
        self.finish(builder).map(|()| None)
    }

    /// The last step's value, or else the emitter's error.
    #[inline]
    fn or_error<T>(&self, value: Option<T>) -> Result<T, Error> {
        value.ok_or_else(|| self.error())
    }

    #[cold]
    fn error(&self) -> Error {
        let error = self.0.as_ref().err();
        error
            .expect("a step that gives no value has failed")
            .clone()
    }
}

#[cold]
fn not_built() -> Failure {
    invalid!("a splice ended the block, so this instruction was not built")
}

fn yielded<'ctx>(
    writer: &mut BodyWriter<'_, 'ctx>,
    site: u32,
    operands: &[i32],
) -> Result<Values<'ctx>> {
    let line = writer.site(site).line;
    let values = writer.plain_operands(operands)?;
    writer.finish()?;
    writer.items.line = line;
    Ok(values)
}

/// The block that a builder adds to, and all that it is in.
#[derive(Clone, Copy)]
struct Position<'ctx> {
    context: Ctx<'ctx>,
    unit: Unit<'ctx>,
    function: Val<'ctx>,
    block: Val<'ctx>,
}

#[inline]
fn position_of<'ctx>(builder: &Builder<'ctx>) -> Result<Position<'ctx>> {
    let block = Build(builder).block();
    let block = block
        .ok_or_else(|| invalid!("the builder has no position; call `position_at_end` first"))?;
    let function = block
        .function()
        .ok_or_else(|| invalid!("the builder's block is in no function"))?;
    let unit = function.unit();
    let context = unit.context();
    if !Build(builder).is_for(context) {
        bail!("the builder's block belongs to another context");
    }
    if is_past_terminator(builder, block) {
        let block = match &block.name()[..] {
            [] => "its block".to_owned(),
            name => format!("`%{}`", name.escape_ascii()),
        };
        bail!("the builder stands after the terminator of {block}, where nothing can go");
    }
    Ok(Position {
        context,
        unit,
        function,
        block,
    })
}
