//! Modules and their globals.

use std::ffi::{CStr, CString};
use std::mem::ManuallyDrop;

use inkwell::llvm_sys::LLVMModule;
use inkwell::llvm_sys::comdat::{
    LLVMComdatSelectionKind, LLVMGetOrInsertComdat, LLVMSetComdat, LLVMSetComdatSelectionKind,
};
use inkwell::llvm_sys::core::*;
use inkwell::llvm_sys::prelude::LLVMComdatRef;
use inkwell::module::Module;
use inkwell::values::GlobalValue;
use ir_model::Selection;

use super::{Ctx, Ty, Val};
use crate::llvm::bind::{Lift, Lower, bind, handle};

handle! {
    /// A module that something else owns.
    Unit(LLVMModule)
}

impl<'ctx> Unit<'ctx> {
    pub(crate) fn of(module: &Module<'ctx>) -> Self {
        Lift::lift(module.as_mut_ptr())
    }

    pub(crate) fn inkwell(self) -> ManuallyDrop<Module<'ctx>> {
        // SAFETY: the module is live, and this handle never frees it.
        ManuallyDrop::new(unsafe { Module::new(self.lower()) })
    }

    /// The global of any kind with this name.
    pub(crate) fn find(self, name: &CStr) -> Option<Val<'ctx>> {
        (self
            .find_function(name)
            .or_else(|| self.find_variable(name)))
        .or_else(|| self.find_alias(name.to_bytes()))
        .or_else(|| self.find_ifunc(name.to_bytes()))
    }

    /// inkwell's handle points into its module's layout, so it must be replaced once that has been set.
    pub(crate) fn renew(module: Module<'ctx>) -> Module<'ctx> {
        ManuallyDrop::into_inner(Self::of(&ManuallyDrop::new(module)).inkwell())
    }

    /// A new function, in the program's address space unless one is given. Any other sets the layout.
    pub(crate) fn add_function(
        self,
        name: &CStr,
        ty: Ty<'ctx>,
        address_space: Option<u32>,
    ) -> Val<'ctx> {
        let function = self.add_in_program_space(name, ty);
        let Some(space) =
            address_space.filter(|&space| function.ty() != self.context().pointer_type(space))
        else {
            return function;
        };
        // SAFETY: it was added above, and nothing uses it.
        unsafe { function.delete() };
        // The C API takes a function's address space from the layout alone.
        let layout = self.inkwell().get_data_layout().as_str().to_owned();
        self.set_layout(&CString::new(format!("P{space}")).expect("a number has no NUL"));
        let function = self.add_in_program_space(name, ty);
        self.set_layout(&layout);
        function
    }

    /// Puts a function or a variable in a comdat.
    pub(crate) fn set_comdat(self, global: Val<'ctx>, name: &CStr, selection: Selection) {
        use LLVMComdatSelectionKind::*;
        let comdat = self.comdat(name);
        let kind = match selection {
            Selection::Any => LLVMAnyComdatSelectionKind,
            Selection::ExactMatch => LLVMExactMatchComdatSelectionKind,
            Selection::Largest => LLVMLargestComdatSelectionKind,
            Selection::NoDeduplicate => LLVMNoDuplicatesComdatSelectionKind,
            Selection::SameSize => LLVMSameSizeComdatSelectionKind,
        };
        Self::select(comdat, kind);
        Self::join(global, comdat);
    }

    bind! {
        fn find_function(self, name: &CStr) -> Option<Val<'ctx>> = LLVMGetNamedFunction(self, name);
        fn find_variable(self, name: &CStr) -> Option<Val<'ctx>> = LLVMGetNamedGlobal(self, name);
        fn find_alias(self, name: &[u8]) -> Option<Val<'ctx>> = LLVMGetNamedGlobalAlias(self, name, name.len());
        fn find_ifunc(self, name: &[u8]) -> Option<Val<'ctx>> = LLVMGetNamedGlobalIFunc(self, name, name.len());
        fn add_in_program_space(self, name: &CStr, ty: Ty<'ctx>) -> Val<'ctx> = LLVMAddFunction(self, name, ty);
        fn comdat(self, name: &CStr) -> LLVMComdatRef = LLVMGetOrInsertComdat(self, name);
        fn select(comdat: LLVMComdatRef, kind: LLVMComdatSelectionKind) = LLVMSetComdatSelectionKind(comdat, kind);
        fn join(global: Val<'ctx>, comdat: LLVMComdatRef) = LLVMSetComdat(global, comdat);

        pub(crate) fn context(self) -> Ctx<'ctx> = LLVMGetModuleContext(self);
        pub(crate) fn set_source_filename(self, name: &[u8]) = LLVMSetSourceFileName(self, name, name.len());
        pub(crate) fn set_triple(self, triple: &CStr) = LLVMSetTarget(self, triple);
        /// The layout is valid: LLVM aborts on one that is not. See also [`renew`](Self::renew).
        pub(crate) fn set_layout(self, layout: &CStr) = LLVMSetDataLayout(self, layout);
        pub(crate) fn append_assembly(self, line: &[u8]) = LLVMAppendModuleInlineAsm(self, line, line.len());
        pub(crate) fn add_variable(self, name: &CStr, ty: Ty<'ctx>, space: u32) -> Val<'ctx> =
            LLVMAddGlobalInAddressSpace(self, ty, name, space);
        /// An alias of null, until its operand is set.
        pub(crate) fn add_alias(self, name: &CStr, ty: Ty<'ctx>, space: u32) -> Val<'ctx> =
            LLVMAddAlias2(self, ty, space, self.context().pointer_type(space).zero(), name);
        /// An ifunc that null resolves, until its operand is set.
        pub(crate) fn add_ifunc(self, name: &CStr, ty: Ty<'ctx>, space: u32) -> Val<'ctx> =
            LLVMAddGlobalIFunc(self, name, name.count_bytes(), ty, space, self.context().pointer_type(space).zero());
    }
}

impl<'ctx> Val<'ctx> {
    /// Of a global.
    pub(crate) fn as_global(self) -> GlobalValue<'ctx> {
        // SAFETY: the value is live, and the caller has seen its kind.
        unsafe { GlobalValue::new(self.lower()) }
    }

    bind! {
        pub(crate) fn unit(self) -> Unit<'ctx> = LLVMGetGlobalParent(self) where self.is_global();
        /// Of a global: the type of what it points to.
        pub(crate) fn value_type(self) -> Ty<'ctx> = LLVMGlobalGetValueType(self) where self.is_global();
        pub(crate) fn leave_comdat(self) = LLVMSetComdat(self, std::ptr::null_mut() as LLVMComdatRef) where self.is_global();
        /// inkwell's changes the name on macOS.
        pub(crate) fn set_section(self, name: &CStr) = LLVMSetSection(self, name) where self.is_global();

        /// 0 unless the function is an intrinsic.
        pub(crate) fn intrinsic_id(self) -> u32 = LLVMGetIntrinsicID(self) where self.is_function();
        pub(crate) fn entry_block(self) -> Option<Self> = LLVMGetFirstBasicBlock(self) where self.is_function();
        pub(crate) fn param(self, index: usize) -> Self = LLVMGetParam(self, index) where index < self.param_count();
        pub(crate) fn param_count(self) -> usize = LLVMCountParams(self) where self.is_function();
        pub(crate) fn set_collector(self, name: &CStr) = LLVMSetGC(self, name) where self.is_function();
        pub(crate) fn set_personality(self, constant: Self) = LLVMSetPersonalityFn(self, constant) where self.is_function();
        pub(crate) fn has_prefix(self) -> bool = LLVMHasPrefixData(self) where self.is_function();
        pub(crate) fn has_prologue(self) -> bool = LLVMHasPrologueData(self) where self.is_function();
        pub(crate) fn set_prefix(self, constant: Self) = LLVMSetPrefixData(self, constant) where self.is_function();
        pub(crate) fn set_prologue(self, constant: Self) = LLVMSetPrologueData(self, constant) where self.is_function();
    }
}

/// Intrinsics, by LLVM's number for them.
impl<'ctx> Ctx<'ctx> {
    bind! {
        /// 0 if no intrinsic has this name, with or without a suffix.
        pub(crate) fn intrinsic(name: &[u8]) -> u32 = LLVMLookupIntrinsicID(name, name.len());
        pub(crate) fn is_overloaded(intrinsic: u32) -> bool = LLVMIntrinsicIsOverloaded(intrinsic);
        /// Of one that is not overloaded.
        pub(crate) fn intrinsic_type(self, intrinsic: u32) -> Ty<'ctx> =
            LLVMIntrinsicGetType(self, intrinsic, &[] as &[Ty], 0_usize);
    }
}
