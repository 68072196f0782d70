//! Writes modules as IR, bitcode, assembly, object files and pictures.

mod assembly;
mod builder;
mod format;
mod link;
mod picture;
mod render;
mod source;
mod target;

pub use builder::Output;
pub use format::Format;
