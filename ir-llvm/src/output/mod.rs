//! Writes modules as IR, bitcode, assembly, object files and pictures.

mod assembly;
mod builder;
mod format;
mod link;
mod picture;
mod render;
mod source;
mod target;

#[cfg(feature = "aot")]
pub(crate) use assembly::without_prefalign;
pub use builder::Output;
pub use format::Format;
pub(crate) use link::link;
