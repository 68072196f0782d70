//! Links modules, and survives the fatal errors of LLVM's back ends.

mod fatal;
mod link;
mod warnings;

pub(crate) use fatal::{Task, blame, is_recoverable, recover};
pub(crate) use link::link;
pub(crate) use warnings::warnings_of;
