//! What a value is, and what it belongs to.

use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::{LLVMOpcode, LLVMValueKind};
use inkwell::values::InstructionOpcode;

use super::{Unit, Val};
use crate::llvm::bind::bind;

/// What a value is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Class {
    Function,
    Variable,
    Alias,
    IFunc,
    Instruction(InstructionOpcode),
    Expression(InstructionOpcode),
    /// A constant array, struct or vector that has operands.
    Aggregate,
    /// `dso_local_equivalent`, `no_cfi` or `ptrauth` around a global.
    Wrapper,
    BlockAddress,
    Assembly,
    Param,
    Block,
    Other,
}

/// What a value belongs to.
pub(crate) enum Owner<'ctx> {
    /// A parameter, an instruction or a block; none if it has been taken out of its function.
    Function(Option<Val<'ctx>>),
    /// A global.
    Module(Unit<'ctx>),
    /// A constant that is made of other values, which have their own owners.
    Operands,
    /// Any other constant.
    Context,
}

impl<'ctx> Val<'ctx> {
    #[inline]
    pub(crate) fn class(self) -> Class {
        use LLVMValueKind::*;
        match self.kind() {
            // The C API has no kind for `dso_local_equivalent` and `no_cfi`, and calls them instructions.
            LLVMInstructionValueKind if self.is_constant() => Class::Wrapper,
            LLVMConstantPtrAuthValueKind => Class::Wrapper,
            LLVMInstructionValueKind => Class::Instruction(self.instruction_opcode().into()),
            LLVMArgumentValueKind => Class::Param,
            LLVMBasicBlockValueKind => Class::Block,
            LLVMFunctionValueKind => Class::Function,
            LLVMGlobalVariableValueKind => Class::Variable,
            LLVMGlobalAliasValueKind => Class::Alias,
            LLVMGlobalIFuncValueKind => Class::IFunc,
            LLVMConstantExprValueKind => Class::Expression(self.expression_opcode().into()),
            LLVMConstantArrayValueKind
            | LLVMConstantStructValueKind
            | LLVMConstantVectorValueKind => Class::Aggregate,
            LLVMBlockAddressValueKind => Class::BlockAddress,
            LLVMInlineAsmValueKind => Class::Assembly,
            _ => Class::Other,
        }
    }

    /// Whether it is a `br`, with or without a condition.
    pub(crate) fn is_branch(self) -> bool {
        use InstructionOpcode::*;
        #[cfg(feature = "llvm23-1")]
        return matches!(self.class(), Class::Instruction(UncondBr | CondBr));
        #[cfg(not(feature = "llvm23-1"))]
        return self.class() == Class::Instruction(Br);
    }

    #[inline]
    pub(crate) fn owner(self) -> Owner<'ctx> {
        if self.is_instruction() {
            return Owner::Function(self.block().and_then(Val::function));
        }
        match self.class() {
            Class::Param => Owner::Function(Some(self.param_parent())),
            Class::Block => Owner::Function(self.function()),
            Class::Function | Class::Variable | Class::Alias | Class::IFunc => {
                Owner::Module(self.unit())
            }
            Class::Expression(_) | Class::Aggregate | Class::Wrapper => Owner::Operands,
            _ => Owner::Context,
        }
    }

    bind! {
        fn instruction_opcode(self) -> LLVMOpcode = LLVMGetInstructionOpcode(self) where self.is_instruction();
        fn expression_opcode(self) -> LLVMOpcode = LLVMGetConstOpcode(self) where self.is_constant();
        fn param_parent(self) -> Self = LLVMGetParamParent(self) where self.class() == Class::Param;
    }
}
