//! Refuses a module that is not valid IR.

use inkwell::module::Module;

use super::generate::module_error;
use super::metadata;
use crate::{Error, ErrorKind};

/// Runs LLVM's verifier, and checks the metadata that LLVM reads without verifying it.
pub(crate) fn verify(module: &Module<'_>) -> Result<(), Error> {
    module
        .verify()
        .map_err(|message| format!("LLVM's verifier refused it: {}", message.to_string_lossy()))
        .and_then(|()| metadata::check(module))
        .map_err(|problem| module_error(ErrorKind::Invalid, module, &problem))
}
