//! What the front end works out about the model's types.

mod memo;
mod model;
mod traits;
mod width;

pub use memo::{Memo, fields, parts};
pub use model::{ModelTypes, call_type};
pub use traits::TraitTable;
pub use width::WidthTable;
