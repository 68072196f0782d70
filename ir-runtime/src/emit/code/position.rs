//! Where the builder stands: starting blocks, following Rust code that moves it, and branching
//! from the middle of a block.

use std::collections::HashSet;

use inkwell::builder::Builder;
use ir_core::model::LocalId;

use super::Writer;
use crate::emit::fault::{Fault, Made};
use crate::llvm::ir::{Build, Cursor, Val};

/// Whether a builder that is in `block` stands after its terminator.
#[inline]
pub(crate) fn is_past_end<'ctx>(builder: &Builder<'ctx>, block: Val<'ctx>) -> bool {
    block.terminator().is_some() && Cursor::of(builder).is_some_and(|cursor| cursor.next.is_none())
}

impl<'ctx> Writer<'_, 'ctx> {
    pub(crate) fn start_block(&mut self, label: LocalId) -> Made<()> {
        let block = self.code.block_of(label);
        if self.items.is_fragment {
            self.check_ended()?;
            block.move_after(self.code.block);
        }
        self.builder.position_at_end(block.as_block());
        (self.code.label, self.code.block, self.code.diverged) = (label, block, false);
        Ok(())
    }

    /// The checker trusts a `rust void` that comes last in a block to end it.
    fn check_ended(&self) -> Made<()> {
        match self.code.block.terminator() {
            Some(_) => Ok(()),
            None => Err(Fault::invalid(
                "no terminator follows this `rust` block, and its code did not build one",
            )),
        }
    }

    /// Finds the builder again after Rust code has run.
    pub(crate) fn resume(&mut self) -> Made<()> {
        let block = Build(self.builder)
            .block()
            .filter(|block| block.function() == Some(self.code.function));
        let block = block.ok_or_else(|| {
            Fault::invalid("this Rust code left the builder outside the function")
        })?;
        if block != self.code.block {
            self.note_detour(block);
            self.code.block = block;
        }
        if is_past_end(self.builder, block) {
            (self.code.diverged, self.code.rerouted) = (true, true);
        }
        Ok(())
    }

    /// Counts a block that Rust code added as part of the current label's code.
    pub(crate) fn note_detour(&mut self, block: Val<'ctx>) {
        self.code.detours.push((block, self.code.label));
        self.code.rerouted = true;
    }

    /// Ends the block where code is never reached, and drops the rest of its label's code.
    pub(crate) fn diverge(&mut self) -> Made<()> {
        if !self.code.diverged {
            self.make_room()?;
            self.builder.build_unreachable()?;
            (self.code.diverged, self.code.rerouted) = (true, true);
        }
        Ok(())
    }

    /// Sets aside the instructions that the builder stands before, so that its block can be ended.
    pub(crate) fn make_room(&mut self) -> Made<()> {
        match Cursor::of(self.builder).and_then(|cursor| cursor.next) {
            Some(next) => self.set_aside(next),
            None => Ok(()),
        }
    }

    pub(super) fn set_aside(&mut self, first: Val<'ctx>) -> Made<()> {
        if !self.code.scope.open || self.code.tail.is_some() {
            return Err(Fault::invalid(
                "the builder stands before an instruction, which a fragment that ends in a terminator would cut off",
            ));
        }
        if first.is_phi() {
            return Err(Fault::invalid(
                "the builder stands before a `phi`, where only a `phi` can go",
            ));
        }
        let tail = self.items.context.append_block(self.code.function);
        self.code.block.move_tail(first, tail);
        self.code.tail = Some(tail);
        self.builder.position_at_end(self.code.block.as_block());
        Ok(())
    }

    /// Whether control can come from the fragment's start to where the builder stands.
    pub(crate) fn is_reached(&self) -> bool {
        let start = self.code.block_of(self.code.scope.labels[0]);
        let (mut pending, mut seen) = (vec![self.code.block], HashSet::new());
        while let Some(block) = pending.pop() {
            if block == start || Some(block) == self.code.function.entry_block() {
                return !self.code.diverged;
            }
            pending.extend(block.predecessors().filter(|&before| seen.insert(before)));
        }
        false
    }

    /// Completes the phis, and puts back what was set aside with the builder before it.
    #[inline]
    pub(crate) fn finish(&mut self) -> Made<()> {
        if self.code.scope.open && self.code.scope.function.is_some() {
            self.check_ended()?;
        }
        if !self.code.phis.is_empty() {
            self.complete_phis()?;
        }
        if let Some(tail) = self.code.tail.take() {
            let (mut block, next) = (tail, tail.first_instruction());
            if let (Some(first), false) = (next, self.code.diverged) {
                block = self.code.block;
                tail.move_tail(first, block);
                tail.delete_block();
            }
            Cursor { block, next }.place(self.builder);
        }
        self.code.finished = true;
        Ok(())
    }
}
