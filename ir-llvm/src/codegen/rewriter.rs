//! Adds functions, variables and instructions to a finished module.

use std::ffi::CStr;

use inkwell::builder::{Builder, BuilderError};
use inkwell::module::{Linkage, Module};
use inkwell::values::{AsValueRef, BasicValue};

use crate::llvm::ir::{Build, Ctx, Cursor, Slot, Ty, Unit, Val};

/// A module, and a builder for the code that is added to it.
pub(crate) struct Rewriter<'a, 'ctx> {
    pub(crate) module: &'a Module<'ctx>,
    pub(crate) unit: Unit<'ctx>,
    pub(crate) context: Ctx<'ctx>,
    pub(crate) builder: Builder<'ctx>,
    pub(crate) pointer: Ty<'ctx>,
}

impl<'a, 'ctx> Rewriter<'a, 'ctx> {
    pub(crate) fn new(module: &'a Module<'ctx>) -> Self {
        let unit = Unit::of(module);
        Self {
            module,
            unit,
            context: unit.context(),
            builder: module.get_context().create_builder(),
            pointer: unit.context().pointer_type(0),
        }
    }

    /// A private variable.
    pub(crate) fn add_variable(
        &self,
        name: &CStr,
        value: Val<'ctx>,
        is_constant: bool,
    ) -> Val<'ctx> {
        let variable = self.unit.add_variable(name, value.ty(), 0);
        variable.as_global().set_initializer(&value);
        variable.as_global().set_linkage(Linkage::Private);
        variable.as_global().set_constant(is_constant);
        variable
    }

    /// Starts an internal function, and puts the builder in it.
    pub(crate) fn begin_function(&self, name: &CStr, ty: Ty<'ctx>) -> Val<'ctx> {
        let function = self.unit.add_function(name, ty, None);
        function.as_global().set_linkage(Linkage::Internal);
        self.begin_block(function);
        function
    }

    pub(crate) fn begin_block(&self, function: Val<'ctx>) {
        Cursor::at_end(self.context.append_block(function)).place(&self.builder);
    }

    pub(crate) fn call(
        &self,
        callee: Val<'ctx>,
        result: Ty<'ctx>,
        arguments: &[Val<'ctx>],
    ) -> Val<'ctx> {
        Build(&self.builder).call(call_type(result, arguments), callee, arguments)
    }

    /// Calls a function of the runtime, which is declared on first use.
    pub(crate) fn call_runtime(
        &self,
        name: &CStr,
        result: Ty<'ctx>,
        arguments: &[Val<'ctx>],
    ) -> Val<'ctx> {
        let callee = self.unit.find(name).unwrap_or_else(|| {
            let function = (self.unit).add_function(name, call_type(result, arguments), None);
            self.mark(function, Slot::Function, "nounwind", 0);
            function
        });
        self.call(callee, result, arguments)
    }

    pub(crate) fn alloca(&self, ty: Ty<'ctx>) -> Val<'ctx> {
        built(self.builder.build_alloca(ty, ""))
    }

    pub(crate) fn load(&self, ty: Ty<'ctx>, address: Val<'ctx>) -> Val<'ctx> {
        Build(&self.builder).load(ty, address)
    }

    pub(crate) fn store(&self, value: Val<'ctx>, address: Val<'ctx>) -> Val<'ctx> {
        built(self.builder.build_store(address.as_pointer(), value))
    }

    pub(crate) fn ret(&self, value: Option<Val<'ctx>>) {
        built((self.builder).build_return(value.as_ref().map(|it| it as &dyn BasicValue)));
    }

    /// Adds an attribute that takes a number, or takes nothing and is given 0.
    pub(crate) fn mark(&self, function: Val<'ctx>, slot: Slot, attribute: &str, value: u64) {
        let kind = Ctx::attribute_kind(attribute).expect("every LLVM has this attribute");
        function.add_attribute(slot, self.context.int_attribute(kind, value));
    }

    /// Makes a large frame touch each page, so that it cannot step over the guard below the stack.
    pub(crate) fn probe_stack(&self, function: Val<'ctx>) {
        let probe = self.context.string_attribute(b"probe-stack", b"inline-asm");
        function.add_attribute(Slot::Function, probe);
    }
}

/// What a call of the builder made. Such a call fails only if the rewrite itself is wrong.
pub(crate) fn built<'ctx>(result: Result<impl AsValueRef, BuilderError>) -> Val<'ctx> {
    Val::of(&result.expect("the builder has a position, and operands that fit"))
}

fn call_type<'ctx>(result: Ty<'ctx>, arguments: &[Val<'ctx>]) -> Ty<'ctx> {
    let params: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
    result.function(&params, false)
}
