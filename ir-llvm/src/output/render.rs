//! The pipeline: copy, retarget, link, compile, encode.

use inkwell::OptimizationLevel;
use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

use super::assembly::without_prefalign;
use super::input::Input;
use super::link::link_all;
use super::target::{self, TargetOptions};
use super::{Format, picture};
use crate::codegen::{self, Goal, Opt, Snapshot};
use crate::error::Error;
use crate::llvm::diagnostics::capture;
use crate::llvm::target::recover;

/// The settings of an output.
#[derive(Clone, Debug, Default)]
pub(super) struct OutputOptions {
    pub(super) target: TargetOptions,
    pub(super) opt: Option<Opt>,
    pub(super) function: Option<String>,
}

impl OutputOptions {
    fn needs_machine(&self, format: Format) -> bool {
        format.is_machine_code() || self.opt.is_some() || self.target != TargetOptions::default()
    }

    fn machine(&self) -> Result<TargetMachine, Error> {
        self.target
            .machine(self.opt.map_or(OptimizationLevel::Default, Opt::level))
    }
}

pub(super) fn render(
    inputs: &[Input<'_>],
    options: &OutputOptions,
    format: Format,
) -> Result<Vec<u8>, Error> {
    if let ([input], false) = (inputs, options.needs_machine(format)) {
        return input.with_module(None, |module| encode(module, None, options, format));
    }
    let mut options = options.clone();
    if options.target.triple.is_none() {
        options.target.triple = first_triple(inputs)?;
    }
    let machine = options
        .needs_machine(format)
        .then(|| try_machine(&options))
        .transpose()?;
    let copies = inputs
        .iter()
        .map(|input| input.with_module(machine.as_ref(), |module| Ok(Snapshot::of(module))))
        .collect::<Result<Vec<_>, _>>()?;
    let result = recover(move || Ok(transform(&copies, &options, format)));
    result.map_err(|fatal| match &machine {
        Some(machine) => Error::new(
            fatal.kind(),
            format!("cannot compile for {}: {fatal}", target::describe(machine)),
        ),
        None => fatal,
    })?
}

fn first_triple(inputs: &[Input<'_>]) -> Result<Option<String>, Error> {
    let triple =
        |input: &Input<'_>| input.with_module(None, |module| Ok(codegen::triple_of(module)));
    inputs
        .iter()
        .find_map(|input| triple(input).transpose())
        .transpose()
}

/// Fatal errors are caught on another thread. A machine cannot leave its thread, so it is made twice.
fn try_machine(options: &OutputOptions) -> Result<TargetMachine, Error> {
    let trial = options.clone();
    recover(move || trial.target.check_names())?;
    options.machine()
}

fn transform(
    copies: &[Snapshot],
    options: &OutputOptions,
    format: Format,
) -> Result<Vec<u8>, Error> {
    let context = Context::create();
    let machine = options
        .needs_machine(format)
        .then(|| options.machine())
        .transpose()?;
    let load = |copy: &Snapshot| {
        let module = copy.restore(&context)?;
        machine
            .iter()
            .try_for_each(|machine| target::retarget(&module, machine))?;
        Ok::<_, Error>(module)
    };
    let module = link_all(copies.iter().map(load).collect::<Result<_, _>>()?)?;
    let goal = match format.is_machine_code() {
        true => Some(Goal::MachineCode(options.opt)),
        false => options.opt.map(Goal::Ir),
    };
    if let (Some(machine), Some(goal)) = (&machine, goal) {
        let (pipeline, _) = codegen::lower(&module, machine, goal)?;
        pipeline.run(&module, machine)?;
    }
    encode(&module, machine.as_ref(), options, format)
}

fn encode(
    module: &Module<'_>,
    machine: Option<&TargetMachine>,
    options: &OutputOptions,
    format: Format,
) -> Result<Vec<u8>, Error> {
    let function = options.function.as_deref();
    let generate =
        |kind| codegen::generate(module, machine.expect("machine code has a machine"), kind);
    match format {
        Format::Ir => Ok(module.print_to_string().to_bytes().to_vec()),
        Format::Bitcode => Ok(bitcode(module)),
        Format::Assembly => generate(FileType::Assembly).map(without_prefalign),
        Format::Object => generate(FileType::Object),
        Format::Dot => picture::dot(module, function).map(String::into_bytes),
        Format::Svg => picture::svg(module, function).map(String::into_bytes),
    }
}

fn bitcode(module: &Module<'_>) -> Vec<u8> {
    // The writer parses the module's assembly for an optional symbol table, and would exit on a
    // mistake in it. That mistake is for the code generator to report.
    let mut bytes = Vec::new();
    _ = capture(module, || {
        bytes = module.write_bitcode_to_memory().as_slice().to_vec()
    });
    bytes
}
