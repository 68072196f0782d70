//! Blocks, the instructions in them, and where a builder stands.

use inkwell::basic_block::BasicBlock;
use inkwell::builder::Builder;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBasicBlockRef, LLVMValueRef};

use super::{Build, Ctx, Val};
use crate::llvm::bind::{Lift, Lower, bind};

unsafe extern "C" {
    /// `llvm::Instruction::moveAfterPreserving`. The C API cannot move an instruction's debug records.
    #[cfg_attr(
        not(target_env = "msvc"),
        link_name = "_ZN4llvm11Instruction19moveAfterPreservingEPS0_"
    )]
    #[cfg_attr(
        target_env = "msvc",
        link_name = "?moveAfterPreserving@Instruction@llvm@@QEAAXPEAV12@@Z"
    )]
    fn move_after_preserving(this: LLVMValueRef, previous: LLVMValueRef);
}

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
        // The debug records before `first` stay, and those that end an open block go with the tail.
        let cut = Marker::at(Cursor {
            block: self,
            next: Some(first),
        });
        let end = self
            .terminator()
            .is_none()
            .then(|| Marker::at(Cursor::at_end(self)));
        let tail: Vec<Self> = std::iter::successors(Some(first), |at| at.next()).collect();
        Marker::at(Cursor::at_end(to)).put_after(&tail);
        drop((cut, end));
        // Only inserting a terminator puts the records that end a block before it.
        if let Some(terminator) = self.terminator() {
            let name = terminator.name();
            terminator.detach();
            Build(&Cursor::at_end(self).builder()).insert(terminator);
            terminator.set_name(&name);
        }
    }

    /// Makes the phis of this block's successors name `to`. The C API does that only as part of replacing
    /// all uses of a block, so the branches that this also redirects are redirected back afterwards.
    fn rename_in_phis(self, to: Self) {
        let function = self.function().expect("the block is in a function");
        let parked = self.ty().context().append_block(function);
        to.replace_uses(parked);

        // If the block loops to itself, `to` is the successor by the time that LLVM renames.
        let phis: Vec<Self> = self.instructions().take_while(|at| at.is_phi()).collect();
        let home = Marker::at(Cursor::at_start(self));
        Marker::at(Cursor::at_start(to)).put_after(&phis);
        self.replace_uses(to);
        to.replace_uses(self);
        home.put_after(&phis);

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

    /// The C API cannot say, so this builds an instruction and looks at where it went.
    #[inline(never)]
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

/// A temporary instruction that holds a place. It takes the debug records before that place, and
/// leaves them to what follows it when it is dropped.
struct Marker<'ctx>(Val<'ctx>);

impl<'ctx> Marker<'ctx> {
    fn at(cursor: Cursor<'ctx>) -> Self {
        let nothing = cursor.block.ty().context().int_type(1).poison();
        Self(Build(&cursor.builder()).freeze(nothing))
    }

    /// Moves instructions to this place, each with the debug records before it.
    fn put_after(self, instructions: &[Val<'ctx>]) {
        let mut previous = self.0;
        for &instruction in instructions {
            assert!(instruction.block().is_some());
            // SAFETY: both are instructions in a block, and the C API's handles point to the C++ objects.
            unsafe { move_after_preserving(instruction.lower(), previous.lower()) };
            previous = instruction;
        }
    }
}

impl Drop for Marker<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing uses the instruction, and nothing else has seen it.
        unsafe { self.0.delete() };
    }
}
