//! Rewrites what a dynamic loader would take care of, since the JIT's linker does not.

mod features;
mod ifunc;
mod lifecycle;
mod linkage;
mod thread_local;

use std::ffi::{CStr, CString};

pub(super) use features::{missing_feature_symbol, replace_unrunnable, unrunnable};
use inkwell::builder::{Builder, BuilderError};
use inkwell::module::{Linkage, Module};

use super::names;
use super::options::Symbols;
use crate::codegen::{forget_linker_options, forget_stack_alignment, module_error};
use crate::llvm::ir::{Build, Ctx, Slot, Ty, Unit, Val};
use crate::{Error, ErrorKind};

/// Leaves a verified module with one exported symbol, the table of its constructor and `entries`.
pub(super) fn lower(
    module: &Module<'_>,
    entries: &[String],
    symbols: &Symbols,
    debug: bool,
) -> Result<(), Error> {
    if !debug && module.get_global_metadata_size("llvm.dbg.cu") > 0 {
        module.strip_debug_info();
    }
    // No system linker runs, and the code shares its stack with Rust.
    forget_linker_options(module);
    forget_stack_alignment(module);
    let lowering = Lowering::new(module);
    lowering
        .run(entries, symbols, debug)
        .map_err(|refusal| refusal.about(module))
}

/// Why a module cannot be lowered.
struct Refusal(ErrorKind, String);

impl Refusal {
    fn about(self, module: &Module<'_>) -> Error {
        module_error(self.0, module, &self.1)
    }
}

impl From<BuilderError> for Refusal {
    fn from(error: BuilderError) -> Self {
        Self(ErrorKind::Compile, error.to_string())
    }
}

struct Lowering<'ctx> {
    unit: Unit<'ctx>,
    context: Ctx<'ctx>,
    builder: Builder<'ctx>,
    pointer: Ty<'ctx>,
}

impl<'ctx> Lowering<'ctx> {
    fn new(module: &Module<'ctx>) -> Self {
        let unit = Unit::of(module);
        Self {
            unit,
            context: unit.context(),
            builder: module.get_context().create_builder(),
            pointer: unit.context().pointer_type(0),
        }
    }

    fn run(&self, entries: &[String], symbols: &Symbols, debug: bool) -> Result<(), Refusal> {
        // The table comes first, so that it follows each entry through what replaces it.
        let table = self.add_table(entries)?;
        let calls = self.calls();
        let has_assembly = self.has_assembly(&calls);
        self.replace_cold_convention(&calls);
        self.bind_imports(symbols);
        self.redirect_exit_handlers()?;
        let resolvers = self.lower_ifuncs()?;
        if let Some(constructor) = self.add_constructor(&resolvers)? {
            let value = table.operand(0).expect("the table has a value");
            let rest = (1..=entries.len()).filter_map(|index| value.element(index));
            let slots: Vec<_> = [constructor].into_iter().chain(rest).collect();
            table
                .as_global()
                .set_initializer(&self.pointer.array_of(&slots));
        }
        self.lower_thread_locals()?;
        self.internalise(table, has_assembly, debug);
        Ok(())
    }

    fn add_table(&self, entries: &[String]) -> Result<Val<'ctx>, Refusal> {
        let mut slots = vec![self.pointer.zero()];
        for name in entries {
            let entry = self
                .find(name)
                .ok_or_else(|| Refusal(ErrorKind::Link, format!("there is no `@{name}`")))?;
            if entry.ty() != self.pointer {
                return Err(Refusal(
                    ErrorKind::Unsupported,
                    format!("`@{name}` is not in address space 0"),
                ));
            }
            slots.push(entry);
        }
        if self.unit.find(names::TABLE).is_some() {
            return Err(Refusal(
                ErrorKind::Link,
                format!("the name {:?} is reserved", names::TABLE),
            ));
        }
        let table = self.add_variable(names::TABLE, self.pointer.array_of(&slots));
        table.as_global().set_constant(true);
        Ok(table)
    }

    /// The C API looks names up as C strings, but they may hold a NUL.
    fn find(&self, name: &str) -> Option<Val<'ctx>> {
        match CString::new(name) {
            Ok(name) => self.unit.find(&name),
            Err(_) => self
                .unit
                .globals()
                .into_iter()
                .find(|global| global.name() == name.as_bytes()),
        }
    }

    fn add_variable(&self, name: &CStr, value: Val<'ctx>) -> Val<'ctx> {
        let variable = self.unit.add_variable(name, value.ty(), 0);
        variable.as_global().set_initializer(&value);
        variable
    }

    /// Starts an internal function, and puts the builder in it.
    fn begin_function(&self, name: &CStr, ty: Ty<'ctx>) -> Val<'ctx> {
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

    /// Calls one of the functions in [`names`].
    fn call_runtime(&self, name: &CStr, result: Ty<'ctx>, arguments: &[Val<'ctx>]) -> Val<'ctx> {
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

    fn handle(&self) -> Val<'ctx> {
        let declare = || {
            self.unit
                .add_variable(names::HANDLE, self.context.int_type(8), 0)
        };
        self.unit.find(names::HANDLE).unwrap_or_else(declare)
    }

    fn mark(&self, function: Val<'ctx>, attribute: &str, value: u64) {
        let kind = Ctx::attribute_kind(attribute).expect("every LLVM has this attribute");
        function.add_attribute(Slot::Function, self.context.int_attribute(kind, value));
    }
}
