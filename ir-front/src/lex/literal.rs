//! The values of tokens.

use ir_model::{Bytes, Int};

/// Decimal takes quadratic time to convert, so longer literals must be hexadecimal.
pub(super) const MAX_DECIMAL_DIGITS: usize = 20_000;

/// The contents of a string token, or of a name that may be quoted.
pub(crate) fn unescape(text: &[u8]) -> Bytes {
    let text = match text {
        [b'"', inner @ .., b'"'] => inner,
        _ => text,
    };
    if !text.contains(&b'\\') && !text.contains(&b'\r') {
        return text.to_vec();
    }
    let mut bytes = Vec::with_capacity(text.len());
    let mut rest = text;
    loop {
        let byte;
        (byte, rest) = match rest {
            [b'\\', b'\\', rest @ ..] => (b'\\', rest),
            [b'\\', high, low, rest @ ..]
                if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() =>
            {
                (digit(*high) << 4 | digit(*low), rest)
            }
            [b'\r', b'\n', rest @ ..] => (b'\n', rest),
            [byte, rest @ ..] => (*byte, rest),
            [] => return bytes,
        };
        bytes.push(byte);
    }
}

/// The value of decimal digits, if that is all there is and it fits.
pub(crate) fn unsigned(digits: &[u8]) -> Option<u64> {
    let mut value = 0u128;
    let mut rest = digits;
    while let [byte @ b'0'..=b'9', tail @ ..] = rest
        && value <= u64::MAX as u128
    {
        value = value * 10 + (*byte - b'0') as u128;
        rest = tail;
    }
    match (digits, rest) {
        ([_, ..], []) if value <= u64::MAX as u128 => Some(value as u64),
        _ => None,
    }
}

/// The value of an integer token.
pub(crate) fn int(text: &[u8]) -> Result<Int, String> {
    let (negative, digits) = match text {
        [sign @ (b'u' | b's'), b'0', b'x', digits @ ..] => {
            return Ok(hexadecimal(*sign == b's', digits));
        }
        [b'-', digits @ ..] => (true, digits),
        digits => (false, digits),
    };
    if let Some(small) = unsigned(digits) {
        return Ok(Int::Small(if negative {
            -(small as i128)
        } else {
            small as i128
        }));
    }
    if digits.len() > MAX_DECIMAL_DIGITS {
        return Err(format!(
            "a decimal literal has at most {MAX_DECIMAL_DIGITS} digits; write this one in hexadecimal, as `u0x…`"
        ));
    }
    let mut words = Vec::new();
    for chunk in digits.chunks(19) {
        let scale = 10u128.pow(chunk.len() as u32);
        let mut carry = u128::from(unsigned(chunk).unwrap_or(0));
        for word in &mut words {
            carry += *word as u128 * scale;
            (*word, carry) = (carry as u64, carry >> 64);
        }
        words.push(carry as u64);
    }
    Ok(Int::from_magnitude(negative, words))
}

/// LLVM takes the highest bit that is set in a signed literal for its sign, so `s0x0F` is -1.
fn hexadecimal(signed: bool, digits: &[u8]) -> Int {
    let words: Vec<u64> = digits.rchunks(16).map(|chunk| hex(chunk) as u64).collect();
    match words.iter().rposition(|&word| word != 0) {
        Some(top) if signed => {
            let bits = (top as u32 + 1) * 64 - words[top].leading_zeros();
            Int::from_magnitude(true, Int::from_magnitude(true, words).words(bits))
        }
        _ => Int::from_magnitude(false, words),
    }
}

pub(super) fn hex(digits: &[u8]) -> u128 {
    digits
        .iter()
        .fold(0, |value, &byte| value << 4 | digit(byte) as u128)
}

fn digit(byte: u8) -> u8 {
    match byte {
        b'0'..=b'9' => byte - b'0',
        _ => (byte | 0x20) - b'a' + 10,
    }
}
