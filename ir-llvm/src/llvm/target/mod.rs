//! Links modules, and survives the fatal errors of LLVM's back ends.

mod fatal;
mod link;
mod warnings;

pub(crate) use fatal::{blame, recover};
pub(crate) use link::link;
pub(crate) use warnings::warnings_of;
