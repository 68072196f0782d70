//! The values of floating-point tokens.

use ir_model::keyword::Keyword;
use ir_model::{Float, FloatKind};
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::ppc::DoubleDouble;
use rustc_apfloat::{Round, Status};

use super::literal::{MAX_DECIMAL_DIGITS, hex};

/// The value of a literal whose type is `kind`. If the text does not give the type, a number is
/// read as a `double`. A NaN's payload is a part of `text`, as in `+nan(0x1)`.
pub(crate) fn value(text: &[u8], kind: Option<FloatKind>) -> Result<Float, String> {
    match text {
        [b'f', b'0', b'x', digits @ ..] => bit_pattern(digits, kind),
        [b'0', b'x', digits @ ..] if !digits.contains(&b'.') => tagged_bit_pattern(digits),
        [.., b')'] if kind.is_none() => {
            Err("a NaN with a payload needs a floating-point type that is written out".into())
        }
        _ if text.len() > MAX_DECIMAL_DIGITS => Err(format!(
            "a literal has at most {MAX_DECIMAL_DIGITS} digits; write this one's bits, as `f0x…`"
        )),
        _ => {
            let kind = kind.unwrap_or(FloatKind::Double);
            let bits = number(&String::from_utf8_lossy(text), kind)?;
            Ok(Float { kind, bits })
        }
    }
}

/// The digits of `f0x3F800000`, which are all the bits of the type.
fn bit_pattern(digits: &[u8], kind: Option<FloatKind>) -> Result<Float, String> {
    let width = |kind: FloatKind| kind.bits() as usize / 4;
    let mut kinds = FloatKind::ALL.iter().copied();
    match kind.or_else(|| kinds.find(|&kind| width(kind) == digits.len())) {
        Some(kind) if width(kind) == digits.len() => Ok(Float {
            kind,
            bits: hex(digits),
        }),
        Some(kind) => Err(format!(
            "`{}` takes {} hexadecimal digits after `f0x`, but this has {}",
            kind.keyword(),
            width(kind),
            digits.len()
        )),
        None => Err("`f0x` is followed by one hexadecimal digit for every 4 bits".into()),
    }
}

/// What follows the `0x` of `0xH3C00`. With no letter for the format, the bits are a `double`'s.
fn tagged_bit_pattern(text: &[u8]) -> Result<Float, String> {
    let (kind, digits) = match text {
        [b'H', digits @ ..] => (FloatKind::Half, digits),
        [b'R', digits @ ..] => (FloatKind::BFloat, digits),
        [b'K', digits @ ..] => (FloatKind::X86Fp80, digits),
        [b'L', digits @ ..] => (FloatKind::Fp128, digits),
        [b'M', digits @ ..] => (FloatKind::PpcFp128, digits),
        digits => (FloatKind::Double, digits),
    };
    let width = kind.bits() as usize / 4;
    let spare = &digits[..digits.len().saturating_sub(width)];
    if spare.iter().any(|&digit| digit != b'0') || (width > 16 && !spare.is_empty()) {
        return Err(format!(
            "a constant of this format has at most {width} hexadecimal digits"
        ));
    }
    let bits = match kind {
        FloatKind::X86Fp80 => {
            let (high, low) = digits.split_at(digits.len().min(4));
            hex(high) << 64 | hex(low)
        }
        // The low word comes first, unless there are too few digits for one.
        FloatKind::Fp128 | FloatKind::PpcFp128 => {
            let (low, high) = digits.split_at(if digits.len() < 16 { 0 } else { 16 });
            hex(high) << 64 | hex(low)
        }
        _ => hex(digits),
    };
    Ok(Float { kind, bits })
}

/// The bits of a decimal, a hexadecimal fraction, an infinity or a NaN.
fn number(text: &str, kind: FloatKind) -> Result<u128, String> {
    // Rust's own conversion is much faster in a debug build, which is how macros run.
    match kind {
        FloatKind::Float
            if let Ok(value) = text.parse::<f32>()
                && value.is_normal() =>
        {
            Ok(value.to_bits().into())
        }
        // As in LLVM 22, a decimal `double` may overflow to infinity or underflow to zero.
        FloatKind::Double
            if let Ok(value) = text.parse::<f64>()
                && !value.is_nan() =>
        {
            Ok(value.to_bits().into())
        }
        FloatKind::Half => nearest::<Half>(text, kind),
        FloatKind::BFloat => nearest::<BFloat>(text, kind),
        FloatKind::Float => nearest::<Single>(text, kind),
        FloatKind::Double => nearest::<Double>(text, kind),
        FloatKind::X86Fp80 => nearest::<X87DoubleExtended>(text, kind),
        FloatKind::Fp128 => nearest::<Quad>(text, kind),
        FloatKind::PpcFp128 => nearest::<DoubleDouble>(text, kind),
    }
}

fn nearest<T: rustc_apfloat::Float>(text: &str, kind: FloatKind) -> Result<u128, String> {
    // The library takes no `+` before a special value, and calls the quiet NaN `nan`.
    let spelled = text.trim_start_matches('+').replace("qnan", "nan");
    let read = T::from_str_r(&spelled, Round::NearestTiesToEven)
        .map_err(|error| format!("this is no floating-point number ({})", error.0))?;
    let name = kind.keyword();
    if read.status.contains(Status::OVERFLOW) {
        Err(format!(
            "this number is too large for `{name}`; infinity is written `+inf` or `-inf`"
        ))
    } else if read.status.contains(Status::UNDERFLOW) && read.value.is_zero() {
        Err(format!(
            "this number is too small for `{name}`, and would round to `0.0`"
        ))
    } else {
        Ok(read.value.to_bits())
    }
}
