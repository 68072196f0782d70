//! Numeric literals, and their bits in a given type.

use nanoserde::{DeBin, SerBin};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as _, FloatConvert, Status};

use super::FloatKind;

/// An integer of any size, as a sign and a magnitude.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum Int {
    /// One that fits in an `i128`, as nearly all do.
    Small(i128),
    /// Any other, with the least significant word first.
    Big {
        /// The sign.
        negative: bool,
        /// The magnitude.
        words: Vec<u64>,
    },
}

/// A floating-point literal, in the format that it is written in: `Double` for `1.5` and `0x3FF8…`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, SerBin, DeBin)]
pub struct Float {
    /// The format of `bits`.
    pub kind: FloatKind,
    /// The bits, as a `bitcast` to an integer gives them.
    pub bits: u128,
}

impl Int {
    /// The integer with this sign and magnitude, least significant word first.
    pub fn from_magnitude(negative: bool, mut words: Vec<u64>) -> Self {
        words.truncate(
            words
                .iter()
                .rposition(|&word| word != 0)
                .map_or(0, |top| top + 1),
        );
        let word = |index: usize| u128::from(words.get(index).copied().unwrap_or(0));
        let low = word(0) | word(1) << 64;
        let small = match negative {
            true => 0i128.checked_sub_unsigned(low),
            false => i128::try_from(low).ok(),
        };
        match small {
            Some(value) if words.len() <= 2 => Self::Small(value),
            _ => Self::Big { negative, words },
        }
    }

    /// The value in two's complement, cut or sign-extended to `bits`, least significant word first.
    pub fn words(&self, bits: u32) -> Vec<u64> {
        let len = bits.div_ceil(64) as usize;
        let (negative, mut words) = match self {
            Self::Small(value) => {
                let magnitude = value.unsigned_abs();
                (*value < 0, vec![magnitude as u64, (magnitude >> 64) as u64])
            }
            Self::Big { negative, words } => (*negative, words.clone()),
        };
        words.resize(len, 0);
        if negative {
            let mut carry = true;
            for word in &mut words {
                (*word, carry) = (!*word).overflowing_add(u64::from(carry));
            }
        }
        if let Some(top) = words.last_mut() {
            *top &= u64::MAX >> (bits.wrapping_neg() % 64);
        }
        words
    }

    /// Whether an integer type of this width holds the value, signed or unsigned.
    pub fn fits(&self, bits: u32) -> bool {
        let needed = match self {
            Self::Small(value @ 0..) => 128 - value.leading_zeros(),
            Self::Small(value) => 129 - value.leading_ones(),
            Self::Big { negative, words } => {
                let top = words.iter().rposition(|&word| word != 0).unwrap_or(0);
                let unused = words.get(top).map_or(64, |word| word.leading_zeros());
                let ones: u32 = words.iter().map(|word| word.count_ones()).sum();
                (top as u32 + 1) * 64 - unused + u32::from(*negative && ones > 1)
            }
        };
        needed <= bits
    }
}

impl Float {
    /// The bits of this literal as a `kind`, if LLVM's parser accepts it for that type.
    pub fn exactly(self, kind: FloatKind) -> Option<u128> {
        let fraction = match (self.kind, kind) {
            _ if self.kind == kind => return Some(self.bits),
            (FloatKind::Double, FloatKind::Half) => 10,
            (FloatKind::Double, FloatKind::BFloat) => 7,
            (FloatKind::Double, FloatKind::Float) => 23,
            _ => return None,
        };
        let value = Double::from_bits(self.bits);
        let converted = convert(value, kind);
        // Conversion sets the quiet bit, but LLVM's parser keeps a NaN signalling.
        let quieted = u128::from(value.is_signaling()) << (fraction - 1);
        (!converted.lossy).then_some(converted.bits & !quieted)
    }

    /// The bits of the nearest `kind`, for a Rust float; none if a finite value overflows it.
    pub fn rounded(self, kind: FloatKind) -> Option<u128> {
        let converted = match self.kind {
            _ if self.kind == kind => return Some(self.bits),
            FloatKind::Float => Single::from_bits(self.bits).convert(&mut false).value,
            FloatKind::Double => Double::from_bits(self.bits),
            _ => return None,
        };
        let converted = convert(converted, kind);
        (!converted.overflowed).then_some(converted.bits)
    }
}

impl From<f64> for Float {
    fn from(value: f64) -> Self {
        Self {
            kind: FloatKind::Double,
            bits: value.to_bits().into(),
        }
    }
}

struct Converted {
    bits: u128,
    lossy: bool,
    overflowed: bool,
}

fn convert(value: Double, kind: FloatKind) -> Converted {
    fn to<T: rustc_apfloat::Float>(value: Double) -> Converted
    where
        Double: FloatConvert<T>,
    {
        let mut lossy = false;
        let result = value.convert(&mut lossy);
        let overflowed = result.status.contains(Status::OVERFLOW);
        Converted {
            bits: result.value.to_bits(),
            lossy,
            overflowed,
        }
    }
    match kind {
        FloatKind::Half => to::<Half>(value),
        FloatKind::BFloat => to::<BFloat>(value),
        FloatKind::Float => to::<Single>(value),
        // The low word of a `ppc_fp128` is the larger of its two doubles.
        FloatKind::Double | FloatKind::PpcFp128 => to::<Double>(value),
        FloatKind::X86Fp80 => to::<X87DoubleExtended>(value),
        FloatKind::Fp128 => to::<Quad>(value),
    }
}
