//! Random queries give the same answer compiled and interpreted.

use fastrand::Rng;
use ir_runtime::{Jit, Opt};

use super::compiler::Kernel;
use super::interpreter::interpret;
use super::parser::parse;
use super::plan::Answer;
use super::table::Table;

/// Picks one of the words.
fn pick<'a>(rng: &mut Rng, words: &'a str) -> &'a str {
    rng.choice(words.split(' ').collect::<Vec<_>>()).unwrap()
}

fn integer(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..=depth) {
        0 => pick(
            rng,
            "id qty delta region -delta 0 -1 7 9223372036854775807 (-9223372036854775807-1)",
        )
        .into(),
        _ => format!(
            "({} {} {})",
            integer(rng, depth - 1),
            pick(rng, "+ - * %"),
            integer(rng, depth - 1)
        ),
    }
}

fn number(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..=depth + 1) {
        0 => integer(rng, depth),
        1 => pick(rng, "price discount -price qty 0.0 99.5").into(),
        _ => format!(
            "({} {} {})",
            number(rng, depth - 1),
            pick(rng, "+ - * /"),
            number(rng, depth - 1)
        ),
    }
}

fn condition(rng: &mut Rng, depth: u32) -> String {
    match rng.u32(..=depth) {
        0 => format!(
            "{} {} {}",
            number(rng, 2),
            pick(rng, "< <= > >= = !="),
            number(rng, 1)
        ),
        1 => format!("not {}", condition(rng, depth - 1)),
        _ => format!(
            "({} {} {})",
            condition(rng, depth - 1),
            pick(rng, "and or"),
            condition(rng, depth - 1)
        ),
    }
}

fn agree(found: &Answer, expected: &Answer, rounding: f64) -> bool {
    match (found, expected) {
        (Answer::Float(x), Answer::Float(y)) if y.is_finite() => (x - y).abs() <= rounding,
        (Answer::Float(x), Answer::Float(y)) if y.is_nan() => x.is_nan(),
        (Answer::Groups(found), Answer::Groups(expected)) => {
            let mut pairs = found.iter().zip(expected);
            found.len() == expected.len()
                && pairs.all(|(x, y)| x.0 == y.0 && agree(&x.1, &y.1, rounding))
        }
        _ => found == expected,
    }
}

#[test]
fn compiled_queries_agree_with_the_interpreter() {
    let jits = [Opt::None, Opt::Default].map(|opt| Jit::builder().opt(opt).build().unwrap());
    for seed in 0..150 {
        let rng = &mut Rng::with_seed(seed);
        let table = Table::generate(rng.usize(..600));
        let mut query = format!(
            "{}({}) where {}",
            pick(rng, "sum count min max avg"),
            number(rng, 3),
            condition(rng, 3)
        );
        if seed % 2 == 1 {
            query += &format!(" group by {}", integer(rng, 2));
        }
        let plan = parse(&query, &table).unwrap();
        let (expected, rounding) = interpret(&plan, &table);
        for jit in &jits {
            let found = Kernel::compile(jit, &plan, &table).unwrap().run();
            assert!(
                agree(&found, &expected, rounding),
                "seed {seed}: {query} is {expected}, not {found}"
            );
        }
    }
}
