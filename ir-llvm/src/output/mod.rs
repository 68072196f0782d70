//! Writes modules as IR, bitcode, assembly, object files and pictures.

mod assembly;
mod builder;
mod format;
mod input;
mod link;
mod picture;
mod render;
mod target;

#[cfg(feature = "aot")]
pub(crate) use assembly::without_prefalign;
pub use builder::Output;
pub use format::Format;
pub(crate) use link::link;
