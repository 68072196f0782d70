//! The limit on the width of a value, which the proof and the code generator share.
//!
//! LLVM splits a value into registers. Its time grows faster than their number, and it crashes at 65,536.

use super::Shape;

/// The width of a scalar that has a register to itself. A lane of a machine's vector has a width of 1.
pub const SCALAR: u64 = 4;
/// The greatest width of a value.
pub const MAX_WIDTH: u64 = 1024 * SCALAR;
/// The greatest width of all the arguments of a call.
pub const MAX_CALL_WIDTH: u64 = 4 * MAX_WIDTH;

/// Part of each message about a value that is over the limit.
pub const TOO_WIDE: &str = "wider than the limit";

/// What the outermost layer of a type says about its width.
pub enum Layer {
    /// It has this width.
    Leaf(u64),
    /// It is as wide as this many copies of its parts.
    Copies(u64),
}

/// The rule for widths. `shape_of` is asked for the lanes of a vector. A spliced length counts as 1.
pub fn layer<T>(shape: Shape<T>, shape_of: impl FnOnce(T) -> Shape<T>) -> Layer {
    match shape {
        Shape::Array { len, .. } => Layer::Copies(len.unwrap_or(1).max(1)),
        Shape::Struct { fields: 1.., .. } | Shape::Function { .. } => Layer::Copies(1),
        Shape::Vector { len, element, .. } => {
            let lane = match shape_of(element) {
                Shape::Int(1 | 8 | 16 | 32 | 64) => 1,
                // No CPU has vectors of other integers, so LLVM works on them one by one.
                Shape::Int(..64) => SCALAR,
                Shape::Int(bits) => 2 * SCALAR * word_pairs(bits),
                _ => 1,
            };
            Layer::Leaf(len.unwrap_or(1).saturating_mul(lane).max(SCALAR))
        }
        Shape::Int(bits) => Layer::Leaf(word_pairs(bits).max(SCALAR)),
        _ => Layer::Leaf(SCALAR),
    }
}

/// A multiplication takes a step for each pair of 128-bit words.
fn word_pairs(bits: u32) -> u64 {
    u64::from(bits.div_ceil(128)).pow(2)
}

/// Fails if a value of this width is over the limit. `spell` gives its type.
pub fn check_value(width: u64, spell: impl FnOnce() -> String) -> Result<(), String> {
    if width <= MAX_WIDTH {
        return Ok(());
    }
    Err(format!(
        "a value of type `{}` is {TOO_WIDE} of {} scalars or {MAX_WIDTH} lanes; \
         keep it in memory, and work on parts of it",
        spell(),
        MAX_WIDTH / SCALAR
    ))
}

/// Fails if values of these widths, which `what` names, are too much for one call.
pub fn check_together(what: &str, widths: impl Iterator<Item = u64>) -> Result<(), String> {
    if widths.fold(0, u64::saturating_add) <= MAX_CALL_WIDTH {
        return Ok(());
    }
    Err(format!(
        "the {what} together are {TOO_WIDE} of {} scalars or {MAX_CALL_WIDTH} lanes; \
         pass a pointer instead",
        MAX_CALL_WIDTH / SCALAR
    ))
}
