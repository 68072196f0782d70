//! Which functions safe Rust may call, and the guards of `#[checked]`.

mod interface;

pub use interface::*;

use crate::check::Checked;
use crate::source::Sources;

/// The function that a failed guard calls, with the address and length of its message.
pub const FAULT: &str = "ir.checked.fault";

/// Judges every function, and adds guards if the mode asks for them. Existing ids keep their meaning.
pub fn prove(module: Checked, sources: &Sources, rust: &RustSide, mode: Mode) -> (Checked, Proof) {
    let _ = (module, sources, rust, mode);
    todo!()
}
