//! Random structured programs give what an interpreter gives. `IR_SEEDS` asks for more of them.

mod holes;
mod program;
mod text;

use ir_front::check::Lints;
use ir_runtime::Opt;
use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::module::Module;

use self::program::{FUEL, Interpreter, Statement};
use crate::support::direct::recipe_with;
use crate::support::jit::jit;

fn compare(build: impl for<'ctx> Fn(&'ctx Context, &[Statement]) -> Module<'ctx>) {
    let seeds = std::env::var("IR_SEEDS").map_or(80, |count| count.parse().unwrap());
    let (jits, mut turns) = ([jit(Opt::None), jit(Opt::Default)], 0);
    for seed in 0..seeds {
        let program = program::generate(&mut fastrand::Rng::with_seed(seed));
        let (context, jit) = (Context::create(), &jits[usize::from(seed % 4 == 0)]);
        let code = jit.compile(build(&context, &program)).unwrap();
        let f = code.get::<fn(i64) -> i64>("f").unwrap();
        for input in [0, -1, 0x5555_5555_5555, 0x1234_5678_9ABC] {
            let expected = Interpreter::run(&program, input);
            turns += FUEL - expected.fuel;
            let found = unsafe { f.call(input) };
            assert_eq!(
                found,
                expected.hash,
                "seed {seed}, f({input}):\n{}",
                text::module(&program)
            );
        }
    }
    assert!(turns > 10 * seeds as i64, "only {turns} turns were run");
}

/// A `#[checked]` module's loops test for their end in another way.
#[test]
fn as_modules() {
    for has_guards in [false, true] {
        let lints = Lints {
            has_guards,
            ..Lints::default()
        };
        compare(|context, program| {
            let text = text::module(program);
            let recipe = recipe_with(text.as_bytes(), lints)
                .unwrap_or_else(|error| panic!("{error}\n{text}"));
            recipe.build(context).unwrap()
        });
    }
}

#[test]
fn as_fragments() {
    compare(|context, program| holes::module(context, program).unwrap());
}
