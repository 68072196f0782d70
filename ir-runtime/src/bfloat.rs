//! The library calls that round to `bfloat`, which libgcc has only from GCC 13 on.
//!
//! On x86-64 and AArch64, a `bfloat` comes back in the low bits of the register that a `float` would.

/// `__truncsfbf2`
pub extern "C" fn float_to_bfloat(value: f32) -> f32 {
    const QUIET: u32 = 0x40;
    let bits = value.to_bits();
    f32::from_bits(if value.is_nan() {
        bits >> 16 | QUIET
    } else {
        // To nearest, ties to even.
        (bits + 0x7fff + (bits >> 16 & 1)) >> 16
    })
}

/// `__truncdfbf2`. It rounds to an odd `float` first, which keeps the second rounding from seeing a false tie.
pub extern "C" fn double_to_bfloat(value: f64) -> f32 {
    let nearest = value as f32;
    let mut bits = nearest.to_bits();
    if !value.is_nan() && f64::from(nearest) != value {
        bits = (bits - u32::from(f64::from(nearest).abs() > value.abs())) | 1;
    }
    float_to_bfloat(f32::from_bits(bits))
}
