//! Constants. Each method is for a type, or for constants, that the type rules have passed.

use inkwell::llvm_sys::LLVMInlineAsmDialect::{LLVMInlineAsmDialectATT, LLVMInlineAsmDialectIntel};
use inkwell::llvm_sys::core::*;
use ir_model::opcode::Opcode;
use ir_model::typing::{Shape, TypeSystem};
use ir_model::{Assembly, Flags};

use super::build::gep_flags;
use super::{Ctx, Ty, Val};
use crate::llvm::bind::bind;

impl<'ctx> Ctx<'ctx> {
    bind! {
        /// An array of `i8`.
        pub(crate) fn string(self, bytes: &[u8]) -> Val<'ctx> = LLVMConstStringInContext2(self, bytes, bytes.len(), true);
    }
}

impl<'ctx> Ty<'ctx> {
    bind! {
        pub(crate) fn zero(self) -> Val<'ctx> = LLVMConstNull(self);
        pub(crate) fn undef(self) -> Val<'ctx> = LLVMGetUndef(self);
        pub(crate) fn poison(self) -> Val<'ctx> = LLVMGetPoison(self);
        /// Of an integer type that holds the value.
        pub(crate) fn int(self, value: u64) -> Val<'ctx> = LLVMConstInt(self, value, false) where self.is_int();
        /// Of an integer type, least significant word first.
        pub(crate) fn wide_int(self, words: &[u64]) -> Val<'ctx> =
            LLVMConstIntOfArbitraryPrecision(self, words.len(), words.as_ptr()) where self.is_int();
        /// Of a floating-point type. A signalling NaN may come out quiet.
        pub(crate) fn real(self, value: f64) -> Val<'ctx> = LLVMConstReal(self, value) where matches!(self.shape(), Shape::Float(_));
        /// An array whose elements have this type.
        pub(crate) fn array_of(self, elements: &[Val<'ctx>]) -> Val<'ctx> =
            LLVMConstArray2(self, elements, elements.len() as u64);
        pub(crate) fn struct_of(self, fields: &[Val<'ctx>]) -> Val<'ctx> = LLVMConstNamedStruct(self, fields, fields.len()) where matches!(self.shape(), Shape::Struct { .. });
        /// Of a function type that agrees with the constraints.
        pub(crate) fn assembly(self, asm: &Assembly) -> Val<'ctx> = LLVMGetInlineAsm(
            self,
            &asm.text[..],
            asm.text.len(),
            &asm.constraints[..],
            asm.constraints.len(),
            asm.side_effects,
            asm.align_stack,
            if asm.intel { LLVMInlineAsmDialectIntel } else { LLVMInlineAsmDialectATT },
            asm.unwinds,
        );
    }
}

impl<'ctx> Val<'ctx> {
    /// A constant expression, folded as LLVM's parser folds it; none if the C API has no such thing.
    pub(crate) fn expression(
        opcode: Opcode,
        flags: Flags,
        ty: Ty<'ctx>,
        operands: &[Self],
    ) -> Option<Self> {
        let wrap = (flags.contains(Flags::NUW), flags.contains(Flags::NSW));
        Some(match (opcode, wrap, operands) {
            (Opcode::GetElementPtr, _, [base, indices @ ..]) => base.gep(ty, indices, flags),
            (Opcode::Add, (false, false), &[a, b]) => a.add(b),
            (Opcode::Add, (true, false), &[a, b]) => a.add_nuw(b),
            (Opcode::Add, (false, true), &[a, b]) => a.add_nsw(b),
            (Opcode::Sub, (false, false), &[a, b]) => a.sub(b),
            (Opcode::Sub, (true, false), &[a, b]) => a.sub_nuw(b),
            (Opcode::Sub, (false, true), &[a, b]) => a.sub_nsw(b),
            (Opcode::Xor, _, &[a, b]) => a.xor(b),
            (Opcode::Trunc, _, [a]) => a.trunc(ty),
            (Opcode::PtrToInt, _, [a]) => a.ptr_to_int(ty),
            (Opcode::IntToPtr, _, [a]) => a.int_to_ptr(ty),
            (Opcode::BitCast, _, [a]) => a.bit_cast(ty),
            (Opcode::AddrSpaceCast, _, [a]) => a.address_space_cast(ty),
            (Opcode::ExtractElement, _, &[a, index]) => a.extract_element(index),
            (Opcode::InsertElement, _, &[a, element, index]) => a.insert_element(element, index),
            (Opcode::ShuffleVector, _, &[a, b, mask]) => a.shuffle(b, mask),
            _ => return None,
        })
    }

    /// The constant of the vector type `ty` whose lanes are all this constant.
    pub(crate) fn splat(self, ty: Ty<'ctx>) -> Self {
        if self.is_null() {
            return ty.zero();
        }
        if let Shape::Vector {
            len: Some(len),
            scalable: false,
            ..
        } = ty.shape()
        {
            return Self::vector_of(&vec![self; len as usize]);
        }
        let mut context = ty.context();
        let first = ty
            .poison()
            .insert_element(self, context.int_type(64).zero());
        let mask = context.vector_like(ty, context.int_type(32));
        first.shuffle(ty.poison(), mask.zero())
    }

    bind! {
        pub(crate) fn vector_of(elements: &[Self]) -> Self = LLVMConstVector(elements, elements.len());
        pub(crate) fn bit_cast(self, to: Ty<'ctx>) -> Self = LLVMConstBitCast(self, to) where self.is_constant();
        pub(crate) fn block_address(self, block: Self) -> Self = LLVMBlockAddress(self, block) where self.is_function();

        fn gep(self, ty: Ty<'ctx>, indices: &[Self], flags: Flags) -> Self =
            LLVMConstGEPWithNoWrapFlags(ty, self, indices, indices.len(), gep_flags(flags));
        fn add(self, other: Self) -> Self = LLVMConstAdd(self, other) where self.is_constant();
        fn add_nuw(self, other: Self) -> Self = LLVMConstNUWAdd(self, other) where self.is_constant();
        fn add_nsw(self, other: Self) -> Self = LLVMConstNSWAdd(self, other) where self.is_constant();
        fn sub(self, other: Self) -> Self = LLVMConstSub(self, other) where self.is_constant();
        fn sub_nuw(self, other: Self) -> Self = LLVMConstNUWSub(self, other) where self.is_constant();
        fn sub_nsw(self, other: Self) -> Self = LLVMConstNSWSub(self, other) where self.is_constant();
        fn xor(self, other: Self) -> Self = LLVMConstXor(self, other) where self.is_constant();
        fn trunc(self, to: Ty<'ctx>) -> Self = LLVMConstTrunc(self, to) where self.is_constant();
        fn ptr_to_int(self, to: Ty<'ctx>) -> Self = LLVMConstPtrToInt(self, to) where self.is_constant();
        pub(crate) fn int_to_ptr(self, to: Ty<'ctx>) -> Self = LLVMConstIntToPtr(self, to) where self.is_constant();
        fn address_space_cast(self, to: Ty<'ctx>) -> Self = LLVMConstAddrSpaceCast(self, to) where self.is_constant();
        fn extract_element(self, index: Self) -> Self = LLVMConstExtractElement(self, index) where self.is_constant();
        fn insert_element(self, element: Self, index: Self) -> Self = LLVMConstInsertElement(self, element, index) where self.is_constant();
        fn shuffle(self, other: Self, mask: Self) -> Self = LLVMConstShuffleVector(self, other, mask) where self.is_constant();
    }
}
