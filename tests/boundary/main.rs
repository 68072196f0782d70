//! Values that cross between Rust and IR.

mod generated;
mod hosts;
mod panics;
mod signatures;
mod values;

use ir_runtime::{Blueprint, Jit, Opt};

/// A module compiled without optimisation and with it.
fn both<C>(blueprint: &Blueprint<C>) -> [C; 2] {
    [Opt::None, Opt::Default].map(|opt| {
        blueprint
            .compile(&Jit::builder().opt(opt).build().unwrap())
            .unwrap()
    })
}
