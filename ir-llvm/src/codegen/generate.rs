//! Runs LLVM's code generator, and words the errors that LLVM gives.

use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

use super::lower::lower_x86_calls;
use crate::llvm::diagnostics::capture;
use crate::{Error, ErrorKind};

/// Makes an object file or assembly. Code generation changes the module, so it can be done once.
pub(crate) fn generate(
    module: &Module<'_>,
    machine: &TargetMachine,
    file: FileType,
) -> Result<Vec<u8>, Error> {
    if machine
        .get_target()
        .get_name()
        .to_bytes()
        .starts_with(b"x86")
    {
        lower_x86_calls(module, &machine.get_target_data());
    }
    let buffer = checked(module, || machine.write_to_memory_buffer(module, file))?;
    let buffer = buffer.map_err(|message| failure(module, &message.to_string()))?;
    Ok(buffer.as_slice().to_vec())
}

/// Runs `work`, and turns the errors that LLVM reports on the side into an [`Error`].
pub(super) fn checked<T>(module: &Module<'_>, work: impl FnOnce() -> T) -> Result<T, Error> {
    capture(module, work).map_err(|message| failure(module, &message))
}

/// An error about a module, which it names.
pub(crate) fn module_error(kind: ErrorKind, module: &Module<'_>, problem: &str) -> Error {
    error_in(kind, &module.get_name().to_string_lossy(), problem)
}

/// An error about the module of this name.
pub(super) fn error_in(kind: ErrorKind, name: &str, problem: &str) -> Error {
    Error::new(kind, format!("in module `{name}`: {}", problem.trim_end()))
}

fn failure(module: &Module<'_>, message: &str) -> Error {
    module_error(ErrorKind::Compile, module, message)
}
