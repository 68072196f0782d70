//! Branching from the middle of a block. The instructions that the builder stands before are the
//! *tail*. They move only when something does branch, and no block is made that is later deleted.

use std::cell::RefCell;

use inkwell::values::AsValueRef;

use super::BodyWriter;
use crate::emit::failure::{Failure, Result, bail};
use crate::llvm::ir::{Cursor, Val};

thread_local! {
    /// The address of the first instruction of each [`Tail`].
    static TRACKED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// The first instruction after the builder while a hole runs. A fragment inside the hole may put a
/// terminator before it, because the outer fragment then moves the tail to another block.
pub(crate) struct Tail<'ctx>(Val<'ctx>);

impl Drop for Tail<'_> {
    fn drop(&mut self) {
        _ = TRACKED.try_with(|tracked| {
            let tracked = &mut *tracked.borrow_mut();
            let own = tracked.iter().rposition(|&first| first == address(self.0));
            own.map(|index| tracked.remove(index))
        });
    }
}

fn address(value: Val<'_>) -> usize {
    value.as_value_ref().addr()
}

impl<'ctx> BodyWriter<'_, 'ctx> {
    /// The instruction that the builder stands before.
    pub(crate) fn next_instruction(&self) -> Option<Val<'ctx>> {
        Cursor::of(self.builder)?.next
    }

    /// Notes the tail, if there is one, before a hole runs.
    pub(crate) fn track_tail(&self) -> Result<Option<Tail<'ctx>>> {
        let Some(first) = self.next_instruction() else {
            return Ok(None);
        };
        self.check_movable(first)?;
        _ = TRACKED.try_with(|tracked| tracked.borrow_mut().push(address(first)));
        Ok(Some(Tail(first)))
    }

    /// Moves the tail to another block if the hole has built a terminator in front of it.
    pub(crate) fn recover_tail(&mut self, Tail(first): &Tail<'ctx>) -> Result<()> {
        if self.next_instruction() != Some(*first) {
            // The hole may have erased the instruction, so it is looked for before it is read.
            let mut blocks = std::iter::once(self.body.block).chain(self.body.function.blocks());
            if !blocks.any(|block| block.instructions().any(|other| other == *first)) {
                return Ok(());
            }
            if first.previous().is_none() && self.body.scope.open {
                self.body.tail = first.block();
            }
        }
        match first.previous() {
            Some(previous) if previous.ends_block() => self.split_before(*first),
            _ => Ok(()),
        }
    }

    fn check_movable(&self, first: Val<'ctx>) -> Result<()> {
        let is_tracked =
            || TRACKED.try_with(|tracked| tracked.borrow().contains(&address(first))) == Ok(true);
        if !(self.body.scope.open || is_tracked()) {
            bail!(
                "the builder stands before an instruction, which a fragment that ends in a terminator would cut off"
            );
        }
        if first.is_phi() {
            bail!("the builder stands before a `phi`, where only a `phi` can go");
        }
        Ok(())
    }

    /// Moves the tail to the last label's block if that is yet to come, and else to a new one.
    #[cold]
    pub(super) fn split_before(&mut self, first: Val<'ctx>) -> Result<()> {
        self.check_movable(first)?;
        if self.body.tail.is_some() {
            bail!(
                "Rust code left the builder before an instruction, which this branch would cut off"
            );
        }
        let (from, scope) = (first.block().ok_or(Failure::Unreachable)?, self.body.scope);
        let last = scope.labels[scope.labels.len() - 1];
        let to = match self.body.block_of(last) {
            block if scope.open && last != self.body.label && block.terminator().is_none() => block,
            _ => self.items.context.append_block(self.body.function),
        };
        let stands_before = self.next_instruction() == Some(first);
        from.move_tail(first, to);
        self.body.tail = scope.open.then_some(to);
        if stands_before {
            self.builder.position_at_end(from.as_block());
        }
        Ok(())
    }

    /// Goes on in the block that holds the tail, if the fragment has not reached it by itself.
    #[cold]
    pub(super) fn rejoin_tail(&mut self, tail: Val<'ctx>) -> Result<()> {
        if self.body.block.terminator().is_none() {
            self.builder.build_unconditional_branch(tail.as_block())?;
        }
        Cursor::at_start(tail).place(self.builder);
        Ok(())
    }
}
