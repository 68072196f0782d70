//! Refuses IR that passes LLVM's verifier, but that would crash or hang a later stage.

mod coroutine;
mod debug_info;
mod exception;
mod hints;
mod intrinsic;
mod support;
pub(super) mod width;

use inkwell::module::Module;
use inkwell::targets::TargetMachine;

use super::contents::Contents;
use super::generate::module_error;
use super::lower::Goal;
use crate::llvm::ir::{Unit, Val};
use crate::{Error, ErrorKind};

/// The outcome of one check. A failure says what is wrong.
type Check = Result<(), String>;

pub(super) fn check(
    module: &Module<'_>,
    contents: &Contents<'_>,
    machine: &TargetMachine,
    goal: Goal,
) -> Result<(), Error> {
    let unit = Unit::of(module);
    let refuse = |kind| move |problem: String| module_error(kind, module, &problem);
    let (invalid, unsupported) = (refuse(ErrorKind::Invalid), refuse(ErrorKind::Unsupported));
    intrinsic::check(contents).map_err(invalid)?;
    hints::check(unit, contents).map_err(invalid)?;
    coroutine::check(contents).map_err(invalid)?;
    width::check(unit, contents).map_err(unsupported)?;
    if let Goal::MachineCode(_) = goal {
        debug_info::check(module).map_err(invalid)?;
        support::check(contents, machine).map_err(unsupported)?;
        exception::check(contents, machine).map_err(unsupported)?;
    }
    Ok(())
}

/// Says which function a problem with an instruction is in.
fn located(instruction: Val<'_>, problem: &str) -> String {
    let function = instruction.enclosing_function().name_text();
    format!("in `@{function}`, {problem}")
}

fn triple(machine: &TargetMachine) -> String {
    machine.get_triple().as_str().to_string_lossy().into_owned()
}
