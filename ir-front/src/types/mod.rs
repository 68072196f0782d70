//! What the front end works out about the model's types.

mod flags;
mod memo;
mod model;
mod width;

pub use flags::TypeFlagTable;
pub use memo::{Memo, fields, parts};
pub use model::{ModelTypes, call_type};
pub use width::WidthTable;
