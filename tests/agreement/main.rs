//! Our checker and LLVM's parser and verifier must agree on which functions are valid.
//!
//! `IR_CASES=100000 cargo test --test agreement` runs more cases.

mod generate;
mod mutate;
mod structured;
#[path = "../support/mod.rs"]
mod support;

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::support::get_llvm_version;

const MUTANTS_PER_CASE: usize = 8;

fn ours(text: &str) -> Result<(), String> {
    support::direct::recipe(text.as_bytes()).map(drop)
}

fn llvm(text: &str) -> Result<(), String> {
    let context = Context::create();
    let module = support::llvm::try_parse(&context, "case.ll", text.as_bytes())?;
    module.verify().map_err(|error| error.to_string())
}

/// Whether an older LLVM's complaint is about a rounded float or a flag on `sitofp` or `uitofp`.
fn needs_llvm_23(error: &str) -> bool {
    let signs = ["floating point constant", "itofp fast", "itofp nnan"];
    get_llvm_version().0 < 23 && signs.iter().any(|sign| error.contains(sign))
}

fn cases() -> u64 {
    std::env::var("IR_CASES").map_or(300, |cases| cases.parse().expect("IR_CASES is a number"))
}

#[test]
fn generated_functions_pass_both() {
    for seed in 0..cases() {
        let text = generate::module(&mut fastrand::Rng::with_seed(seed));
        assert_eq!(
            (ours(&text), llvm(&text)),
            (Ok(()), Ok(())),
            "seed {seed}:\n{text}"
        );
    }
}

#[test]
fn mutants_pass_both_or_neither() {
    let (mut accepted, mut refused) = (0, 0);
    for seed in 0..cases() {
        let random = &mut fastrand::Rng::with_seed(seed);
        let original = generate::module(random);
        for _ in 0..MUTANTS_PER_CASE {
            let text = mutate::mutant(&original, random);
            match (ours(&text), llvm(&text)) {
                (Ok(()), Ok(())) => accepted += 1,
                (Err(_), Err(_)) => refused += 1,
                (Err(error), Ok(())) => panic!("seed {seed}: only we refuse it: {error}\n{text}"),
                (Ok(()), Err(error)) if needs_llvm_23(&error) => {}
                (Ok(()), Err(error)) => {
                    panic!("seed {seed}: only LLVM refuses it: {error}\n{text}")
                }
            }
        }
    }
    println!("{accepted} mutants pass both, and {refused} neither");
    assert!(
        accepted * 20 > refused && refused * 20 > accepted,
        "the mutants test only one side"
    );
}

/// LLVM cannot read variables and control flow, so it judges what they lower to.
#[test]
fn structured_functions_that_we_accept_are_valid() {
    let mut accepted = 0;
    for seed in 0..cases() {
        let random = &mut fastrand::Rng::with_seed(seed);
        let original = structured::module(random);
        assert_eq!(ours(&original), Ok(()), "seed {seed}:\n{original}");
        let mutants = (0..MUTANTS_PER_CASE).map(|_| mutate::mutant(&original, random));
        for text in mutants.chain([original.clone()]) {
            if let Ok(recipe) = support::direct::recipe(text.as_bytes()) {
                let context = Context::create();
                let built = recipe.build(&context).map_err(|error| error.to_string());
                let verdict =
                    built.and_then(|module| module.verify().map_err(|error| error.to_string()));
                assert_eq!(verdict, Ok(()), "seed {seed}:\n{text}");
                accepted += 1;
            }
        }
    }
    assert!(accepted > cases(), "no mutant was accepted");
}
