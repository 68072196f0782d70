//! The body that is being written: its names, its blocks, and where the builder stands in it.

mod call;
mod instruction;
mod memory;
mod operand;
mod operation;
mod phi;
mod position;
mod rust;
mod skipped;
mod split;

use inkwell::builder::Builder;
use ir_model::hash::Map;
use ir_model::plan::{Scope, Site};
use ir_model::{Id, LocalId, Name};

pub(crate) use self::operand::Values;
pub(crate) use self::operation::from_inkwell;
pub(crate) use self::position::is_past_terminator;
pub(crate) use self::split::Tail;
use super::items::Items;
use super::small_table::SmallTable;
use crate::llvm::ir::{Build, Cursor, Meta, Val, WeakHandle};

/// What is known of one body while it is written.
pub(crate) struct Body<'ctx> {
    pub(crate) scope: &'static Scope,
    pub(crate) function: Val<'ctx>,
    /// The label whose code is being written.
    label: LocalId,
    /// The block that the builder was last seen in. Holes and splices may move it on.
    pub(crate) block: Val<'ctx>,
    /// Whether Rust code ended that block, so that the rest of the label's code is dropped.
    pub(crate) diverged: bool,
    /// The last instruction built, or the existing value that was its result.
    pub(crate) last: Option<Val<'ctx>>,
    /// The block of the first label.
    first_block: Val<'ctx>,
    locals: SmallTable<Binding<'ctx>, 8>,
    /// Phis get their edges when the body ends, as only then is each label's last block known.
    phis: Vec<phi::PendingPhi<'ctx>>,
    /// Each block that Rust code added, with the label under which that code was written.
    added_blocks: Vec<(Val<'ctx>, LocalId)>,
    /// Whether any Rust code ran that could add or drop an edge.
    edges_changed: bool,
    /// Whether a hole has been given a label to branch to.
    pub(crate) holes_have_labels: bool,
    /// Whether Rust code may have branched to such a label from the current label's code.
    may_have_branched: bool,
    /// The locals that some path may not define, each with its block unless its code was dropped.
    skipped: Option<Map<LocalId, Option<Val<'ctx>>>>,
    /// The builder's debug location when the latest splice or hole started.
    pub(crate) location: Option<Meta<'ctx>>,
    /// The block that holds the instructions that the builder stood before, while the fragment branches.
    tail: Option<Val<'ctx>>,
    /// Set once Rust code has run, to tell whether that code has freed the function.
    weak_function: Option<WeakHandle<'ctx>>,
    finished: bool,
}

/// The value of a local.
#[derive(Clone, Copy)]
enum Binding<'ctx> {
    /// It is used before the text defines it.
    Placeholder(Val<'ctx>),
    Value(Val<'ctx>),
    /// The code that defines it was dropped.
    Dead,
}

/// Builds the instructions of a body.
pub(crate) struct BodyWriter<'a, 'ctx> {
    pub(crate) items: &'a mut Items<'ctx>,
    pub(crate) body: &'a mut Body<'ctx>,
    pub(crate) builder: &'a Builder<'ctx>,
}

impl<'ctx> Body<'ctx> {
    /// Starts at the first label, whose block is `first`. Any other labels need [`bind_labels`](Self::bind_labels).
    #[inline]
    pub(crate) fn new(
        scope: &'static Scope,
        function: Val<'ctx>,
        label: LocalId,
        first: Val<'ctx>,
    ) -> Self {
        Self {
            scope,
            function,
            label,
            block: first,
            diverged: false,
            last: None,
            first_block: first,
            locals: SmallTable::new(),
            phis: Vec::new(),
            added_blocks: Vec::new(),
            edges_changed: false,
            holes_have_labels: false,
            may_have_branched: false,
            skipped: None,
            location: None,
            tail: None,
            weak_function: None,
            finished: false,
        }
    }

    /// Binds and names the blocks of the labels after the first.
    pub(crate) fn bind_labels(&mut self, blocks: impl Iterator<Item = Val<'ctx>>) {
        for (&label, block) in self.scope.labels[1..].iter().zip(blocks) {
            self.bind(label, Some(block));
            self.name(label, block);
        }
    }

    /// Starts a function that has its blocks, and puts the builder in the first.
    /// `positions` says where in the text each parameter is.
    pub(crate) fn of_function(
        scope: &'static Scope,
        function: Val<'ctx>,
        positions: &[usize],
        builder: &Builder<'ctx>,
    ) -> Self {
        let entry = function.entry_block().expect("a body has a block");
        let mut body = Self::new(scope, function, scope.labels[0], entry);
        body.bind_labels(function.blocks().skip(1));
        body.name(body.label, entry);
        for (index, &position) in positions.iter().enumerate() {
            if let Some(&local) = scope.params.get(position) {
                body.name(local, function.param(index));
                body.bind(local, Some(function.param(index)));
            }
        }
        builder.position_at_end(entry.as_block());
        body
    }

    /// None until the local is defined or used.
    #[inline]
    fn binding(&self, local: LocalId) -> Option<Binding<'ctx>> {
        match *self.locals.get(local.index()) {
            None if local == self.scope.labels[0] => Some(Binding::Value(self.first_block)),
            binding => binding,
        }
    }

    /// The block that a label names.
    pub(crate) fn block_of(&self, label: LocalId) -> Val<'ctx> {
        match self.binding(label) {
            Some(Binding::Value(block)) => block,
            _ => unreachable!("labels are bound from the start"),
        }
    }

    /// Gives a value the name of a local, unless that is a number, which LLVM picks itself.
    #[inline]
    fn name(&self, local: LocalId, value: Val<'ctx>) {
        if let Name::Text(text) = &self.scope.locals[local].name {
            value.set_name(text);
        }
    }

    /// Binds a local to a value, or to nothing if its code was dropped.
    #[inline]
    pub(crate) fn bind(&mut self, local: LocalId, value: Option<Val<'ctx>>) {
        let binding = value.map_or(Binding::Dead, Binding::Value);
        if let Some(Binding::Placeholder(placeholder)) =
            self.locals.entry(local.index()).replace(binding)
        {
            let value = value.unwrap_or_else(|| placeholder.ty().poison());
            // SAFETY: only this binding kept the placeholder, and it has just been replaced.
            unsafe { placeholder.replace_and_delete(value) };
        }
    }

    /// Prepares for a splice or a hole, and gives whether it is reachable and so should run.
    #[inline]
    pub(crate) fn enter_rust(&mut self, builder: &Builder<'ctx>) -> bool {
        self.location = Build(builder).location();
        let may_need_repair = self.scope.function.is_some()
            || self.scope.labels.len() > 1
            || self.tail.is_some()
            || !self.phis.is_empty();
        if may_need_repair && self.weak_function.is_none() {
            self.weak_function = Some(WeakHandle::new(self.function));
        }
        !self.diverged
    }

    /// For the body of a `define`: whether a hole or a splice may have seen it.
    pub(crate) fn has_run_rust(&self) -> bool {
        self.weak_function.is_some()
    }

    /// Cleans up after a body that will not be finished.
    #[cold]
    fn abandon(&mut self) {
        if self.weak_function.as_ref().is_none_or(WeakHandle::is_alive) {
            self.close_blocks();
        }
        for index in 0..self.scope.locals.len() {
            self.bind(LocalId::new(index), None);
        }
    }

    /// Ends each block that has not been started, so that the function stays valid.
    fn close_blocks(&mut self) {
        let started = self
            .scope
            .labels
            .iter()
            .position(|&label| label == self.label);
        let unstarted = &self.scope.labels[started.map_or(0, |index| index + 1)..];
        unstarted
            .iter()
            .map(|&label| self.block_of(label))
            .filter(|&block| Some(block) != self.tail)
            .for_each(terminate);
        if let (Some(tail), None) = (self.tail, self.block.terminator()) {
            let builder = Cursor::at_end(self.block).builder();
            builder.build_unconditional_branch(tail.as_block()).ok();
        }
        self.phis.drain(..).for_each(phi::PendingPhi::abandon);
    }
}

/// An error, or a hole that leaves by `?` or `return`, must leave no placeholder behind.
impl Drop for Body<'_> {
    #[inline]
    fn drop(&mut self) {
        if !self.finished {
            self.abandon();
        }
    }
}

impl<'a, 'ctx> BodyWriter<'a, 'ctx> {
    /// Looks up the current instruction, and makes its line the one that errors name.
    #[inline]
    pub(crate) fn site(&mut self, index: u32) -> &'static Site {
        let site = &self.items.plan.sites[index as usize];
        self.items.line = site.line;
        site
    }

    #[inline]
    fn build(&self) -> Build<'a, 'ctx> {
        Build(self.builder)
    }
}

/// Ends a block with `unreachable`, unless it has a terminator.
pub(crate) fn terminate(block: Val<'_>) {
    if block.terminator().is_none() {
        Cursor::at_end(block).builder().build_unreachable().ok();
    }
}
