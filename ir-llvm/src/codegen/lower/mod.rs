//! Turns a verified module into one that LLVM can compile, or refuses it.

mod arguments;
mod copies;
mod stack;

pub(super) use arguments::adapt_arguments;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;
pub(super) use stack::secure_outgoing_arguments;

use super::check;
use super::contents::Contents;
use super::opt::Opt;
use super::pipeline::Pipeline;
use crate::Error;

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
    if contents.may_have_wide_values() {
        copies::lower_wide_copies(module, &machine.get_target_data());
        contents = Contents::of(module);
    }
    check::check(module, &contents, machine, goal)?;
    Ok((Pipeline::choose(goal, &contents), contents))
}
