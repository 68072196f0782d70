//! Where the builder stands: starting blocks, and following Rust code that moves it.

use inkwell::builder::Builder;
use ir_model::LocalId;

use super::{BodyWriter, Tail};
use crate::emit::failure::{Result, bail, invalid};
use crate::llvm::ir::{Build, Cursor, Val};

/// Whether a builder that is in `block` stands after its terminator.
#[inline]
pub(crate) fn is_past_terminator<'ctx>(builder: &Builder<'ctx>, block: Val<'ctx>) -> bool {
    block.terminator().is_some() && Cursor::of(builder).is_some_and(|cursor| cursor.next.is_none())
}

impl<'ctx> BodyWriter<'_, 'ctx> {
    pub(crate) fn start_block(&mut self, label: LocalId) -> Result<()> {
        let block = self.body.block_of(label);
        if self.items.is_fragment {
            self.check_ended()?;
            block.move_after(self.body.block);
        }
        match self.body.tail.take_if(|tail| *tail == block) {
            Some(_) => Cursor::at_start(block).place(self.builder),
            None => self.builder.position_at_end(block.as_block()),
        }
        self.body.may_have_branched = false;
        (self.body.label, self.body.block, self.body.diverged) = (label, block, false);
        Ok(())
    }

    /// The checker assumes that a `rust void` at the end of a block builds a terminator.
    #[inline(never)]
    fn check_ended(&self) -> Result<()> {
        match self.body.block.terminator() {
            Some(_) => Ok(()),
            None => {
                bail!("no terminator follows this `rust` block, and its code did not build one")
            }
        }
    }

    /// Checks where Rust code left the builder, and goes on there. `tail` is the one that a hole started with.
    #[inline(always)]
    pub(crate) fn resume(&mut self, tail: Option<&Tail<'ctx>>) -> Result<()> {
        if (self.body.weak_function.as_ref()).is_some_and(|handle| !handle.is_alive()) {
            bail!("this Rust code freed the function");
        }
        let block = Build(self.builder)
            .block()
            .filter(|block| block.function() == Some(self.body.function));
        let block = block
            .ok_or_else(|| invalid!("this Rust code left the builder outside the function"))?;
        if let Some(tail) = tail {
            self.recover_tail(tail)?;
        }
        if block != self.body.block {
            self.note_added_block(block);
            self.body.block = block;
        }
        if is_past_terminator(self.builder, block) {
            (self.body.diverged, self.body.edges_changed) = (true, true);
        }
        Ok(())
    }

    /// Counts a block that Rust code added as part of the current label's code.
    #[inline(never)]
    pub(crate) fn note_added_block(&mut self, block: Val<'ctx>) {
        self.body.added_blocks.push((block, self.body.label));
        self.body.edges_changed = true;
        self.body.may_have_branched = self.body.holes_have_labels;
    }

    /// Ends the block where code is never reached, and drops the rest of its label's code.
    #[cold]
    pub(crate) fn diverge(&mut self) -> Result<()> {
        if !self.body.diverged {
            if let Some(first) = self.next_instruction() {
                self.split_before(first)?;
            }
            self.builder.build_unreachable()?;
            (self.body.diverged, self.body.edges_changed) = (true, true);
        }
        Ok(())
    }

    /// Whether control can come from the fragment's start to where the builder stands.
    pub(crate) fn is_reached(&self) -> bool {
        !self.body.diverged && self.has_path_to(self.body.block, None)
    }

    /// Completes the phis. If the builder started before an instruction, it ends before that one.
    #[inline]
    pub(crate) fn finish(&mut self) -> Result<()> {
        if self.body.scope.open && self.body.scope.function.is_some() {
            self.check_ended()?;
        }
        if !self.body.phis.is_empty() {
            self.complete_phis()?;
        }
        if let Some(tail) = self.body.tail.take() {
            self.rejoin_tail(tail)?;
        }
        self.body.finished = true;
        Ok(())
    }
}
