//! What an `extern` can name. The list is closed, so no program calls C with the wrong type.

use std::io::{self, Write};

use crate::stack;

/// By number of parameters. The JIT finds libm's functions in the process.
const FUNCTIONS: [(usize, &str); 3] = [
    (
        1,
        "putchard printd sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh exp exp2 expm1 log log2 \
         log10 log1p sqrt cbrt erf erfc tgamma lgamma fabs floor ceil round trunc rint",
    ),
    (2, "atan2 pow hypot fmod remainder fmin fmax fdim copysign"),
    (3, "fma"),
];

/// How many parameters the library's function of this name has.
pub fn arity(name: &str) -> Option<usize> {
    let has_name = |names: &str| names.split(' ').any(|known| known == name);
    FUNCTIONS
        .into_iter()
        .find_map(|(arity, names)| has_name(names).then_some(arity))
}

/// The functions that are not libm's.
pub fn in_rust(name: &str) -> Option<fn(f64) -> f64> {
    match name {
        "putchard" => Some(|code| print(&[code as u8])),
        "printd" => Some(|value| print(format!("{value:.6}\n").as_bytes())),
        _ => None,
    }
}

pub fn write(bytes: &[u8]) -> io::Result<()> {
    let mut stdout = io::stdout().lock();
    stdout.write_all(bytes)?;
    stdout.flush()
}

fn print(bytes: &[u8]) -> f64 {
    write(bytes).unwrap_or_else(|error| stack::unwind(error.into()));
    0.0
}
