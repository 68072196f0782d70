//! Blocks, the instructions in them, and where a builder stands.

use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::{Build, Ctx, Val};
use crate::llvm::bind::{Lift, Lower, bind};

// A block and its value are one object at one address, which is all that LLVM's conversions do.
impl Lower<LLVMBasicBlockRef> for Val<'_> {
    #[inline]
    fn lower(self) -> LLVMBasicBlockRef {
        Lower::<LLVMValueRef>::lower(self).cast()
    }
}

impl Lower<*mut LLVMBasicBlockRef> for &[Val<'_>] {
    #[inline]
    fn lower(self) -> *mut LLVMBasicBlockRef {
        Lower::<*mut LLVMValueRef>::lower(self).cast()
    }
}

impl Lift<LLVMBasicBlockRef> for Val<'_> {
    #[inline]
    fn lift(raw: LLVMBasicBlockRef) -> Self {
        Lift::<LLVMValueRef>::lift(raw.cast())
    }
}

impl Lift<LLVMBasicBlockRef> for Option<Val<'_>> {
    #[inline]
    fn lift(raw: LLVMBasicBlockRef) -> Self {
        Lift::<LLVMValueRef>::lift(raw.cast())
    }
}

impl<'ctx> Ctx<'ctx> {
    bind! {
        pub(crate) fn append_block(self, function: Val<'ctx>) -> Val<'ctx> = LLVMAppendBasicBlockInContext(self, function, c"");
    }
}

/// Of blocks.
impl<'ctx> Val<'ctx> {
    #[inline]
    pub(crate) fn of_block(block: BasicBlock<'ctx>) -> Self {
        Lift::lift(block.as_mut_ptr())
    }

    #[inline]
    pub(crate) fn as_block(self) -> BasicBlock<'ctx> {
        // SAFETY: the value is live, and inkwell checks its kind.
        unsafe { BasicBlock::new(self.lower()) }.expect("a handle is not null")
    }

    /// Of a function.
    pub(crate) fn blocks(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.entry_block(), |block| block.next_block())
    }

    /// Of a block.
    pub(crate) fn instructions(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.first_instruction(), |instruction| instruction.next())
    }

    /// The blocks that branch here, once for each edge.
    pub(crate) fn predecessors(self) -> impl Iterator<Item = Self> {
        self.users()
            .filter(|user| user.is_instruction())
            .filter_map(Val::block)
    }

    /// Moves `first` and all that follows it to the end of the block `to`, which has no terminator.
    /// Phis that named this block for the edges that move name `to` instead.
    pub(crate) fn move_tail(self, first: Self, to: Self) {
        self.rename_in_phis(to);
        let tail: Vec<Self> = std::iter::successors(Some(first), |at| at.next()).collect();
        Cursor::at_end(to).receive(&tail);
        // The tail's debug records stay behind, and only inserting a terminator puts them before it.
        Cursor::at_end(self).receive(self.terminator().as_slice());
    }

    /// Makes the phis of this block's successors name `to`. The C API does that only as part of replacing
    /// all uses of a block, so the branches that this also redirects are redirected back afterwards.
    fn rename_in_phis(self, to: Self) {
        let function = self.function().expect("the block is in a function");
        let parked = self.ty().context().append_block(function);
        to.replace_uses(parked);

        // If the block loops to itself, `to` is the successor by the time that LLVM renames.
        let phis: Vec<Self> = self.instructions().take_while(|at| at.is_phi()).collect();
        Cursor::at_start(to).receive(&phis);
        self.replace_uses(to);
        to.replace_uses(self);
        Cursor::at_start(self).receive(&phis);

        parked.replace_uses(to);
        // SAFETY: the block is empty, was made above, and has just lost its uses.
        unsafe { parked.delete() };
    }

    bind! {
        pub(crate) fn function(self) -> Option<Self> = LLVMGetBasicBlockParent(self) where self.is_block();
        pub(crate) fn terminator(self) -> Option<Self> = LLVMGetBasicBlockTerminator(self) where self.is_block();
        pub(crate) fn first_instruction(self) -> Option<Self> = LLVMGetFirstInstruction(self) where self.is_block();
        pub(crate) fn last_instruction(self) -> Option<Self> = LLVMGetLastInstruction(self) where self.is_block();
        pub(crate) fn next_block(self) -> Option<Self> = LLVMGetNextBasicBlock(self) where self.is_block();
        pub(crate) fn move_after(self, other: Self) = LLVMMoveBasicBlockAfter(self, other) where self.is_block();
    }
}

/// Of instructions.
impl<'ctx> Val<'ctx> {
    #[inline]
    pub(crate) fn is_phi(self) -> bool {
        self.if_phi().is_some()
    }

    pub(crate) fn ends_block(self) -> bool {
        self.if_terminator().is_some()
    }

    bind! {
        fn if_terminator(self) -> Option<Self> = LLVMIsATerminatorInst(self);
        fn if_phi(self) -> Option<Self> = LLVMIsAPHINode(self);

        pub(crate) fn block(self) -> Option<Self> = LLVMGetInstructionParent(self) where self.is_instruction();
        pub(crate) fn next(self) -> Option<Self> = LLVMGetNextInstruction(self) where self.is_instruction();
        pub(crate) fn previous(self) -> Option<Self> = LLVMGetPreviousInstruction(self) where self.is_instruction();
        pub(crate) fn detach(self) = LLVMInstructionRemoveFromParent(self) where self.is_instruction();
        /// A detached copy.
        pub(crate) fn duplicate(self) -> Self = LLVMInstructionClone(self) where self.is_instruction();
        /// Of a phi of the value's type.
        pub(crate) fn add_edge(self, value: Self, from: Self) = LLVMAddIncoming(self, &[value][..], &[from][..], 1_u32) where self.is_phi();
    }
}

/// Where a builder stands.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'ctx> {
    pub(crate) block: Val<'ctx>,
    /// The instruction that it stands before.
    pub(crate) next: Option<Val<'ctx>>,
}

impl<'ctx> Cursor<'ctx> {
    pub(crate) fn at_start(block: Val<'ctx>) -> Self {
        Self {
            block,
            next: block.first_instruction(),
        }
    }

    pub(crate) fn at_end(block: Val<'ctx>) -> Self {
        Self { block, next: None }
    }

    /// The instruction that it stands after.
    pub(crate) fn previous(self) -> Option<Val<'ctx>> {
        (self.next).map_or_else(|| self.block.last_instruction(), Val::previous)
    }

    /// A new builder that stands here.
    pub(crate) fn builder(self) -> Builder<'ctx> {
        let builder = self.block.ty().context().inkwell().create_builder();
        self.place(&builder);
        builder
    }

    /// Moves instructions here, with their names.
    fn receive(self, instructions: &[Val<'ctx>]) {
        let builder = self.builder();
        for &instruction in instructions {
            let name = instruction.name();
            instruction.detach();
            Build(&builder).insert(instruction);
            instruction.set_name(&name);
        }
    }

    /// The C API cannot say, so this builds an instruction and looks at where it went.
    pub(crate) fn of(builder: &Builder<'ctx>) -> Option<Self> {
        let block = Build(builder).block()?;
        if block.first_instruction().is_none() {
            return Some(Self::at_end(block));
        }
        let probe = Val::of(&builder.build_unreachable().ok()?);
        let next = probe.next();
        // SAFETY: it was built above, and nothing else has seen it.
        unsafe { probe.delete() };
        Some(Self { block, next })
    }

    /// Puts a builder here, leaving its debug location as it is.
    #[inline]
    pub(crate) fn place(self, builder: &Builder<'ctx>) {
        let Some(next) = self.next else {
            return builder.position_at_end(self.block.as_block());
        };
        let location = Build(builder).location();
        builder.position_before(&next.as_instruction());
        Build(builder).set_location(location);
    }
}
