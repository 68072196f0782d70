//! Prepares a module that Rust calls through its table: does ahead of time what a dynamic loader would,
//! and hides every other symbol.

mod constructor;
mod features;
mod ifunc;
mod linkage;

use std::ffi::CStr;

pub(crate) use constructor::AT_EXIT;
pub(crate) use features::{MISSING_FEATURE, unrunnable};
use inkwell::builder::{Builder, BuilderError};
use inkwell::module::{Linkage, Module};

use super::metadata::{forget_linker_options, forget_stack_alignment};
use super::{Backend, Opt, adopt_target, dump, forget_cpu, module_error, verify};
use crate::llvm::ir::{Build, Ctx, Slot, Ty, Unit, Val};
use crate::{Error, ErrorKind};

/// Verifies a module that has a table, moves it to the backend's CPU, and prelinks it.
pub(crate) fn run(
    module: &Module<'_>,
    backend: &Backend,
    opt: Opt,
    debug: bool,
) -> Result<(), Error> {
    dump::input(module);
    dump::timed(module, "verify and lower", || {
        verify(module)?;
        backend.with_machine(opt, |machine| adopt_target(module, machine))?;
        let rewriter = Rewriter::new(module);
        rewriter.replace_unrunnable(backend)?;
        forget_cpu(module);
        if !debug && module.get_global_metadata_size("llvm.dbg.cu") > 0 {
            module.strip_debug_info();
        }
        // The module is no program of its own, and shares its stack with Rust.
        forget_linker_options(module);
        forget_stack_alignment(module);
        let calls = rewriter.calls();
        let has_assembly = rewriter.has_assembly(&calls);
        rewriter.replace_cold_convention(&calls);
        rewriter.add_constructor(&rewriter.lower_ifuncs()?)?;
        rewriter.internalise(has_assembly, debug);
        Ok(())
    })
}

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

    /// Names the module in the error of a builder's call.
    pub(crate) fn built<T>(&self, result: Result<T, BuilderError>) -> Result<T, Error> {
        result.map_err(|error| module_error(ErrorKind::Compile, self.module, &error.to_string()))
    }

    fn add_variable(&self, name: &CStr, value: Val<'ctx>) -> Val<'ctx> {
        let variable = self.unit.add_variable(name, value.ty(), 0);
        variable.as_global().set_initializer(&value);
        variable
    }

    /// Starts an internal function, and puts the builder in it.
    pub(crate) fn begin_function(&self, name: &CStr, ty: Ty<'ctx>) -> Val<'ctx> {
        let function = self.unit.add_function(name, ty, None);
        function.as_global().set_linkage(Linkage::Internal);
        self.builder
            .position_at_end(self.context.append_block(function).as_block());
        function
    }

    fn call(&self, callee: Val<'ctx>, result: Ty<'ctx>, arguments: &[Val<'ctx>]) -> Val<'ctx> {
        let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
        Build(&self.builder).call(result.function(&parameters, false), callee, arguments, &[])
    }

    /// Calls a function of the runtime, which is declared on first use.
    pub(crate) fn call_runtime(
        &self,
        name: &CStr,
        result: Ty<'ctx>,
        arguments: &[Val<'ctx>],
    ) -> Val<'ctx> {
        let callee = self.unit.find(name).unwrap_or_else(|| {
            let parameters: Vec<_> = arguments.iter().map(|argument| argument.ty()).collect();
            let function = self
                .unit
                .add_function(name, result.function(&parameters, false), None);
            self.mark(function, "nounwind", 0);
            function
        });
        self.call(callee, result, arguments)
    }

    fn mark(&self, function: Val<'ctx>, attribute: &str, value: u64) {
        let kind = Ctx::attribute_kind(attribute).expect("every LLVM has this attribute");
        function.add_attribute(Slot::Function, self.context.int_attribute(kind, value));
    }
}
