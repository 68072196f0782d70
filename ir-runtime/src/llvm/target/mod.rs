//! Links modules, and survives the fatal errors of LLVM's back ends.

mod fatal;
mod link;

pub(crate) use fatal::{blame, recover};
pub(crate) use link::link;
