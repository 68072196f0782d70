//! Functions that stand between an IR signature and the convention that Rust's side uses.
//!
//! That convention is C's, with each parameter as its form's register. A result that travels in memory is
//! written through an extra first parameter.

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::BuilderError;
use inkwell::module::{Linkage, Module};
use inkwell::types::{BasicMetadataTypeEnum, BasicType, BasicTypeEnum};
use inkwell::values::{BasicMetadataValueEnum, BasicValue, BasicValueEnum, FunctionValue};

use super::marshal::{Marshal, in_memory};
use crate::llvm::ir::Val;
use crate::{Error, ErrorKind};

/// The attributes that change where or how a scalar is passed.
const PASSING: [&str; 9] = [
    "byval",
    "byref",
    "sret",
    "inreg",
    "nest",
    "swiftself",
    "swiftasync",
    "zeroext",
    "signext",
];

/// Whether C passes an `i32` as it is. Elsewhere it is extended, which only an adapter knows to do.
const PLAIN_I32: bool = cfg!(any(target_arch = "x86_64", target_arch = "aarch64"));

/// Adds adapters to one module.
pub(super) struct Adapters<'a, 'ctx> {
    module: &'a Module<'ctx>,
    marshal: Marshal<'ctx>,
    passing: [u32; PASSING.len()],
}

impl<'a, 'ctx> Adapters<'a, 'ctx> {
    pub(super) fn new(module: &'a Module<'ctx>) -> Self {
        let context = module.get_context();
        let builder = context.create_builder();
        Self {
            module,
            marshal: Marshal { context, builder },
            passing: PASSING.map(Attribute::get_named_enum_kind_id),
        }
    }

    /// The name of the function that Rust calls to reach this one.
    pub(super) fn for_entry(
        &self,
        function: FunctionValue<'ctx>,
        exclusive: &[u32],
    ) -> Result<String, Error> {
        if exclusive.is_empty() && self.fits(function) {
            return Ok(name(function));
        }
        // The prefix keeps the name from being an intrinsic's, or starting with `\01`.
        let adapter = self.declare_twin(function, &format!("ir.from_rust.{}", name(function)));
        // The function's other callers make no such promise, so only an adapter can carry it.
        let first = adapter.count_params() - function.count_params();
        for index in exclusive {
            adapter.add_attribute(AttributeLoc::Param(first + index), self.flag("noalias"));
        }
        self.forward_to_ir(adapter, function)
            .map_err(|error| failure(function, &error))?;
        Ok(name(adapter))
    }

    /// Makes calls to a declaration reach the thunk that is bound to its [`host_symbol`].
    pub(super) fn for_host(&self, declaration: FunctionValue<'ctx>) -> Result<(), Error> {
        let symbol = host_symbol(&name(declaration));
        if self.fits(declaration) {
            declaration.as_global_value().set_name(&symbol);
            return Ok(());
        }
        let thunk = self.declare_twin(declaration, &symbol);
        // Under its own name, the definition would catch calls that LLVM makes to the C library.
        let renamed = format!("{}.to_rust", name(declaration));
        declaration.as_global_value().set_name(&renamed);
        declaration.set_linkage(Linkage::Internal);
        self.forward_to_rust(declaration, thunk)
            .map_err(|error| failure(declaration, &error))
    }

    /// Whether the function has Rust's convention already.
    fn fits(&self, function: FunctionValue<'ctx>) -> bool {
        let fits = |(place, ty)| {
            let is_i32 = ty == self.marshal.context.i32_type().into();
            let has = |&kind| function.get_enum_attribute(place, kind).is_some();
            self.marshal.register_type(ty) == ty
                && (PLAIN_I32 || !is_i32)
                && !self.passing.iter().any(has)
        };
        function.get_call_conventions() == 0 && places(function).all(fits)
    }

    /// Declares a function that takes and gives the same values in Rust's convention.
    fn declare_twin(&self, function: FunctionValue<'ctx>, name: &str) -> FunctionValue<'ctx> {
        let context = self.marshal.context;
        let result = function.get_type().get_return_type();
        let params: Vec<BasicMetadataTypeEnum> = (result.filter(|&ty| in_memory(ty)).into_iter())
            .chain(function.get_param_iter().map(|param| param.get_type()))
            .map(|ty| self.marshal.register_type(ty).into())
            .collect();
        let ty = match result.filter(|&ty| !in_memory(ty)) {
            Some(result) => self.marshal.register_type(result).fn_type(&params, false),
            None => context.void_type().fn_type(&params, false),
        };
        let twin = self.module.add_function(name, ty, None);
        for (place, _) in places(twin).filter(|(_, ty)| *ty == context.i32_type().into()) {
            twin.add_attribute(place, self.flag("signext"));
        }
        // On x86 this decides which registers carry wide vectors.
        if let Some(width) =
            function.get_string_attribute(AttributeLoc::Function, "min-legal-vector-width")
        {
            twin.add_attribute(AttributeLoc::Function, width);
        }
        twin
    }

    fn forward_to_ir(
        &self,
        adapter: FunctionValue<'ctx>,
        callee: FunctionValue<'ctx>,
    ) -> Result<(), BuilderError> {
        self.begin(adapter);
        let marshal = &self.marshal;
        let mut registers = adapter.get_param_iter();
        let result = callee.get_type().get_return_type();
        let out = result
            .filter(|&ty| in_memory(ty))
            .and_then(|_| registers.next());
        let arguments = (registers.zip(callee.get_param_iter()))
            .map(|(register, param)| Ok(marshal.receive(register, param.get_type())?.into()))
            .collect::<Result<Vec<_>, BuilderError>>()?;
        match (self.call(callee, &arguments)?, out) {
            (Some(value), Some(out)) => {
                marshal.store(value, out.into_pointer_value())?;
                self.finish(None)
            }
            (value, _) => self.finish(value.map(|value| marshal.send(value)).transpose()?),
        }
    }

    fn forward_to_rust(
        &self,
        adapter: FunctionValue<'ctx>,
        thunk: FunctionValue<'ctx>,
    ) -> Result<(), BuilderError> {
        self.begin(adapter);
        let marshal = &self.marshal;
        let result = adapter.get_type().get_return_type();
        let out = result
            .filter(|&ty| in_memory(ty))
            .map(|ty| marshal.slot(ty))
            .transpose()?;
        let mut arguments: Vec<BasicMetadataValueEnum> = out.into_iter().map(Into::into).collect();
        for param in adapter.get_param_iter() {
            arguments.push(marshal.send(param)?.into());
        }
        let register = self.call(thunk, &arguments)?.or(out.map(Into::into));
        let value = register
            .zip(result)
            .map(|(register, ty)| marshal.receive(register, ty));
        self.finish(value.transpose()?)
    }

    fn flag(&self, name: &str) -> Attribute {
        let kind = Attribute::get_named_enum_kind_id(name);
        self.marshal.context.create_enum_attribute(kind, 0)
    }

    fn begin(&self, adapter: FunctionValue<'ctx>) {
        let Marshal { context, builder } = &self.marshal;
        // Packed values can make a frame larger than the stack's guard page.
        let probe = context.create_string_attribute("probe-stack", "inline-asm");
        adapter.add_attribute(AttributeLoc::Function, probe);
        builder.position_at_end(context.append_basic_block(adapter, ""));
    }

    fn call(
        &self,
        callee: FunctionValue<'ctx>,
        arguments: &[BasicMetadataValueEnum<'ctx>],
    ) -> Result<Option<BasicValueEnum<'ctx>>, BuilderError> {
        let call = self.marshal.builder.build_call(callee, arguments, "")?;
        Val::of(&call).call_as_declared(callee);
        Ok(call.try_as_basic_value().basic())
    }

    fn finish(&self, value: Option<BasicValueEnum<'ctx>>) -> Result<(), BuilderError> {
        let value = value.as_ref().map(|value| value as &dyn BasicValue);
        self.marshal.builder.build_return(value).map(drop)
    }
}

/// The name under which a module declares the Rust function behind its `@name`.
pub(super) fn host_symbol(name: &str) -> String {
    format!("ir.in_rust.{name}")
}

/// The result, if there is one, and each parameter.
fn places<'ctx>(
    function: FunctionValue<'ctx>,
) -> impl Iterator<Item = (AttributeLoc, BasicTypeEnum<'ctx>)> {
    let result = function.get_type().get_return_type();
    let params = (0..).zip(function.get_param_iter());
    (result.map(|ty| (AttributeLoc::Return, ty)).into_iter())
        .chain(params.map(|(index, param)| (AttributeLoc::Param(index), param.get_type())))
}

fn name(function: FunctionValue<'_>) -> String {
    function.get_name().to_string_lossy().into_owned()
}

fn failure(function: FunctionValue<'_>, error: &BuilderError) -> Error {
    let message = format!("cannot adapt `@{}` to Rust: {error}", name(function));
    Error::new(ErrorKind::Compile, message)
}
