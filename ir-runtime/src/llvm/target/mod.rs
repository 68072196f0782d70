//! What writing a module out needs from LLVM's C API.

mod fatal;
mod module;

pub(crate) use fatal::{blame, install_fatal_handler, recover};
pub(crate) use module::{link, successors};
