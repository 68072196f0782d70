//! Compiling at each level of optimisation.

use ir_runtime::{Blueprint, Jit, Opt};

/// A JIT with no other option.
pub fn jit(opt: Opt) -> Jit {
    Jit::builder().opt(opt).build().unwrap()
}

/// A module's code, from unoptimised to fully optimised.
pub fn at_each_level<C>(module: &Blueprint<C>) -> [C; 3] {
    [Opt::None, Opt::Default, Opt::Full].map(|opt| module.compile(&jit(opt)).unwrap())
}
