//! Fragments, emitted into functions that these tests make with inkwell.

mod callees;
mod clauses;
mod control;
mod errors;
mod fields;
mod functions;
mod globals;
mod handles;
mod nesting;
mod placement;
mod scalars;
mod splices;

use ir_runtime::inkwell::builder::Builder;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::inkwell::types::{BasicMetadataTypeEnum, BasicType, FunctionType};
use ir_runtime::inkwell::values::{AnyValue, BasicValueEnum, FunctionValue};
use ir_runtime::{Code, Error, Jit, Opt};

type Outcome = Result<(), Error>;

/// A module with one function, `@f`, and a builder at the end of its `entry` block.
struct Bench<'ctx> {
    context: &'ctx Context,
    module: Module<'ctx>,
    builder: Builder<'ctx>,
    function: FunctionValue<'ctx>,
}

impl<'ctx> Bench<'ctx> {
    fn new(context: &'ctx Context, ty: FunctionType<'ctx>) -> Self {
        let (module, builder) = (context.create_module("test"), context.create_builder());
        let function = module.add_function("f", ty, None);
        for (param, name) in function.get_param_iter().zip(["a", "b", "c"]) {
            param.set_name(name);
        }
        builder.position_at_end(context.append_basic_block(function, "entry"));
        Self {
            context,
            module,
            builder,
            function,
        }
    }

    /// For a function whose result and `params` parameters all have one type.
    fn of(context: &'ctx Context, ty: impl BasicType<'ctx>, params: usize) -> Self {
        let param: BasicMetadataTypeEnum = ty.as_basic_type_enum().into();
        Self::new(context, ty.fn_type(&vec![param; params], false))
    }

    fn param(&self, index: u32) -> BasicValueEnum<'ctx> {
        self.function.get_nth_param(index).unwrap()
    }

    /// The verified function's labels and instructions, one to a line.
    fn code(&self) -> Vec<String> {
        self.module
            .verify()
            .unwrap_or_else(|error| panic!("{}\n{}", error.to_string(), self.module.to_string()));
        let text = self.function.print_to_string().to_string();
        let lines = text
            .lines()
            .map(|line| line.split(';').next().unwrap().trim());
        lines
            .filter(|line| !line.is_empty() && !line.starts_with("define") && *line != "}")
            .map(String::from)
            .collect()
    }

    fn compile(self, opt: Opt) -> Result<Code, Error> {
        Jit::builder().opt(opt).build()?.compile(self.module)
    }

    /// Calls a function from `i32` to `i32` on each input.
    fn run<const N: usize>(self, inputs: [i32; N]) -> Result<[i32; N], Error> {
        let f = self.compile(Opt::None)?.get::<fn(i32) -> i32>("f")?;
        Ok(inputs.map(|input| unsafe { f.call(input) }))
    }
}
