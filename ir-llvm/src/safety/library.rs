//! Keeps a module's names apart from those of the C library, which LLVM calls of its own accord:
//! `frem` becomes a call to whatever is named `fmod`.

/// The prefixes of those functions. A needless match costs only a longer name in a profile.
#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "acos", "asin", "atan", "bcmp", "bzero", "cbrt", "ceil", "copysign", "cos", "exp", "fabs", "fdim", "floor", "fma",
    "fmin", "fmod", "frexp", "ldexp", "llrint", "llround", "log", "lrint", "lround", "mem", "modf", "nearbyint", "pow",
    "rint", "round", "scalbn", "sin", "sqrt", "strlen", "tan", "trunc", "wcslen",
];

/// Whether LLVM may emit a call to a symbol of this name.
pub(super) fn may_be_called(name: &[u8]) -> bool {
    match name {
        // Mangled C++ and Rust.
        [b'_', b'Z' | b'R', ..] => false,
        // The compiler's own helpers, and names that spell their symbol in another way.
        [b'_' | 1, ..] => true,
        _ => PREFIXES
            .iter()
            .any(|prefix| name.starts_with(prefix.as_bytes())),
    }
}
