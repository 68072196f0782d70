//! The JIT, on modules that LLVM's own parser reads.

mod cache;
mod calls;
mod corpus;
mod debugging;
mod lifecycle;
mod linking;
mod optimisation;
mod ownership;
mod refusals;
mod soak;
#[path = "../support/mod.rs"]
mod support;
mod thread_locals;

use std::process::Command;
use std::{env, thread};

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;
use ir_runtime::{Code, Error, Jit, Opt};

use support::command::printed;

const LEVELS: [Opt; 2] = [Opt::None, Opt::Default];

fn jit(opt: Opt) -> Jit {
    Jit::builder().opt(opt).build().unwrap()
}

/// A module called `sample`.
fn parse<'ctx>(context: &'ctx Context, text: &[u8]) -> Module<'ctx> {
    support::llvm::parse(context, "sample", text)
}

/// The module's context is gone when this returns.
fn compile(jit: &Jit, text: impl AsRef<[u8]>) -> Result<Code, Error> {
    jit.compile(parse(&Context::create(), text.as_ref()))
}

/// The module at each of [`LEVELS`].
fn at_each_level(text: &str) -> [Code; 2] {
    LEVELS.map(|opt| compile(&jit(opt), text).unwrap())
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

/// Set in a process that [`rerun`] started, to what it was told.
fn child_task() -> Option<String> {
    env::var("JIT_TEST_TASK").ok()
}

/// Runs the calling test again, alone in a new process. `wrapper` is a command to run it under.
fn rerun(wrapper: &[&str], task: &str) -> Command {
    let program = env::current_exe().unwrap();
    let mut words = wrapper
        .iter()
        .map(Into::into)
        .chain([program.into_os_string()]);
    let mut command = Command::new(words.next().unwrap());
    command.args(words).arg(thread::current().name().unwrap());
    command.args(["--exact", "--include-ignored", "--nocapture", "--quiet"]);
    command.env("JIT_TEST_TASK", task);
    command
}
