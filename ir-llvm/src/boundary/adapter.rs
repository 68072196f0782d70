//! Functions that stand between an IR signature and the convention that Rust's side uses.
//!
//! That convention is C's, with each parameter as its form's register. A result that travels in memory is
//! written through an extra first parameter.

use std::iter;

use inkwell::attributes::{Attribute, AttributeLoc};
use inkwell::builder::BuilderError;
use inkwell::module::{Linkage, Module};
use inkwell::types::{AsTypeRef, BasicMetadataTypeEnum, BasicType, BasicTypeEnum, FunctionType};
use inkwell::values::{BasicMetadataValueEnum, BasicValue, BasicValueEnum, FunctionValue};

use super::marshal::{Marshal, in_memory};
use crate::codegen::Backend;
use crate::llvm::ir::{Class, Val};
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

/// Adds adapters to one module.
pub(super) struct Adapters<'a, 'ctx> {
    module: &'a Module<'ctx>,
    marshal: Marshal<'ctx>,
    passing: Vec<u32>,
    /// Whether the target's C extends an `i32` to a whole register, which only an adapter knows to do.
    extends_i32: bool,
}

impl<'a, 'ctx> Adapters<'a, 'ctx> {
    pub(super) fn new(module: &'a Module<'ctx>, backend: &Backend) -> Self {
        let context = module.get_context();
        let builder = context.create_builder();
        let architecture = backend.triple.split('-').next();
        Self {
            module,
            marshal: Marshal { context, builder },
            passing: PASSING.map(Attribute::get_named_enum_kind_id).into(),
            extends_i32: !matches!(architecture, Some("x86_64" | "aarch64" | "arm64")),
        }
    }

    /// What Rust calls to reach a function, an alias or an ifunc.
    pub(super) fn for_entry(
        &self,
        callee: Val<'ctx>,
        exclusive: &[u32],
    ) -> Result<Val<'ctx>, Error> {
        if exclusive.is_empty() && self.fits(callee) {
            return Ok(callee);
        }
        // The prefix keeps the name from being an intrinsic's, or starting with `\01`.
        let adapter =
            self.declare_for_rust(callee, &format!("ir.from_rust.{}", callee.name_text()));
        // The function's other callers make no such promise, so only an adapter can carry it.
        let first = adapter.count_params() - function_type(callee).count_param_types();
        for index in exclusive {
            adapter.add_attribute(AttributeLoc::Param(first + index), self.flag("noalias"));
        }
        self.forward_to_ir(adapter, callee)
            .map_err(|error| failure(callee, &error))?;
        Ok(Val::of(&adapter))
    }

    /// Makes calls to a declaration reach the thunk that is bound to its [`host_symbol`].
    pub(super) fn for_host(&self, declaration: FunctionValue<'ctx>) -> Result<(), Error> {
        let value = Val::of(&declaration);
        let symbol = host_symbol(&value.name_text());
        if self.fits(value) {
            value.set_name(symbol.as_bytes());
            return Ok(());
        }
        let thunk = self.declare_for_rust(value, &symbol);
        // Under its own name, the definition would catch calls that LLVM makes to the C library.
        value.set_name(&[&*value.name(), b".to_rust"].concat());
        declaration.set_linkage(Linkage::Internal);
        self.forward_to_rust(declaration, thunk)
            .map_err(|error| failure(value, &error))
    }

    /// Whether the callee has Rust's convention already.
    fn fits(&self, callee: Val<'ctx>) -> bool {
        let (ty, function) = (function_type(callee), function_behind(callee));
        let fits = |(place, ty)| {
            let is_i32 = ty == self.marshal.context.i32_type().into();
            let has =
                |&kind| function.is_some_and(|it| it.get_enum_attribute(place, kind).is_some());
            self.marshal.register_type(ty) == ty
                && !(self.extends_i32 && is_i32)
                && !self.passing.iter().any(has)
        };
        function.is_none_or(|it| it.get_call_conventions() == 0)
            && !ty.is_var_arg()
            && places(ty).all(fits)
    }

    /// Declares a function that takes and gives the callee's values in Rust's convention.
    fn declare_for_rust(&self, callee: Val<'ctx>, name: &str) -> FunctionValue<'ctx> {
        let context = self.marshal.context;
        let params: Vec<BasicMetadataTypeEnum> = places(function_type(callee))
            .filter(|&(place, ty)| place != AttributeLoc::Return || in_memory(ty))
            .map(|(_, ty)| self.marshal.register_type(ty).into())
            .collect();
        let ty = match function_type(callee)
            .get_return_type()
            .filter(|&ty| !in_memory(ty))
        {
            Some(result) => self.marshal.register_type(result).fn_type(&params, false),
            None => context.void_type().fn_type(&params, false),
        };
        let function = self.module.add_function("", ty, None);
        Val::of(&function).set_name(name.as_bytes());
        for (place, _) in places(ty).filter(|(_, ty)| *ty == context.i32_type().into()) {
            function.add_attribute(place, self.flag("signext"));
        }
        // On x86 this decides which registers carry wide vectors.
        if let Some(width) = function_behind(callee).and_then(|it| {
            it.get_string_attribute(AttributeLoc::Function, "min-legal-vector-width")
        }) {
            function.add_attribute(AttributeLoc::Function, width);
        }
        function
    }

    fn forward_to_ir(
        &self,
        adapter: FunctionValue<'ctx>,
        callee: Val<'ctx>,
    ) -> Result<(), BuilderError> {
        self.begin(adapter);
        let (marshal, ty) = (&self.marshal, function_type(callee));
        let mut registers = adapter.get_param_iter();
        let out = (ty.get_return_type().filter(|&ty| in_memory(ty))).and_then(|_| registers.next());
        let params = places(ty).filter(|&(place, _)| place != AttributeLoc::Return);
        let arguments = (registers.zip(params))
            .map(|(register, (_, ty))| Ok(marshal.receive(register, ty)?.into()))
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
        let register = self
            .call(Val::of(&thunk), &arguments)?
            .or(out.map(Into::into));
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
        callee: Val<'ctx>,
        arguments: &[BasicMetadataValueEnum<'ctx>],
    ) -> Result<Option<BasicValueEnum<'ctx>>, BuilderError> {
        let (builder, ty) = (&self.marshal.builder, function_type(callee));
        let call = builder.build_indirect_call(ty, callee.as_pointer(), arguments, "")?;
        if let Some(function) = function_behind(callee) {
            Val::of(&call).call_as_declared(function);
        }
        Ok(call.try_as_basic_value().basic())
    }

    fn finish(&self, value: Option<BasicValueEnum<'ctx>>) -> Result<(), BuilderError> {
        let value = value.as_ref().map(|value| value as &dyn BasicValue);
        self.marshal.builder.build_return(value).map(drop)
    }
}

/// The name under which a module declares the Rust function behind its `@name`.
pub(crate) fn host_symbol(name: &str) -> String {
    format!("ir.in_rust.{name}")
}

/// The function itself, or the one of the same type that an alias leads to.
pub(super) fn function_behind<'ctx>(callee: Val<'ctx>) -> Option<FunctionValue<'ctx>> {
    /// The module is not verified yet, so aliases may form a cycle.
    const LONGEST_CHAIN: usize = 256;
    let aliasee = |alias: &Val<'ctx>| (alias.class() == Class::Alias).then(|| alias.operand(0))?;
    iter::successors(Some(callee), aliasee)
        .take(LONGEST_CHAIN)
        .find_map(Val::as_function)
        .filter(|function| Val::of(function).value_type() == callee.value_type())
}

fn function_type(callee: Val<'_>) -> FunctionType<'_> {
    // SAFETY: only globals of a function type are adapted.
    unsafe { FunctionType::new(callee.value_type().as_type_ref()) }
}

/// The result, if there is one, and each parameter.
fn places(ty: FunctionType<'_>) -> impl Iterator<Item = (AttributeLoc, BasicTypeEnum<'_>)> {
    let result = ty.get_return_type().map(|ty| (AttributeLoc::Return, ty));
    let params = (0..).zip(ty.get_param_types());
    let params =
        params.filter_map(|(index, ty)| Some((AttributeLoc::Param(index), ty.try_into().ok()?)));
    result.into_iter().chain(params)
}

fn failure(callee: Val<'_>, error: &BuilderError) -> Error {
    let message = format!("cannot adapt `@{}` to Rust: {error}", callee.name_text());
    Error::new(ErrorKind::Compile, message)
}
