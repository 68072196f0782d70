//! Values of any kind, blocks included.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::{LLVMUseRef, LLVMValueRef};
use inkwell::llvm_sys::{LLVMValue, LLVMValueKind};
use inkwell::types::{FloatType, IntType};
use inkwell::values::{
    AggregateValue, AnyValue, AsValueRef, BasicValue, BasicValueEnum, FloatMathValue,
    FunctionValue, InstructionValue, IntMathValue, IntValue, PhiValue, PointerValue,
    VectorBaseValue,
};
use ir_model::typing::{Constness, Shape};

use super::{Class, Ty};
use crate::llvm::bind::{Lift, Lower, bind, handle};

handle! {
    /// A value of any kind.
    Val(LLVMValue)
}

impl<'ctx> Val<'ctx> {
    #[inline]
    pub(crate) fn of(value: &(impl AsValueRef + ?Sized)) -> Self {
        Lift::lift(value.as_value_ref())
    }

    pub(crate) fn name(self) -> Vec<u8> {
        let mut len = 0;
        // SAFETY: LLVM gives `len` bytes, never null, that stay put while they are copied.
        unsafe {
            std::slice::from_raw_parts(LLVMGetValueName2(self.lower(), &mut len).cast(), len)
                .to_vec()
        }
    }

    /// The name, for a message or a comparison.
    pub(crate) fn name_text(self) -> String {
        String::from_utf8_lossy(&self.name()).into_owned()
    }

    /// What the type rules need to know of the value.
    #[inline]
    pub(crate) fn constness(self) -> Constness {
        if !self.is_constant() {
            return Constness::Variable;
        }
        match self.ty().shape() {
            Shape::Int(bits) => self
                .saturated(bits)
                .map_or(Constness::Other, Constness::Int),
            Shape::Vector {
                len,
                scalable,
                element,
            } if let Shape::Int(bits) = element.shape() => self
                .lanes(len.filter(|_| !scalable), bits)
                .unwrap_or(Constness::Other),
            _ => Constness::Other,
        }
    }

    /// The value of an integer constant.
    #[inline]
    fn saturated(self, bits: u32) -> Option<u64> {
        match (self.kind(), bits) {
            (LLVMValueKind::LLVMConstantIntValueKind, ..=64) => Some(self.zero_extended()),
            (LLVMValueKind::LLVMConstantIntValueKind, _) => {
                // Only printing tells whether the high words are zero.
                let text = self.print_to_string().to_string();
                Some(text.rsplit(' ').next()?.parse().unwrap_or(u64::MAX))
            }
            _ => None,
        }
    }

    /// Of a constant vector of integers, whose length is none if it is scalable.
    fn lanes(self, len: Option<u64>, bits: u32) -> Option<Constness> {
        if self.is_null() || self.is_undef_or_poison() {
            return Some(if self.is_null() {
                Constness::Int(0)
            } else {
                Constness::Lanes(0)
            });
        }
        let (first, mut greatest, mut is_splat) = (self.element(0)?, 0, true);
        for index in 0..len? as usize {
            let lane = self.element(index)?;
            is_splat &= lane == first;
            if !lane.is_undef_or_poison() {
                greatest = greatest.max(lane.saturated(bits)?);
            }
        }
        Some(if is_splat {
            Constness::Int(greatest)
        } else {
            Constness::Lanes(greatest)
        })
    }

    /// Of an instruction or a constant.
    pub(crate) fn operands(self) -> impl Iterator<Item = Self> {
        (0..self.operand_count().max(0) as usize).filter_map(move |index| self.operand(index))
    }

    /// What uses this value, once for each use.
    pub(crate) fn users(self) -> impl Iterator<Item = Self> {
        let used = |edge: LLVMUseRef| (!edge.is_null()).then_some(edge);
        std::iter::successors(used(self.first_use()), move |&edge| {
            used(Self::next_use(edge))
        })
        .map(Self::user)
    }

    #[inline]
    pub(crate) fn is_function(self) -> bool {
        matches!(self.kind(), LLVMValueKind::LLVMFunctionValueKind)
    }

    /// Whether it is a `call`, an `invoke` or a `callbr`.
    pub(crate) fn is_call(self) -> bool {
        use inkwell::values::InstructionOpcode::{Call, CallBr, Invoke};
        matches!(self.class(), Class::Instruction(Call | Invoke | CallBr))
    }

    pub(crate) fn is_block(self) -> bool {
        matches!(self.kind(), LLVMValueKind::LLVMBasicBlockValueKind)
    }

    pub(crate) fn is_global(self) -> bool {
        use Class::{Alias, Function, IFunc, Variable};
        matches!(self.class(), Function | Variable | Alias | IFunc)
    }

    #[inline]
    pub(crate) fn is_instruction(self) -> bool {
        self.if_instruction().is_some()
    }

    bind! {
        pub(super) fn kind(self) -> LLVMValueKind = LLVMGetValueKind(self);
        fn if_instruction(self) -> Option<Self> = LLVMIsAInstruction(self);
        fn zero_extended(self) -> u64 = LLVMConstIntGetZExtValue(self) where self.kind() == LLVMValueKind::LLVMConstantIntValueKind;
        fn operand_count(self) -> i32 = LLVMGetNumOperands(self);
        fn first_use(self) -> LLVMUseRef = LLVMGetFirstUse(self);
        fn next_use(edge: LLVMUseRef) -> LLVMUseRef = LLVMGetNextUse(edge);
        fn user(edge: LLVMUseRef) -> Self = LLVMGetUser(edge);

        pub(crate) fn ty(self) -> Ty<'ctx> = LLVMTypeOf(self);
        pub(crate) fn is_constant(self) -> bool = LLVMIsConstant(self);
        pub(crate) fn is_null(self) -> bool = LLVMIsNull(self);
        pub(crate) fn set_name(self, name: &[u8]) = LLVMSetValueName2(self, name, name.len());
        /// `with` has the same type.
        pub(crate) fn replace_uses(self, with: Self) = LLVMReplaceAllUsesWith(self, with) where self.ty() == with.ty();
        pub(crate) fn element(self, index: usize) -> Option<Self> = LLVMGetAggregateElement(self, index) where self.is_constant();
        /// Of an instruction or a constant that has this operand.
        pub(crate) fn operand(self, index: usize) -> Option<Self> = LLVMGetOperand(self, index) where (index as i32) < self.operand_count();
        /// Of an instruction that has this operand.
        pub(crate) fn set_operand(self, index: usize, value: Self) = LLVMSetOperand(self, index, value) where (index as i32) < self.operand_count();
    }
}

/// Views of a value as inkwell's types. Each is for a value of that kind.
macro_rules! views {
    ($($name:ident -> $view:ident;)*) => {
        impl<'ctx> Val<'ctx> {$(
            #[inline]
            pub(crate) fn $name(self) -> $view<'ctx> {
                // SAFETY: the value is live, and the caller has seen its kind.
                unsafe { $view::new(self.lower()) }
            }
        )*}
    };
}

views! {
    as_int -> IntValue;
    as_pointer -> PointerValue;
    as_basic -> BasicValueEnum;
    as_instruction -> InstructionValue;
    as_phi -> PhiValue;
}

impl<'ctx> Val<'ctx> {
    pub(crate) fn as_function(self) -> Option<FunctionValue<'ctx>> {
        // SAFETY: the value is live, and inkwell checks its kind.
        unsafe { FunctionValue::new(self.lower()) }
    }
}

// SAFETY: the handle is a live value.
unsafe impl AsValueRef for Val<'_> {
    #[inline]
    fn as_value_ref(&self) -> LLVMValueRef {
        Lower::lower(*self)
    }
}

/// Lets inkwell's builder take a `Val` wherever it takes a class of values.
macro_rules! classes {
    ($($class:ident { $($body:tt)* })*) => {$(
        // SAFETY: the type rules have put the value in this class before it reaches the builder.
        unsafe impl<'ctx> $class<'ctx> for Val<'ctx> { $($body)* }
    )*};
}

macro_rules! from_raw {
    () => {
        unsafe fn new(value: LLVMValueRef) -> Self {
            Lift::lift(value)
        }
    };
}

classes! {
    AnyValue {}
    BasicValue {}
    AggregateValue {}
    VectorBaseValue { from_raw!(); }
    IntMathValue { type BaseType = IntType<'ctx>; from_raw!(); }
    FloatMathValue { type BaseType = FloatType<'ctx>; from_raw!(); }
}
