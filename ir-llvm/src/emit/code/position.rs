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
        let block = self.code.block_of(label);
        if self.items.is_fragment {
            self.check_ended()?;
            block.move_after(self.code.block);
        }
        match self.code.tail.take_if(|tail| *tail == block) {
            Some(_) => Cursor::at_start(block).place(self.builder),
            None => self.builder.position_at_end(block.as_block()),
        }
        self.code.may_have_left = false;
        (self.code.label, self.code.block, self.code.diverged) = (label, block, false);
        Ok(())
    }

    /// The checker assumes that a `rust void` at the end of a block builds a terminator.
    #[inline(never)]
    fn check_ended(&self) -> Result<()> {
        match self.code.block.terminator() {
            Some(_) => Ok(()),
            None => {
                bail!("no terminator follows this `rust` block, and its code did not build one")
            }
        }
    }

    /// Finds the builder again after Rust code has run. `tail` is what a hole stood before.
    #[inline]
    pub(crate) fn resume(&mut self, tail: Option<&Tail<'ctx>>) -> Result<()> {
        if self.code.watch.is_some_and(|watch| !watch.is_alive()) {
            bail!("this Rust code freed the function");
        }
        let block = Build(self.builder)
            .block()
            .filter(|block| block.function() == Some(self.code.function));
        let block = block
            .ok_or_else(|| invalid!("this Rust code left the builder outside the function"))?;
        if let Some(tail) = tail {
            self.recover_tail(tail)?;
        }
        if block != self.code.block {
            self.note_added_block(block);
            self.code.block = block;
        }
        if is_past_terminator(self.builder, block) {
            (self.code.diverged, self.code.rerouted) = (true, true);
        }
        Ok(())
    }

    /// Counts a block that Rust code added as part of the current label's code.
    #[inline(never)]
    pub(crate) fn note_added_block(&mut self, block: Val<'ctx>) {
        self.code.added_blocks.push((block, self.code.label));
        self.code.rerouted = true;
        self.code.may_have_left = self.code.gave_labels;
    }

    /// Ends the block where code is never reached, and drops the rest of its label's code.
    #[cold]
    pub(crate) fn diverge(&mut self) -> Result<()> {
        if !self.code.diverged {
            if let Some(first) = self.next_instruction() {
                self.split_before(first)?;
            }
            self.builder.build_unreachable()?;
            (self.code.diverged, self.code.rerouted) = (true, true);
        }
        Ok(())
    }

    /// Whether control can come from the fragment's start to where the builder stands.
    pub(crate) fn is_reached(&self) -> bool {
        !self.code.diverged && self.has_path_to(self.code.block, None)
    }

    /// Completes the phis, and leaves the builder before what it stood before.
    #[inline]
    pub(crate) fn finish(&mut self) -> Result<()> {
        if self.code.scope.open && self.code.scope.function.is_some() {
            self.check_ended()?;
        }
        if !self.code.phis.is_empty() {
            self.complete_phis()?;
        }
        if let Some(tail) = self.code.tail.take() {
            self.rejoin_tail(tail)?;
        }
        self.code.finished = true;
        Ok(())
    }
}
