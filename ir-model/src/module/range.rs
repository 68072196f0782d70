//! The bounds of a `for`. The parser checks them where it can, and the emitter where splices decide.

use nanoserde::{DeBin, SerBin};

use super::{Int, Value};

/// What a `for` counts through.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct LoopRange {
    /// The start and the end.
    pub bounds: [Value; 2],
    /// Whether it is a `for unsigned`.
    pub is_unsigned: bool,
    /// Whether its step is a negative literal.
    pub counts_down: bool,
}

impl LoopRange {
    /// Finds a bound that makes the loop empty only because a counter of this width reads it with the other sign.
    /// `numbers` has the bounds that are known. Gives the bound's index, and a message to follow its name.
    pub fn misread_bound(&self, numbers: [Option<&Int>; 2], bits: u32) -> Option<(usize, String)> {
        let changes_sign = |int: &Int| match int {
            Int::Small(..0) | Int::Big { negative: true, .. } => self.is_unsigned,
            _ => !self.is_unsigned && !int.fits(bits - 1),
        };
        // A signed comparison makes such a number small, and an unsigned one makes it large.
        let index = match numbers.map(|number| number.map(changes_sign)) {
            [Some(false) | None, Some(true)] if self.is_unsigned == self.counts_down => 1,
            [Some(true), Some(false)] if self.is_unsigned != self.counts_down => 0,
            _ => return None,
        };
        let problem = match self.is_unsigned {
            true => "is read as a large number by `for unsigned`, so the loop would end at once; remove `unsigned`".to_owned(),
            false => format!(
                "is negative as a signed `i{bits}`, so the loop would end at once; write `for unsigned`, or use a wider counter"
            ),
        };
        Some((index, problem))
    }
}
