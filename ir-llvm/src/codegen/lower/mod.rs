//! Turns a verified module into one that LLVM can compile, or refuses it.

mod arguments;
mod copies;
mod last_active;
mod stack;

use inkwell::module::Module;
use inkwell::targets::{TargetData, TargetMachine};
use inkwell::values::InstructionOpcode::{Alloca, Call, CallBr, Invoke};

use super::check;
use super::contents::Contents;
use super::opt::Opt;
use super::pipeline::Pipeline;
use crate::Error;
use crate::llvm::ir::{Class, Unit, Val};

/// What a module is compiled to.
#[derive(Clone, Copy)]
pub(crate) enum Goal {
    /// Optimised IR, which may keep what only a later tool can lower.
    Ir(Opt),
    /// Machine code. With no level, the IR stays as written, as far as that can be compiled.
    MachineCode(Option<Opt>),
}

/// Checks and rewrites a verified module that has adopted the machine's target. Gives the passes to
/// run next, and what the module contains.
pub(crate) fn lower<'ctx>(
    module: &Module<'ctx>,
    machine: &TargetMachine,
    goal: Goal,
) -> Result<(Pipeline, Contents<'ctx>), Error> {
    let mut contents = Contents::of(module);
    if contents.may_have_wide_values {
        copies::lower_wide_copies(module, &machine.get_target_data());
        contents = Contents::of(module);
    }
    check::check(module, &contents, machine, goal)?;
    if matches!(goal, Goal::MachineCode(_)) && last_active::lower(module, &contents) {
        contents = Contents::of(module);
    }
    Ok((Pipeline::choose(goal, &contents), contents))
}

/// Works round the x86 back end's faults in calls. This runs after optimisation, which brings calls and
/// `alloca`s together, and would take a call of another type than its callee's for a mistake.
pub(super) fn lower_x86_calls(module: &Module<'_>, layout: &TargetData) {
    for function in Unit::of(module).functions() {
        let (mut calls, mut allocas) = (Vec::new(), Vec::new());
        for instruction in function.blocks().flat_map(Val::instructions) {
            match instruction.class() {
                Class::Instruction(Alloca) => allocas.push(instruction),
                Class::Instruction(Call | CallBr | Invoke) if instruction.is_ordinary_call() => {
                    calls.push(instruction);
                }
                _ => {}
            }
        }
        stack::secure_outgoing_arguments(module, layout, &calls, allocas);
        arguments::adapt(function, calls);
    }
}
