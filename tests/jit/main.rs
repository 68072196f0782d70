//! The JIT, on modules that LLVM's own parser reads.

mod cache;
mod calls;
mod corpus;
mod debugging;
#[cfg(all(target_os = "linux", target_env = "gnu"))]
mod detaching;
mod exit;
mod lazy;
mod lifecycle;
mod linking;
mod namespaces;
mod optimisation;
mod ownership;
mod parts;
mod refusals;
mod scale;
mod soak;
#[path = "../support/mod.rs"]
mod support;
mod thread_locals;
mod tiers;

use std::panic::{AssertUnwindSafe, catch_unwind};

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Code, Error, Jit, Namespace, Opt};

use support::child::{child_task, rerun};
use support::command::printed;
use support::jit::jit;
use support::llvm::sample;

const LEVELS: [Opt; 2] = [Opt::None, Opt::Default];

/// The module's context is gone when this returns.
fn compile(jit: &Jit, text: impl AsRef<[u8]>) -> Result<Code, Error> {
    jit.compile(sample(&Context::create(), text))
}

/// The module at each of [`LEVELS`].
fn at_each_level(text: &str) -> [Code; 2] {
    LEVELS.map(|opt| compile(&jit(opt), text).unwrap())
}

fn add(names: &Namespace, text: &str) -> Result<(), Error> {
    names.add(sample(&Context::create(), text))
}

fn replace(names: &Namespace, text: &str) -> Result<(), Error> {
    names.replace(sample(&Context::create(), text))
}

/// An empty namespace at each level, with its JIT.
fn namespaces() -> [(Jit, Namespace); 3] {
    [Opt::None, Opt::Default, Opt::Tiered]
        .map(jit)
        .map(|jit| (jit.clone(), jit.namespace()))
}

/// What a call panics with.
fn panic_of<T>(call: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(call)).map(drop).unwrap_err();
    *payload.downcast().unwrap()
}

/// Calls a function of the tests' own IR, all of which is defined for the arguments that it gets.
macro_rules! call {
    ($code:expr, $name:expr, $ty:ty $(, $argument:expr)*) => {{
        let function = $code.get::<$ty>($name).unwrap();
        // SAFETY: see above.
        unsafe { function.call($($argument),*) }
    }};
}
use call;
