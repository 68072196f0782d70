//! `rust T (…) { … }`: Rust code that runs in the middle of a fragment.

use inkwell::builder::Builder;
use ir_model::{Head, TypeId};

use super::class::{Class, Outputs};
use super::role::{Operand, Splice};
use crate::Error;
use crate::emit::Emitter;
use crate::emit::code::{BodyWriter, Tail, Values};
use crate::emit::failure::{Failure, Result, bail};
use crate::emit::splice::{SpliceValue, Spliced};
use crate::llvm::ir::{Build, Cursor, Val};

/// What a hole's block may evaluate to.
#[diagnostic::on_unimplemented(
    message = "a `rust` block cannot evaluate to `{Self}`",
    label = "expected an inkwell value, a Rust number, `()`, or an `Option` of one of these",
    note = "`None` says that the code diverged; if this is a `Result`, add `?`"
)]
pub trait Outcome<'ctx> {
    /// The class of its value.
    type Class: Default;

    /// None if the code diverged.
    fn outcome(&self) -> Option<Splice<'ctx, Self::Class>>;
}

#[diagnostic::do_not_recommend]
impl<'ctx, T: Operand<'ctx>> Outcome<'ctx> for T {
    type Class = T::Class;

    fn outcome(&self) -> Option<Splice<'ctx, T::Class>> {
        Some(self.splice())
    }
}

#[diagnostic::do_not_recommend]
impl<'ctx, T: Outcome<'ctx>> Outcome<'ctx> for Option<T> {
    type Class = T::Class;

    fn outcome(&self) -> Option<Splice<'ctx, T::Class>> {
        self.as_ref()?.outcome()
    }
}

#[diagnostic::do_not_recommend]
impl<'ctx> Outcome<'ctx> for () {
    type Class = ();

    fn outcome(&self) -> Option<Splice<'ctx, ()>> {
        Some(Splice::new(SpliceValue::Skipped))
    }
}

/// Names `!`, the type of a block that always returns or panics, which stable Rust cannot spell.
pub trait Returns {
    /// What the function returns.
    type Output;
}

impl<T> Returns for fn() -> T {
    type Output = T;
}

#[diagnostic::do_not_recommend]
impl<'ctx> Outcome<'ctx> for <fn() -> ! as Returns>::Output {
    type Class = super::class::Basic;

    fn outcome(&self) -> Option<Splice<'ctx, Self::Class>> {
        *self
    }
}

/// A hole that is running.
pub struct Hole<'ctx> {
    site: u32,
    /// The labels that it may branch to, and what branched to them before.
    labels: Values<'ctx>,
    earlier: Vec<Val<'ctx>>,
    /// The instructions that the builder stood between.
    previous: Option<Val<'ctx>>,
    tail: Option<Tail<'ctx>>,
}

impl<'ctx> Emitter<'ctx> {
    /// Gives a hole's inputs, unless it is unreachable or there has been an error.
    pub fn enter_hole<T>(
        &mut self,
        builder: &Builder<'ctx>,
        site: u32,
        operands: &[i32],
        convert: impl FnOnce(&mut Outputs<'_, 'ctx>) -> Result<T, Error>,
    ) -> Option<(Hole<'ctx>, T)> {
        let (hole, values) = self.write(builder, |writer| enter(writer, site, operands))??;
        self.step(|_| convert(&mut Outputs::of(&values)).map_err(Failure::Error))
            .map(|inputs| (hole, inputs))
    }

    /// Ends a hole of type `void`, whatever it evaluated to.
    pub fn leave_void_hole<C: Default>(
        &mut self,
        builder: &Builder<'ctx>,
        hole: Hole<'ctx>,
        outcome: Option<Splice<'ctx, C>>,
    ) -> C {
        let outcome = outcome.map(|splice| splice.value);
        self.write(builder, |writer| leave(writer, hole, outcome));
        C::default()
    }

    /// Ends a hole that has a value.
    pub fn leave_hole<C: Class<'ctx>>(
        &mut self,
        builder: &Builder<'ctx>,
        hole: Hole<'ctx>,
        outcome: Option<Splice<'ctx, C>>,
    ) -> C {
        self.leave_void_hole(builder, hole, outcome)
    }
}

fn enter<'ctx>(
    writer: &mut BodyWriter<'_, 'ctx>,
    site: u32,
    operands: &[i32],
) -> Result<Option<(Hole<'ctx>, Values<'ctx>)>> {
    let head = &writer.site(site).head;
    writer.if_reachable(head, |writer| {
        let (values, tail) = (writer.plain_operands(operands)?, writer.track_tail()?);
        let label = writer.items.context.label_type();
        let labels = values.iter().copied().filter(|value| value.ty() == label);
        let labels: Values<'ctx> = labels.collect();
        writer.body.holes_have_labels |= !labels.is_empty();
        writer.body.enter_rust(writer.builder);
        let hole = Hole {
            site,
            earlier: labels
                .iter()
                .flat_map(|label| label.predecessors())
                .collect(),
            labels,
            previous: writer.body.location.and_then(|_| previous(writer)),
            tail,
        };
        Ok((hole, values))
    })
}

fn previous<'ctx>(writer: &BodyWriter<'_, 'ctx>) -> Option<Val<'ctx>> {
    Cursor::of(writer.builder)?.previous()
}

/// Restores the builder's debug location, unless it had none or the hole only set a new one.
fn restore_location<'ctx>(writer: &BodyWriter<'_, 'ctx>, hole: &Hole<'ctx>, head: &Head) {
    let (build, before) = (Build(writer.builder), writer.body.location);
    let only_sets = || head.ty == TypeId::VOID && previous(writer) == hole.previous;
    if before.is_some() && build.location() != before && !only_sets() {
        build.set_location(before);
    }
}

fn leave<'ctx>(
    writer: &mut BodyWriter<'_, 'ctx>,
    hole: Hole<'ctx>,
    outcome: Option<SpliceValue<Spliced<'ctx>>>,
) -> Result<()> {
    let head = &writer.site(hole.site).head;
    writer.resume(hole.tail.as_ref())?;
    restore_location(writer, &hole, head);
    if !hole.labels.is_empty() {
        writer.note_added_block(writer.body.block);
    }
    for from in hole
        .labels
        .iter()
        .flat_map(|label| label.predecessors())
        .filter(|from| !hole.earlier.contains(from))
    {
        writer.note_added_block(from);
    }
    writer.if_reachable(head, |writer| match outcome {
        Some(SpliceValue::One(value)) if head.ty != TypeId::VOID => {
            take_value(writer, head, &value)
        }
        Some(_) => Ok(()),
        None => Err(Failure::Unreachable),
    })?;
    Ok(())
}

fn take_value<'ctx>(
    writer: &mut BodyWriter<'_, 'ctx>,
    head: &Head,
    value: &Spliced<'ctx>,
) -> Result<()> {
    let what = || "the value of this `rust` block".to_owned();
    let ty = writer.items.written_type(head.ty)?;
    let value = match value {
        &Spliced::Value(value) => writer.items.check_spliced(value, ty, &what)?,
        Spliced::Data(data) if let Some(ty) = ty.or(writer.items.rust_type(data)) => {
            writer.items.data(data, ty, &what)?
        }
        _ => bail!("{} has no type; write one in place of `_`", what()),
    };
    writer.bind_existing(head, value)
}
