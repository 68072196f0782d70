//! The functions of the C library that the proof knows.

use ir_model::hash::Map;
use ir_model::{FloatKind, Global, GlobalId, Type, TypeId, Types};

use super::Program;

/// What a library function does with its arguments.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LibraryFunction {
    /// It takes and gives numbers, is defined for all of them, and writes only the thread's `errno`.
    Maths,
    /// `frexp` and `modf`, which write this many bytes of their result: `[callee, number, part]`
    Split(u64),
    /// `memcmp` and `bcmp`: `[callee, left, right, length]`
    Compare,
    /// `memchr`: `[callee, bytes, wanted, length]`
    Search,
    /// `strlen`: `[callee, string]`
    Length,
}

/// A type in a C prototype.
#[derive(Clone, Copy)]
enum CType {
    /// `double`, or `float` where the name has the suffix `f`.
    Real,
    Int(u32),
    Pointer,
}

use CType::{Int, Pointer, Real};
use LibraryFunction::{Compare, Length, Maths, Search, Split};

/// Names, and the result and parameters that they share. `lgamma` is missing because it writes a global.
#[rustfmt::skip]
const FUNCTIONS: &[(&str, LibraryFunction, &[CType])] = &[
    ("acos acosh asin asinh atan atanh cbrt ceil cos cosh erf erfc exp exp10 exp2 expm1 fabs floor log log10 log1p
      log2 logb nearbyint rint round roundeven sin sinh sqrt tan tanh tgamma trunc", Maths, &[Real, Real]),
    ("atan2 copysign fdim fmax fmin fmod hypot nextafter pow remainder", Maths, &[Real, Real, Real]),
    ("fma", Maths, &[Real, Real, Real, Real]),
    ("ldexp scalbn", Maths, &[Real, Real, Int(32)]),
    ("ilogb", Maths, &[Int(32), Real]),
    ("llrint llround lrint lround", Maths, &[Int(64), Real]),
    ("frexp", Split(4), &[Real, Real, Pointer]),
    ("modf", Split(8), &[Real, Real, Pointer]),
    ("bcmp memcmp", Compare, &[Int(32), Pointer, Pointer, Int(64)]),
    ("memchr", Search, &[Pointer, Pointer, Int(32), Int(64)]),
    ("strlen", Length, &[Int(64), Pointer]),
];

/// The function that the guard of `strlen` calls.
pub const MEMCHR: &str = "memchr";

impl LibraryFunction {
    /// The function that a declaration names, and whether it is declared with the right type.
    pub fn named(types: &Types, global: &Global) -> Option<(Self, bool)> {
        let Type::Function { result, params, .. } = &types[global.ty] else {
            return None;
        };
        let name = global.name.text()?;
        global.function().filter(|function| !function.defined)?;
        let row = |name: &[u8]| {
            let lists = |names: &str| names.split_whitespace().any(|it| it.as_bytes() == name);
            FUNCTIONS.iter().find(|row| lists(row.0))
        };
        let (&(_, kind, prototype), real) = match row(name) {
            Some(row) => (row, FloatKind::Double),
            None => (row(name.strip_suffix(b"f")?)?, FloatKind::Float),
        };
        let kind = match (kind, real) {
            (Split(_), FloatKind::Float) => Split(4),
            (Maths, _) | (_, FloatKind::Double) => kind,
            _ => return None,
        };
        let expected = prototype.iter().map(|ty| match *ty {
            Real => Type::Float(real),
            Int(bits) => Type::Int(bits),
            Pointer => Type::Pointer(0),
        });
        let declared = [result].into_iter().chain(params);
        let matches = expected.eq(declared.map(|&ty: &TypeId| types[ty].clone()));
        Some((kind, matches))
    }
}

/// The declarations that stand for these functions.
pub(super) fn library_functions(program: &Program) -> Map<GlobalId, LibraryFunction> {
    let globals = || program.tables.globals.iter();
    let known = |(id, global)| match LibraryFunction::named(&program.tables.types, global)? {
        (function, true) if !program.hosts.contains(&id) => Some((id, function)),
        _ => None,
    };
    let mut functions: Map<_, _> = globals().filter_map(known).collect();
    let shadows_memchr = globals().any(|(id, global)| {
        global.name.text() == Some(MEMCHR.as_bytes()) && !functions.contains_key(&id)
    });
    functions.retain(|_, function| *function != Length || !shadows_memchr);
    functions
}
