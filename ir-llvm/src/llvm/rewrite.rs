//! Replaces and deletes parts of a finished module.

use std::ffi::CStr;

use inkwell::llvm_sys::LLVMOpcode;
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMNamedMDNodeRef;
use inkwell::module::Linkage;
use inkwell::values::{FunctionValue, InstructionOpcode};
use ir_model::Flags;
use ir_model::typing::Shape;

use super::bind::{Lower, bind};
use super::ir::{Build, Class, Slot, Ty, Unit, Val};

unsafe extern "C" {
    /// `llvm::NamedMDNode::clearOperands()`. The C API can only add to named metadata.
    #[cfg_attr(
        not(target_env = "msvc"),
        link_name = "_ZN4llvm11NamedMDNode13clearOperandsEv"
    )]
    #[cfg_attr(
        target_env = "msvc",
        link_name = "?clearOperands@NamedMDNode@llvm@@QEAAXXZ"
    )]
    fn clear_operands(this: LLVMNamedMDNodeRef);
}

impl Unit<'_> {
    /// Empties named metadata, if the module has it. The nodes stay valid, as the context owns them.
    pub(crate) fn clear_named_metadata(self, name: &CStr) {
        // SAFETY: the module is live, and the C API's handle is a pointer to the C++ object.
        unsafe {
            let list = LLVMGetNamedMetadata(self.lower(), name.as_ptr(), name.count_bytes());
            if !list.is_null() {
                clear_operands(list);
            }
        }
    }
}

impl Val<'_> {
    /// Frees an instruction, a block, a function, a variable or an ifunc.
    ///
    /// # Safety
    ///
    /// Nothing in the IR uses it, and no handle to it or to a part of it is used again.
    pub(crate) unsafe fn delete(self) {
        // SAFETY: each function suits the class, and the caller promises the rest.
        unsafe {
            match self.class() {
                Class::Function => LLVMDeleteFunction(self.lower()),
                Class::Variable => LLVMDeleteGlobal(self.lower()),
                Class::IFunc => LLVMEraseGlobalIFunc(self.lower()),
                Class::Block => LLVMDeleteBasicBlock(self.lower()),
                _ if self.block().is_some() => LLVMInstructionEraseFromParent(self.lower()),
                _ => LLVMDeleteInstruction(self.lower()),
            }
        }
    }

    /// Gives its uses to `new`, which has the same type, and frees it.
    ///
    /// # Safety
    ///
    /// No handle to it, to a part of it or to a constant that mentions it is used again.
    pub(crate) unsafe fn replace_and_delete(self, new: Self) {
        self.replace_uses(new);
        // SAFETY: it has no uses left, and the caller promises the rest.
        unsafe { self.delete() }
    }

    /// Frees a global, and gives `new` its uses and its name.
    ///
    /// # Safety
    ///
    /// As for [`replace_and_delete`](Self::replace_and_delete).
    pub(crate) unsafe fn supersede_with(self, new: Self) {
        let name = self.name();
        // SAFETY: the caller's promise.
        unsafe { self.replace_and_delete(new) };
        new.set_name(&name);
    }

    /// Replaces a global by a declaration that is not `dso_local`. A constant's value stays visible.
    /// The C API can neither clear that flag nor delete a body, so the declaration is a new value.
    ///
    /// # Safety
    ///
    /// As for [`replace_and_delete`](Self::replace_and_delete).
    pub(crate) unsafe fn redeclare(self) -> Self {
        let new = self.bare_declaration();
        if self.as_global().get_linkage() == Linkage::ExternalWeak {
            new.as_global().set_linkage(Linkage::ExternalWeak);
        }
        if let (Some(from), Some(to)) = (self.as_function(), new.as_function()) {
            to.set_call_conventions(from.get_call_conventions());
            new.copy_attributes(self, self.attribute_slots());
        } else {
            let (from, to) = (self.as_global(), new.as_global());
            to.set_constant(from.is_constant());
            to.set_alignment(from.get_alignment());
            to.set_thread_local_mode(from.get_thread_local_mode());
            if let Some(value) = self.operands().next().filter(|_| from.is_constant()) {
                to.set_initializer(&value);
                to.set_linkage(Linkage::AvailableExternally);
            }
        }
        // SAFETY: the caller's promise.
        unsafe { self.supersede_with(new) };
        new
    }

    fn bare_declaration(self) -> Self {
        let Shape::Pointer(space) = self.ty().shape() else {
            unreachable!("a global is a pointer")
        };
        match self.class() {
            Class::Variable => self.unit().add_variable(c"", self.value_type(), space),
            _ => self
                .unit()
                .add_function(c"", self.value_type(), Some(space)),
        }
    }

    /// Of a call: gives it the callee's convention, and the attributes of its result and parameters.
    pub(crate) fn call_as_declared(self, callee: FunctionValue<'_>) {
        self.set_call_convention(callee.get_call_conventions());
        self.copy_passing(Val::of(&callee));
    }

    /// Of a call or a function: gives it the attributes of a function's result and parameters.
    pub(crate) fn copy_passing(self, function: Self) {
        let params = (0..function.param_count()).map(Slot::Param);
        self.copy_attributes(function, params.chain([Slot::Result]));
    }

    fn copy_attributes(self, from: Self, slots: impl Iterator<Item = Slot>) {
        for slot in slots {
            for attribute in from.attributes_at(slot) {
                self.add_attribute(slot, attribute);
            }
        }
    }
}

impl<'ctx> Build<'_, 'ctx> {
    /// Builds a constant expression's operation as an instruction, on operands of the same types.
    pub(crate) fn imitate(
        self,
        expression: Val<'ctx>,
        operands: &[Val<'ctx>],
    ) -> Option<Val<'ctx>> {
        use InstructionOpcode::{Add, GetElementPtr, Mul, Sub, Xor};
        let Class::Expression(opcode) = expression.class() else {
            return None;
        };
        match (opcode, operands) {
            (GetElementPtr, [base, indices @ ..]) => {
                Some(self.gep(expression.stored_type()?, *base, indices, Flags::empty()))
            }
            (Add | Sub | Mul | Xor, &[a, b]) => Some(self.any_binary(opcode.into(), a, b)),
            (_, &[value]) => Some(self.any_cast(opcode.into(), value, expression.ty())),
            _ => None,
        }
    }

    /// Replaces a `call` or an `invoke` by one that passes other arguments, which may have other types.
    /// One of assembly, or with operand bundles, stays.
    ///
    /// # Safety
    ///
    /// No handle to `call` is used again.
    pub(crate) unsafe fn replace_call(self, call: Val<'ctx>, arguments: &[Val<'ctx>]) {
        let callee = call.called().expect("it is a call");
        if callee.class() == Class::Assembly || call.is_constrained_call() {
            return;
        }
        let Shape::Function {
            params, variadic, ..
        } = Self::called_type(call).shape()
        else {
            unreachable!("a call has a function type")
        };
        let params: Vec<_> = arguments[..params].iter().map(|it| it.ty()).collect();
        let ty = call.ty().function(&params, variadic);
        let new = if call.ends_block() {
            let labels: Vec<_> = call.block().into_iter().flat_map(Val::targets).collect();
            self.invoke(ty, callee, arguments, &[], &labels)
        } else {
            self.call(ty, callee, arguments)
        };
        new.set_call_convention(call.call_site_convention());
        let params = (0..arguments.len()).map(Slot::Param);
        new.copy_attributes(call, params.chain([Slot::Function, Slot::Result]));
        // SAFETY: the caller's promise.
        unsafe { call.replace_and_delete(new) };
    }

    bind! {
        pub(crate) fn extract_part(self, whole: Val<'ctx>, index: usize) -> Val<'ctx> = LLVMBuildExtractValue(self, whole, index, c"");
        pub(crate) fn insert_part(self, whole: Val<'ctx>, part: Val<'ctx>, index: usize) -> Val<'ctx> =
            LLVMBuildInsertValue(self, whole, part, index, c"");
        fn called_type(call: Val<'ctx>) -> Ty<'ctx> = LLVMGetCalledFunctionType(call) where call.is_call();
        fn any_binary(self, opcode: LLVMOpcode, a: Val<'ctx>, b: Val<'ctx>) -> Val<'ctx> = LLVMBuildBinOp(self, opcode, a, b, c"");
        fn any_cast(self, opcode: LLVMOpcode, value: Val<'ctx>, to: Ty<'ctx>) -> Val<'ctx> = LLVMBuildCast(self, opcode, value, to, c"");
    }
}
