//! The stages that files and the JIT share, on modules that LLVM's own parser reads.

mod coroutines;
#[cfg(target_arch = "x86_64")]
mod features;
mod malformed;
#[cfg(all(target_arch = "x86_64", unix))]
mod stack;
#[path = "../support/mod.rs"]
mod support;
mod targets;
mod width;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Code, Error, Format, Opt, Output};

use support::jit::jit;
use support::llvm::sample;

const LEVELS: [Opt; 3] = [Opt::None, Opt::Default, Opt::Full];

fn compile(opt: Opt, text: &str) -> Result<Code, Error> {
    jit(opt).compile(sample(&Context::create(), text))
}

fn assembly(text: &str) -> Result<String, Error> {
    Output::new(&sample(&Context::create(), text)).text(Format::Assembly)
}

/// The module from the JIT at each level. It must compile to a file too.
#[track_caller]
fn accepted(text: &str) -> [Code; 3] {
    assembly(text).unwrap();
    LEVELS.map(|opt| compile(opt, text).unwrap())
}

/// The JIT at each level and a file give the same error.
#[track_caller]
fn refused(text: &str, expected: &str) {
    let error = assembly(text).unwrap_err();
    let message = error.to_string();
    assert!(
        message.starts_with("in module `sample`: ") && message.contains(expected),
        "{message}"
    );
    for opt in LEVELS {
        assert_eq!(compile(opt, text).unwrap_err(), error);
    }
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
