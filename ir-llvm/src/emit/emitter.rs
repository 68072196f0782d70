//! The calls that an expansion makes for its code.

use std::sync::OnceLock;

use inkwell::builder::Builder;
use ir_model::LocalId;
use ir_model::opcode::Opcode;
use ir_model::plan::{Plan, Step};

use super::code::{Body, BodyWriter};
use super::failure::{Failure, Result};
use super::items::Items;
use super::lines::LineTables;
use crate::Error;

/// An expansion's tables, which are decoded on first use.
#[derive(Debug)]
pub struct LazyPlan {
    pub(super) bytes: &'static [u8],
    plan: OnceLock<Box<Plan>>,
}

impl LazyPlan {
    /// Takes the bytes that the macro wrote.
    pub const fn new(bytes: &'static [u8]) -> Self {
        Self {
            bytes,
            plan: OnceLock::new(),
        }
    }

    #[inline]
    pub(crate) fn get(&'static self) -> &'static Plan {
        self.plan
            .get_or_init(|| Box::new(Plan::from_bytes(self.bytes)))
    }
}

/// Builds instructions, one for each call. After the first error, calls do nothing.
pub struct Emitter<'ctx>(pub(crate) Result<State<'ctx>, Error>);

/// The state of an emitter that has had no error.
pub(crate) struct State<'ctx> {
    /// None between bodies. It is declared first because it must be dropped before the items.
    pub(crate) body: Option<Body<'ctx>>,
    pub(crate) items: Items<'ctx>,
    pub(crate) lines: Option<Box<LineTables<'ctx>>>,
}

impl<'ctx> State<'ctx> {
    #[inline]
    pub(crate) fn writer<'a>(
        &'a mut self,
        builder: &'a Builder<'ctx>,
    ) -> Option<BodyWriter<'a, 'ctx>> {
        Some(BodyWriter {
            body: self.body.as_mut()?,
            items: &mut self.items,
            builder,
        })
    }

    /// Finishes the body that is being written, if there is one.
    pub(crate) fn finish_body(&mut self, builder: &Builder<'ctx>) -> Result<()> {
        self.writer(builder)
            .map_or(Ok(()), |mut writer| writer.finish())
    }

    /// Starts a function that has its blocks.
    pub(crate) fn start_body(&mut self, builder: &Builder<'ctx>, index: u32) -> Result<()> {
        let plan = self.items.plan;
        let scope = &plan.scopes[index as usize];
        let id = scope.function.ok_or(Failure::Unreachable)?;
        let (function, positions) = (
            self.items.global(id)?,
            self.items.param_positions(&plan.tables.globals[id])?,
        );
        self.items.function = Some(function);
        self.body = Some(Body::of_function(scope, function, &positions, builder));
        if let Some(lines) = &mut self.lines {
            lines.start_function(function, scope.line);
        }
        Ok(())
    }
}

impl<'ctx> Emitter<'ctx> {
    #[inline]
    pub(crate) fn new(items: Items<'ctx>, body: Option<Body<'ctx>>) -> Self {
        let lines = None;
        Self(Ok(State { body, items, lines }))
    }

    /// Runs `step` unless an earlier one has failed. The first error is kept for the end.
    #[inline]
    pub(crate) fn step<T>(
        &mut self,
        step: impl FnOnce(&mut State<'ctx>) -> Result<T>,
    ) -> Option<T> {
        let state = self.0.as_mut().ok()?;
        match step(state) {
            Ok(value) => Some(value),
            Err(failure) => {
                self.fail(failure);
                None
            }
        }
    }

    #[cold]
    fn fail(&mut self, failure: Failure) {
        if let Ok(state) = &self.0 {
            self.0 = Err(failure.at(state.items.plan, state.items.line));
        }
    }

    /// Runs `step` on the current body, if there is one.
    #[inline]
    pub(crate) fn write<T>(
        &mut self,
        builder: &Builder<'ctx>,
        step: impl FnOnce(&mut BodyWriter<'_, 'ctx>) -> Result<T>,
    ) -> Option<T> {
        self.step(|state| {
            state
                .writer(builder)
                .map(|mut writer| step(&mut writer))
                .transpose()
        })?
    }

    /// Makes the call for each of the plan's steps, from `start` up to `end`.
    pub fn replay(&mut self, builder: &Builder<'ctx>, start: usize, end: usize) {
        let Ok(state) = &self.0 else { return };
        let plan = state.items.plan;
        for step in &plan.steps[start..end] {
            match step {
                Step::Body(index) => self.body(builder, *index),
                Step::Block(label) => self.block(builder, label.0),
                Step::Instruction {
                    opcode,
                    site,
                    operands,
                } => self.instruction(builder, *opcode, *site, operands),
            }
        }
    }

    /// Starts a module's next function.
    pub fn body(&mut self, builder: &Builder<'ctx>, index: u32) {
        self.step(|state| {
            state
                .finish_body(builder)
                .and_then(|()| state.start_body(builder, index))
        });
    }

    /// Starts the block of a label.
    pub fn block(&mut self, builder: &Builder<'ctx>, label: u32) {
        self.write(builder, |writer| writer.start_block(LocalId(label)));
    }

    /// Builds an instruction. The indices are those of [`Step::Instruction`].
    pub fn instruction(
        &mut self,
        builder: &Builder<'ctx>,
        opcode: Opcode,
        site: u32,
        operands: &[i32],
    ) {
        self.step(|state| {
            if opcode == Opcode::Call && state.items.omits_call(operands) {
                return Ok(());
            }
            if let Some(lines) = &state.lines {
                lines.mark(builder, state.items.plan.sites[site as usize].line);
            }
            state.writer(builder).map_or(Ok(()), |mut writer| {
                writer.instruction(opcode, site, operands)
            })
        });
    }
}
