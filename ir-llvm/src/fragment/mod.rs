//! Fragments: the Rust types that can be spliced in and come out, and the calls that only a
//! fragment's expansion makes.

pub mod class;
mod draft;
mod function;
mod hole;
pub mod layout;
pub mod repeat;
pub mod role;
mod tuple;
mod variable;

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
use crate::llvm::ir::{Build, Val};

/// Coerces a borrow of the user's place.
#[inline]
pub fn builder<'a, 'ctx>(builder: &'a Builder<'ctx>) -> &'a Builder<'ctx> {
    builder
}

/// Coerces a borrow of the user's place.
#[inline]
pub fn module<'a, 'ctx>(module: &'a Module<'ctx>) -> &'a Module<'ctx> {
    module
}

impl<'ctx> Emitter<'ctx> {
    /// Starts a fragment where the builder stands.
    pub fn at(plan: &'static LazyPlan, builder: &Builder<'ctx>) -> Self {
        let plan = plan.get();
        match place_of(builder) {
            Err(failure) => Self(Err(failure.at(plan, plan.line))),
            // Nothing changes this emitter on its way out, so it is built in the caller's frame.
            Ok((function, block)) if plan.scopes[0].labels.len() == 1 => {
                Self::in_block(plan, function, block)
            }
            Ok((function, block)) => Self::with_new_blocks(plan, function, block),
        }
    }

    #[inline(always)]
    fn in_block(plan: &'static Plan, function: Val<'ctx>, block: Val<'ctx>) -> Self {
        // Nothing that may panic follows `Items::new`, or the items would be built apart and copied.
        let scope = &plan.scopes[0];
        let label = scope.labels[0];
        let mut items = Items::new(plan, function.unit(), true);
        items.function = Some(function);
        Self::new(items, Some(Body::new(scope, function, label, block)))
    }

    #[inline(never)]
    fn with_new_blocks(plan: &'static Plan, function: Val<'ctx>, block: Val<'ctx>) -> Self {
        let mut emitter = Self::in_block(plan, function, block);
        if let Ok(State {
            code: Some(code),
            items,
            ..
        }) = &mut emitter.0
        {
            code.bind_labels(std::iter::repeat_with(|| {
                items.context.append_block(function)
            }));
        }
        emitter
    }

    /// Whether the next code is reachable, with no error so far. If not, its splices and holes do not run.
    #[inline]
    pub fn is_live(&mut self, builder: &Builder<'ctx>) -> bool {
        match &mut self.0 {
            Ok(State {
                code: Some(code), ..
            }) => code.enter_rust(builder),
            Ok(state) => !state.items.is_declared(),
            Err(_) => false,
        }
    }

    /// Takes the value of a splice, and gives the class of the values that it leads to.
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

    /// Finds the builder again after a splice, for the instruction at `site`, that may have emitted.
    pub fn resume(&mut self, builder: &Builder<'ctx>, site: u32) {
        self.write(builder, |writer| {
            writer.site(site);
            if Build(builder).location() != writer.code.location {
                Build(builder).set_location(writer.code.location);
            }
            writer.resume(None)
        });
    }

    /// Ends a fragment of one instruction, with its value.
    #[inline]
    pub fn value<C: Class<'ctx>>(
        &mut self,
        builder: &Builder<'ctx>,
        class: C,
    ) -> Result<C::Value, Error> {
        let value = self.last(builder).and_then(|last| {
            self.step(|_| Outputs::of(&[last]).take(class).map_err(Failure::Error))
        });
        self.outcome(value)
    }

    #[inline]
    fn last(&mut self, builder: &Builder<'ctx>) -> Option<Val<'ctx>> {
        self.write(builder, |writer| {
            writer.finish()?;
            writer.code.last.ok_or_else(not_built)
        })
    }

    /// Ends a fragment that yields nothing.
    pub fn finish(&mut self, builder: &Builder<'ctx>) -> Result<(), Error> {
        let finished = self.write(builder, |writer| writer.finish());
        self.outcome(finished)
    }

    /// Ends a fragment with `yield`.
    #[inline]
    pub fn give<T>(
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
        self.outcome(values)
    }

    /// Ends a fragment with `yield?`. A block that is never reached is ended, as diverging code is.
    pub fn give_if_reached<T>(
        &mut self,
        builder: &Builder<'ctx>,
        site: u32,
        operands: &[i32],
        convert: impl FnOnce(&mut Outputs<'_, 'ctx>) -> Result<T, Error>,
    ) -> Result<Option<T>, Error> {
        if self.write(builder, |writer| Ok(writer.is_reached())) == Some(true) {
            return self.give(builder, site, operands, convert).map(Some);
        }
        self.write(builder, |writer| writer.diverge());
        self.finish(builder).map(|()| None)
    }

    /// What the last step gave, or the error that kept it from giving anything.
    #[inline]
    fn outcome<T>(&self, value: Option<T>) -> Result<T, Error> {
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

/// The function and the block that a builder can add to.
#[inline]
fn place_of<'ctx>(builder: &Builder<'ctx>) -> Result<(Val<'ctx>, Val<'ctx>)> {
    let block = Build(builder).block();
    let block = block
        .ok_or_else(|| invalid!("the builder has no position; call `position_at_end` first"))?;
    let function = block
        .function()
        .ok_or_else(|| invalid!("the builder's block is in no function"))?;
    if !Build(builder).is_for(block.ty()) {
        bail!("the builder's block belongs to another context");
    }
    if is_past_terminator(builder, block) {
        let name = block.name();
        let name = name.escape_ascii();
        bail!("the builder stands after the terminator of `%{name}`, where nothing can go");
    }
    Ok((function, block))
}
