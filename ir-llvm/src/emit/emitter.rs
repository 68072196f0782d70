//! The calls that an expansion makes for its code.

use std::sync::OnceLock;

use inkwell::builder::Builder;
use ir_model::LocalId;
use ir_model::opcode::Opcode;
use ir_model::plan::Plan;

use super::code::{Code, Writer};
use super::fault::{Fault, Made};
use super::items::Items;
use super::lines::Lines;
use crate::Error;

/// An expansion's tables, which are decoded on first use.
#[derive(Debug)]
pub struct LazyPlan {
    bytes: &'static [u8],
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
pub struct Emitter<'ctx>(pub(crate) Result<Work<'ctx>, Error>);

/// An emitter that has met no error.
pub(crate) struct Work<'ctx> {
    /// None between bodies. It goes first, as dropping it may use the items.
    pub(crate) code: Option<Code<'ctx>>,
    pub(crate) items: Items<'ctx>,
    pub(crate) lines: Option<Box<Lines<'ctx>>>,
}

impl<'ctx> Work<'ctx> {
    #[inline]
    pub(crate) fn writer<'a>(&'a mut self, builder: &'a Builder<'ctx>) -> Option<Writer<'a, 'ctx>> {
        Some(Writer {
            code: self.code.as_mut()?,
            items: &mut self.items,
            builder,
        })
    }

    /// Finishes the body that is being written, if there is one.
    pub(crate) fn finish_body(&mut self, builder: &Builder<'ctx>) -> Made<()> {
        self.writer(builder)
            .map_or(Ok(()), |mut writer| writer.finish())
    }

    /// Starts a function that has its blocks.
    pub(crate) fn start_body(&mut self, builder: &Builder<'ctx>, index: u32) -> Made<()> {
        let plan = self.items.plan;
        let scope = &plan.scopes[index as usize];
        let id = scope.function.ok_or(Fault::Dead)?;
        let (function, positions) = (
            self.items.global(id)?,
            self.items.param_positions(&plan.tables.globals[id])?,
        );
        self.items.function = Some(function);
        self.code = Some(Code::of_function(scope, function, &positions, builder));
        if let Some(lines) = &mut self.lines {
            lines.start_function(function, scope.line);
        }
        Ok(())
    }
}

impl<'ctx> Emitter<'ctx> {
    /// Takes a step unless one has failed. If this one does, its error sticks.
    #[inline]
    pub(crate) fn step<T>(&mut self, step: impl FnOnce(&mut Work<'ctx>) -> Made<T>) -> Option<T> {
        let work = self.0.as_mut().ok()?;
        match step(work) {
            Ok(value) => Some(value),
            Err(fault) => {
                self.fail(fault);
                None
            }
        }
    }

    #[cold]
    fn fail(&mut self, fault: Fault) {
        if let Ok(work) = &self.0 {
            self.0 = Err(fault.at(work.items.plan, work.items.line));
        }
    }

    /// Takes a step in the body, if there is one to write.
    #[inline]
    pub(crate) fn write<T>(
        &mut self,
        builder: &Builder<'ctx>,
        step: impl FnOnce(&mut Writer<'_, 'ctx>) -> Made<T>,
    ) -> Option<T> {
        self.step(|work| {
            work.writer(builder)
                .map(|mut writer| step(&mut writer))
                .transpose()
        })?
    }

    /// Starts a module's next function.
    pub fn body(&mut self, builder: &Builder<'ctx>, index: u32) {
        self.step(|work| {
            work.finish_body(builder)
                .and_then(|()| work.start_body(builder, index))
        });
    }

    /// Starts the block of a label.
    pub fn block(&mut self, builder: &Builder<'ctx>, label: u32) {
        self.write(builder, |writer| writer.start_block(LocalId(label)));
    }

    /// Builds an instruction. The indices are those of [`Step::Instruction`](ir_model::plan::Step).
    pub fn instruction(
        &mut self,
        builder: &Builder<'ctx>,
        opcode: Opcode,
        site: u32,
        operands: &[i32],
    ) {
        self.step(|work| {
            if let Some(lines) = &work.lines {
                lines.mark(builder, work.items.plan.sites[site as usize].line);
            }
            work.writer(builder).map_or(Ok(()), |mut writer| {
                writer.instruction(opcode, site, operands)
            })
        });
    }
}
