//! The reasons for which an instruction is not allowed.

use ir_model::Flags;

/// Why an instruction is not allowed as it is.
pub(super) enum Finding {
    /// `#[checked]` makes it safe.
    Hazard(Hazard),
    /// It is unsafe even with `#[checked]`, for this reason.
    Refusal(String),
}

/// Undefined behaviour that `#[checked]` turns into a panic, or gives a defined result.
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
    /// A write to an object that is known to be read-only. It comes with `Address`, whose guard covers it.
    ReadOnly,
    /// An access that may be out of bounds, misaligned or to read-only memory.
    Address,
    /// `memcpy`, `memmove` or `memset`.
    CopyOrFill,
    /// A library function that takes a pointer, such as `memchr`.
    LibraryCall,
    /// A masked load or store, a gather or a scatter.
    MaskedAccess,
    /// A load or a store of `<#n x T>`.
    SplicedAccess,
    /// `llvm.load.relative`
    RelativeLoad,
    /// An `alloca` whose size is known only at run time.
    SlotSize,
    /// These flags make poison. They are dropped.
    Flags(Flags),
    /// The last argument makes `abs`, `ctlz` or `cttz` give poison. It is cleared.
    PoisonArgument,
    /// `undef` or `poison` stands for lanes, fields or edges that do not matter. It becomes zero.
    Undef,
    /// A slot may be read before it is written. All slots start as zeros.
    Uninitialised,
    /// A lifetime marker may end a slot's life before its last use. The marker is dropped.
    Lifetime,
    /// An integer does not fill its bytes. The access is widened.
    OddWidth,
    /// A load may see padding. Its value is frozen.
    Padding,
    /// An access has another type than the object has there. `OddWidth` and `Padding` cover that with guards.
    Punning,
}

impl Hazard {
    /// Whether it makes the result poison, which guards track until it is used.
    pub fn makes_poison(self) -> bool {
        use Hazard::*;
        matches!(
            self,
            ShiftAmount | SignedWrap | UnsignedWrap | Inexact | FloatRange | Lane
        )
    }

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
            Self::ReadOnly => {
                "this writes to read-only memory: a constant, or a parameter that lacks `&mut`"
            }
            Self::Address | Self::CopyOrFill => {
                "the address may be out of bounds, misaligned or read-only"
            }
            Self::LibraryCall | Self::RelativeLoad => "the call may reach out of bounds",
            Self::MaskedAccess | Self::SplicedAccess => "a lane may be out of bounds or read-only",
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
            Self::Undef => "`undef` and `poison` are not values that Rust may see",
            Self::Uninitialised => "the slot may be read before it is written",
            Self::Lifetime => "the slot may be used outside its lifetime",
            Self::OddWidth | Self::Padding | Self::Punning => {
                "the object has no value of this type at this offset"
            }
        }
    }
}
