//! What stands between an instruction and a proof.

use ir_model::Flags;

/// Why an instruction is not allowed as it is.
pub(super) enum Finding {
    /// `#[checked]` deals with it.
    Hazard(Hazard),
    /// Nothing does, for this reason.
    Refusal(String),
}

/// What can go wrong that `#[checked]` guards against, or gives a meaning.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Hazard {
    DivisionByZero,
    DivisionOverflow,
    ShiftAmount,
    SignedWrap,
    UnsignedWrap,
    Inexact,
    FloatRange,
    Lane,
    Unreachable,
    Trap,
    Assumption,
    /// An access that may be out of bounds, misaligned or to read-only memory.
    Address,
    /// `memcpy`, `memmove` or `memset`.
    Bulk,
    /// An `alloca` whose size is known only at run time.
    SlotSize,
    /// These flags make poison. They are dropped.
    Flags(Flags),
    /// The last argument makes `abs`, `ctlz` or `cttz` give poison. It is cleared.
    PoisonArgument,
    /// `undef` or `poison` stands for lanes, fields or edges that do not matter. It becomes zero.
    Filler,
    /// A slot may be read before it is written. All slots start as zeros.
    Unwritten,
    /// A slot's life may be cut short. The marker is dropped.
    Lifetime,
    /// An integer does not fill its bytes. The access is widened.
    OddWidth,
    /// A load may see padding. Its value is frozen.
    Gaps,
    /// An access is not of the object's own type, which the two above make harmless.
    Punning,
}

impl Hazard {
    /// What may happen without `#[checked]`.
    pub fn reason(self) -> &'static str {
        match self {
            Self::DivisionByZero => "the divisor may be zero",
            Self::DivisionOverflow => "dividing the least integer by -1 overflows",
            Self::ShiftAmount => "the shift amount may be the width or more",
            Self::SignedWrap => "`nsw` makes a signed overflow poison",
            Self::UnsignedWrap => "`nuw` makes an unsigned overflow poison",
            Self::Inexact => "`exact` makes a remainder poison",
            Self::FloatRange => "a float that the integer type cannot hold gives poison",
            Self::Lane => "the index may be past the end of the vector",
            Self::Unreachable => "`unreachable` may be reached",
            Self::Trap => "a trap kills the process",
            Self::Assumption => "the assumption may be false",
            Self::Address | Self::Bulk => {
                "the address may be out of bounds, misaligned or read-only"
            }
            Self::SlotSize => "the slot may be of any size",
            Self::Flags(flags) if flags.intersects(Flags::FAST) => {
                "`nnan`, `ninf` and `fast` make a NaN or an infinity poison"
            }
            Self::Flags(Flags::DISJOINT) => "`disjoint` makes a shared bit poison",
            Self::Flags(Flags::NNEG) => "`nneg` makes a negative number poison",
            Self::Flags(Flags::SAMESIGN) => "`samesign` makes differing signs poison",
            Self::Flags(_) => {
                "`inbounds`, `nusw` and `nuw` make an address outside the object poison"
            }
            Self::PoisonArgument => {
                "the last argument makes some inputs poison unless it is `false`"
            }
            Self::Filler => "`undef` and `poison` are not values that Rust may see",
            Self::Unwritten => "the slot may be read before it is written",
            Self::Lifetime => "the slot may be used outside its lifetime",
            Self::OddWidth | Self::Gaps | Self::Punning => {
                "the object has no value of this type at this offset"
            }
        }
    }
}
