//! The compiler of `#[aot]` modules: a program that the macro runs, so that no second LLVM is loaded
//! into rustc, and a crash cannot take rustc down.
//!
//! It shares every stage with the JIT up to the machine code. `cpu` chooses the CPUs, `guard` lets a
//! function have more features than its CPU, `symbols` prepares for the system's linker, and `template`
//! turns the assembly into the body of a Rust function.

mod cpu;
mod guard;
mod symbols;
mod template;

use std::io::{self, Read, Write};
use std::process::ExitCode;
use std::sync::Arc;

use cpu::{Cpu, Target};
use guard::Needs;
use inkwell::context::Context;
use inkwell::targets::{CodeModel, FileType, TargetData};
use ir_model::aot::{CompileUnit, DeBin, MachineCode, SerBin, Variant};
use ir_model::feature::Feature;

use crate::codegen::{self, Opt, Rewriter, prelink};
use crate::emit::Recipe;
use crate::llvm::ir::{Class, Unit};
use crate::llvm::target::{Task, recover};
use crate::{Error, ErrorKind, boundary};

/// Reads a [`CompileUnit`] from standard input, and writes its [`MachineCode`] to standard output, or else
/// an error to standard error.
///
/// `triple` and `features` are the target's, as Cargo gives them to a build script.
pub fn main(rustc: &str, triple: &str, features: &str) -> ExitCode {
    // The program is built even where there is no LLVM to link, as on docs.rs.
    if cfg!(links_nothing) {
        eprintln!("no machine code can be made while `IR_LLVM=none` or `DOCS_RS` is set");
        return ExitCode::FAILURE;
    }
    let serve = || -> Result<(), Box<dyn std::error::Error>> {
        let mut input = Vec::new();
        io::stdin().read_to_end(&mut input)?;
        let unit = Box::leak(Box::new(CompileUnit::deserialize_bin(&input)?));
        let target = Box::leak(Box::new(Target::new(rustc, triple, features)?));
        Ok(io::stdout().write_all(&compile(unit, target)?.serialize_bin())?)
    };
    serve().map_or_else(
        |error| {
            eprintln!("{}", error.to_string().replace(template::OWN_PREFIX, ""));
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

fn compile(unit: &'static CompileUnit, target: &'static Target) -> Result<MachineCode, Error> {
    let (needed, model) = recover(move || {
        let (backend, context) = (target.backend(&target.own, &[])?, Context::create());
        let module = recipe(unit).emit(&context, &backend.setting(false))?;
        let model = code_model(Unit::of(&module), &backend.layout(), target);
        Ok((Needs::of(&module, target).all(), model))
    })?;
    let cpus = target.cpus(unit.cpus.as_deref(), &needed)?;
    let start = |cpu: &Cpu| {
        let (cpu, needed) = (cpu.clone(), needed.clone());
        Task::spawn(move |_| compile_for(unit, target, &cpu, &needed, model))
    };
    let tasks: Vec<_> = cpus.iter().map(start).collect();
    // Every task is waited for, even after one has failed.
    let results: Vec<_> = tasks.into_iter().map(|task| task?.join()?).collect();
    let templates = results.into_iter().collect::<Result<Vec<_>, Error>>()?;

    let names = |features: &mut dyn Iterator<Item = &&Feature>| {
        features
            .filter_map(|it| Some(it.rust?.to_owned()))
            .collect()
    };
    let mut variants = Vec::new();
    for (index, (cpu, template)) in cpus.iter().zip(&templates).enumerate() {
        // Scalar code is often the same for the next CPU, which this one then falls back on.
        let is_repeat = (cpus.get(index + 1))
            .is_some_and(|next| cpu.includes(next) && *template == templates[index + 1]);
        if !is_repeat {
            variants.push(Variant {
                required: names(&mut cpu.features.iter().filter(|it| !target.own.has(it))),
                template: template.clone(),
            });
        }
    }
    let optional = names(&mut needed.iter());
    Ok(MachineCode { optional, variants })
}

/// Each variant has its own copy of the variables, and x86-64's small model needs the whole program to fit
/// in 2 GiB. The medium model puts them in sections that do not count, which only ELF has.
fn code_model(unit: Unit<'_>, layout: &TargetData, target: &Target) -> CodeModel {
    const LARGE_DATA: u64 = 16 << 20;
    let size = (unit.globals().into_iter())
        .filter(|global| global.class() == Class::Variable)
        .filter_map(|variable| variable.value_type().fixed_size(layout))
        .fold(0, u64::saturating_add);
    let is_elf = !target.is_apple() && !target.triple.contains("-windows");
    match size > LARGE_DATA && is_elf && target.architecture.name == "x86_64" {
        true => CodeModel::Medium,
        false => CodeModel::Small,
    }
}

fn recipe(unit: &'static CompileUnit) -> Recipe {
    Recipe::from_plan(&unit.name, &unit.plan)
}

/// The template of one variant. `needed` has the features that any function needs.
fn compile_for(
    unit: &'static CompileUnit,
    target: &Target,
    cpu: &Cpu,
    needed: &[&'static Feature],
    model: CodeModel,
) -> Result<String, Error> {
    let backend = Arc::new(target.backend(cpu, needed)?.with_code_model(model));
    let context = Context::create();
    let module = recipe(unit).emit(&context, &backend.setting(false))?;
    boundary::fit(&module, &backend, &unit.interface, &[])?;
    // Prelinking replaces the functions that this CPU cannot run, and drops the features of the rest.
    let needs = Needs::of(&module, target).beyond(cpu);
    prelink::run(&module, &backend, Opt::Default, false)?;
    let rewriter = Rewriter::new(&module);
    let present = needs.guard(&rewriter, cpu, needed);
    symbols::prepare(&rewriter, target, &unit.interface, present)?;
    let files = codegen::compile(&module, &backend, Opt::Default, FileType::Assembly)?;
    let assembly = String::from_utf8(files.concat()).map_err(|_| {
        let problem = "a name in it is not UTF-8, which rustc needs of assembly";
        codegen::module_error(ErrorKind::Unsupported, &module, problem)
    })?;
    let features = cpu.features.iter().chain(needed).copied();
    let operands = symbols::operands(target, &unit.interface);
    Ok(template::from_assembly(
        &assembly, target, features, &operands,
    ))
}
