//! The instructions and flags that inkwell's builder lacks, or has for some operands only.

use inkwell::builder::Builder;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMBuilderRef, LLVMOperandBundleRef};
use inkwell::llvm_sys::{
    LLVMAtomicOrdering, LLVMAtomicRMWBinOp, LLVMGEPFlagInBounds, LLVMGEPFlagNUSW, LLVMGEPFlagNUW,
    LLVMGEPNoWrapFlags, LLVMTailCallKind,
};
use inkwell::{AtomicOrdering, AtomicRMWBinOp};
use ir_model::Flags;

use super::{Meta, Ty, Val};
use crate::llvm::bind::{Lower, bind};

/// A builder. Those of its methods that build need it to have a position.
#[derive(Clone, Copy)]
pub(crate) struct Build<'a, 'ctx>(pub(crate) &'a Builder<'ctx>);

impl Lower<LLVMBuilderRef> for Build<'_, '_> {
    #[inline]
    fn lower(self) -> LLVMBuilderRef {
        self.0.as_mut_ptr()
    }
}

impl Lower<LLVMAtomicOrdering> for AtomicOrdering {
    fn lower(self) -> LLVMAtomicOrdering {
        self.into()
    }
}

impl Lower<LLVMAtomicRMWBinOp> for AtomicRMWBinOp {
    fn lower(self) -> LLVMAtomicRMWBinOp {
        self.into()
    }
}

impl<'ctx> Build<'_, 'ctx> {
    /// A detached instruction that stands for a value until the real one takes its uses.
    pub(crate) fn placeholder(self, ty: Ty<'ctx>) -> Val<'ctx> {
        let placeholder = self.freeze(ty.poison());
        placeholder.detach();
        placeholder
    }

    /// Whether the builder makes its instructions in this context. LLVM 19 cannot tell.
    #[inline]
    pub(crate) fn is_for(self, context: super::Ctx<'ctx>) -> bool {
        #[cfg(llvm_at_least = "20")]
        return self.context() == context;
        #[cfg(not(llvm_at_least = "20"))]
        return matches!(context, _);
    }

    bind! {
        #[cfg(llvm_at_least = "20")]
        fn context(self) -> super::Ctx<'ctx> = LLVMGetBuilderContext(self);

        pub(crate) fn block(self) -> Option<Val<'ctx>> = LLVMGetInsertBlock(self);
        pub(crate) fn location(self) -> Option<Meta<'ctx>> = LLVMGetCurrentDebugLocation2(self);
        pub(crate) fn set_location(self, location: Option<Meta<'ctx>>) = LLVMSetCurrentDebugLocation2(self, location);
        /// Takes a detached instruction, and clears its name.
        pub(crate) fn insert(self, instruction: Val<'ctx>) = LLVMInsertIntoBuilder(self, instruction);

        // inkwell's forms of these four panic on a byte type.
        pub(crate) fn load(self, ty: Ty<'ctx>, pointer: Val<'ctx>) -> Val<'ctx> = LLVMBuildLoad2(self, ty, pointer, c"");
        pub(crate) fn select(self, condition: Val<'ctx>, yes: Val<'ctx>, no: Val<'ctx>) -> Val<'ctx> =
            LLVMBuildSelect(self, condition, yes, no, c"");
        pub(crate) fn extract_element(self, vector: Val<'ctx>, index: Val<'ctx>) -> Val<'ctx> =
            LLVMBuildExtractElement(self, vector, index, c"");
        pub(crate) fn va_arg(self, list: Val<'ctx>, ty: Ty<'ctx>) -> Val<'ctx> = LLVMBuildVAArg(self, list, ty, c"");

        pub(crate) fn freeze(self, value: Val<'ctx>) -> Val<'ctx> = LLVMBuildFreeze(self, value, c"");
        pub(crate) fn gep(self, ty: Ty<'ctx>, base: Val<'ctx>, indices: &[Val<'ctx>], flags: Flags) -> Val<'ctx> =
            LLVMBuildGEPWithNoWrapFlags(self, ty, base, indices, indices.len(), c"", gep_flags(flags));
        pub(crate) fn atomic_rmw(self, update: AtomicRMWBinOp, pointer: Val<'ctx>, value: Val<'ctx>, ordering: AtomicOrdering) -> Val<'ctx> =
            LLVMBuildAtomicRMW(self, update, pointer, value, ordering, false);
        pub(crate) fn cmpxchg(self, operands: [Val<'ctx>; 3], success: AtomicOrdering, failure: AtomicOrdering) -> Val<'ctx> =
            LLVMBuildAtomicCmpXchg(self, operands[0], operands[1], operands[2], success, failure, false);
        /// inkwell's would set the function's personality, and needs it to be a plain function.
        pub(crate) fn landing_pad(self, ty: Ty<'ctx>) -> Val<'ctx> = LLVMBuildLandingPad(self, ty, None::<Val>, 0_u32, c"");

        /// inkwell's cannot pass a token.
        pub(crate) fn call(self, ty: Ty<'ctx>, callee: Val<'ctx>, arguments: &[Val<'ctx>]) -> Val<'ctx> =
            LLVMBuildCall2(self, ty, callee, arguments, arguments.len(), c"");
        pub(crate) fn call_with_bundles(self, ty: Ty<'ctx>, callee: Val<'ctx>, arguments: &[Val<'ctx>], bundles: &[Bundle]) -> Val<'ctx> =
            LLVMBuildCallWithOperandBundles(self, ty, callee, arguments, arguments.len(), bundles, bundles.len(), c"");
        pub(crate) fn invoke(self, ty: Ty<'ctx>, callee: Val<'ctx>, arguments: &[Val<'ctx>], bundles: &[Bundle], labels: &[Val<'ctx>]) -> Val<'ctx> =
            LLVMBuildInvokeWithOperandBundles(self, ty, callee, arguments, arguments.len(), labels[0], labels[1], bundles, bundles.len(), c"");
        pub(crate) fn call_br(self, ty: Ty<'ctx>, callee: Val<'ctx>, arguments: &[Val<'ctx>], bundles: &[Bundle], labels: &[Val<'ctx>]) -> Val<'ctx> =
            LLVMBuildCallBr(self, ty, callee, labels[0], &labels[1..], labels.len() - 1, arguments, arguments.len(), bundles, bundles.len(), c"");
    }
}

pub(super) fn gep_flags(flags: Flags) -> LLVMGEPNoWrapFlags {
    let bit = |flag, bit| if flags.contains(flag) { bit } else { 0 };
    bit(Flags::INBOUNDS, LLVMGEPFlagInBounds)
        | bit(Flags::NUSW, LLVMGEPFlagNUSW)
        | bit(Flags::NUW, LLVMGEPFlagNUW)
}

/// Of instructions that take the flag or the property.
impl<'ctx> Val<'ctx> {
    /// Sets flags that are no argument of a builder call. Those that an older LLVM cannot set, `samesign`
    /// and fast-math flags on casts, are pure hints, and are left out.
    #[inline]
    pub(crate) fn set_flags(self, mut flags: Flags) {
        let fast = flags & Flags::FAST;
        if !fast.is_empty() && self.takes_fast_math() {
            self.set_fast_math(fast.bits());
        }
        if flags.contains(Flags::NUW) {
            self.set_nuw();
        }
        if flags.contains(Flags::NSW) {
            self.set_nsw();
        }
        flags -= fast | Flags::NUW | Flags::NSW;
        while !flags.is_empty() {
            let flag = Flags::from_bits_retain(1 << flags.bits().trailing_zeros());
            flags -= flag;
            match flag {
                Flags::EXACT => self.set_exact(),
                Flags::DISJOINT => self.set_disjoint(),
                Flags::NNEG => self.set_non_negative(),
                #[cfg(llvm_at_least = "21")]
                Flags::SAMESIGN => self.set_same_sign(),
                Flags::VOLATILE => self.set_volatile(),
                Flags::WEAK => self.set_weak(),
                Flags::CLEANUP => self.set_cleanup(),
                Flags::TAIL => self.set_tail(LLVMTailCallKind::LLVMTailCallKindTail),
                Flags::MUSTTAIL => self.set_tail(LLVMTailCallKind::LLVMTailCallKindMustTail),
                Flags::NOTAIL => self.set_tail(LLVMTailCallKind::LLVMTailCallKindNoTail),
                _ => {}
            }
        }
    }

    /// Gives whether this LLVM can set the scope.
    pub(crate) fn set_scope(self, scope: &[u8]) -> bool {
        #[cfg(llvm_at_least = "20")]
        self.set_scope_id(Self::scope_id(self.ty().context(), scope));
        #[cfg(not(llvm_at_least = "20"))]
        match scope {
            b"" => {}
            b"singlethread" => self.set_single_thread(),
            _ => return false,
        }
        true
    }

    bind! {
        pub(super) fn takes_fast_math(self) -> bool = LLVMCanValueUseFastMathFlags(self);
        pub(super) fn fast_math(self) -> u32 = LLVMGetFastMathFlags(self) where self.takes_fast_math();
        fn set_fast_math(self, bits: u32) = LLVMSetFastMathFlags(self, bits) where self.takes_fast_math();
        fn set_nuw(self) = LLVMSetNUW(self, true) where self.is_instruction();
        fn set_nsw(self) = LLVMSetNSW(self, true) where self.is_instruction();
        fn set_exact(self) = LLVMSetExact(self, true) where self.is_instruction();
        fn set_disjoint(self) = LLVMSetIsDisjoint(self, true) where self.is_instruction();
        fn set_non_negative(self) = LLVMSetNNeg(self, true) where self.is_instruction();
        #[cfg(llvm_at_least = "21")]
        fn set_same_sign(self) = LLVMSetICmpSameSign(self, true) where self.is_instruction();
        fn set_volatile(self) = LLVMSetVolatile(self, true) where self.is_instruction();
        fn set_weak(self) = LLVMSetWeak(self, true) where self.is_instruction();
        fn set_cleanup(self) = LLVMSetCleanup(self, true) where self.is_instruction();
        fn set_tail(self, kind: LLVMTailCallKind) = LLVMSetTailCallKind(self, kind) where self.is_call();
        #[cfg(llvm_at_least = "20")]
        fn scope_id(context: super::Ctx<'ctx>, name: &[u8]) -> u32 = LLVMGetSyncScopeID(context, name, name.len());
        #[cfg(llvm_at_least = "20")]
        fn set_scope_id(self, id: u32) = LLVMSetAtomicSyncScopeID(self, id) where self.is_instruction();
        #[cfg(not(llvm_at_least = "20"))]
        fn set_single_thread(self) = LLVMSetAtomicSingleThread(self, true) where self.is_instruction();

        pub(crate) fn set_alignment(self, bytes: u32) = LLVMSetAlignment(self, bytes) where self.is_instruction() || self.is_global();
        pub(crate) fn set_ordering(self, ordering: AtomicOrdering) = LLVMSetOrdering(self, ordering) where self.is_instruction();
        pub(crate) fn set_call_convention(self, convention: u32) = LLVMSetInstructionCallConv(self, convention) where self.is_call();
        pub(crate) fn add_clause(self, clause: Self) = LLVMAddClause(self, clause) where self.is_instruction();
    }
}

/// An operand bundle.
#[repr(transparent)]
pub(crate) struct Bundle(LLVMOperandBundleRef);

impl Bundle {
    pub(crate) fn new(tag: &[u8], inputs: &[Val<'_>]) -> Self {
        Self(Self::create(tag, inputs))
    }

    bind! {
        fn create(tag: &[u8], inputs: &[Val<'_>]) -> LLVMOperandBundleRef =
            LLVMCreateOperandBundle(tag, tag.len(), inputs, inputs.len());
    }
}

impl Drop for Bundle {
    fn drop(&mut self) {
        // SAFETY: calls copy a bundle, so this is its only owner.
        unsafe { LLVMDisposeOperandBundle(self.0) }
    }
}

impl Lower<*mut LLVMOperandBundleRef> for &[Bundle] {
    #[inline]
    fn lower(self) -> *mut LLVMOperandBundleRef {
        self.as_ptr().cast_mut().cast()
    }
}
