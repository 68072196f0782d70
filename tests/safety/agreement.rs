//! Undefined behaviour would show as a difference between levels of optimisation.

use ir_front::safety::{Borrow, Mode};
use ir_runtime::__private::Bare;
use ir_runtime::{Jit, Opt};

use crate::generate::Program;
use crate::{at_each_level, outcome, text};

pub const SLICE: [Borrow; 1] = [Borrow {
    param: 2,
    slice: true,
    mutable: true,
    size: 4,
    atomic: false,
    size_is_passed: false,
    align: 4,
}];
const WORDS: [i64; 12] = [
    0,
    1,
    2,
    3,
    4,
    6,
    8,
    -1,
    127,
    i32::MIN as i64,
    i64::MAX,
    i64::MIN,
];

/// What `@main` gives, and what it leaves in its slice.
///
/// # Safety
/// The call must be defined for these arguments.
pub unsafe fn run(code: &Bare, a: i64, b: i64, len: usize) -> (Result<i64, String>, Vec<i32>) {
    let mut slice: Vec<i32> = (1..).take(len).collect();
    // SAFETY: this is the type of every generated `@main`, and the caller vouches for the call.
    let result = outcome(|| unsafe {
        let main: unsafe extern "C-unwind" fn(i64, i64, *mut i32, usize) -> i64 =
            std::mem::transmute(code.0.entry(0));
        main(a, b, slice.as_mut_ptr(), len)
    });
    (result, slice)
}

#[derive(Debug, Default)]
struct Tally {
    programs: u64,
    refused: u64,
    results: u64,
    panics: u64,
}

/// Runs the programs that are proved safe. `IR_SEEDS` asks for more of them.
fn compare(mode: Mode, risk: f64) -> Tally {
    let seeds = std::env::var("IR_SEEDS").map_or(60, |count| count.parse().unwrap());
    let unoptimised = Jit::builder().opt(Opt::None).build().unwrap();
    let mut tally = Tally::default();
    for seed in 0..seeds {
        tally.programs += 1;
        let program = Program::new(seed, risk);
        let text = program.text();
        let (module, is_safe) = text::blueprint(text.as_bytes(), &SLICE, mode).unwrap();
        if !is_safe {
            tally.refused += 1;
            continue;
        }
        let meaning = text::blueprint(program.meaning().as_bytes(), &[], Mode::Plain)
            .unwrap()
            .0;
        let mut meaning = Some(meaning.compile(&unoptimised).unwrap());
        let levels = at_each_level(&module);
        let mut rng = fastrand::Rng::with_seed(seed);
        for _ in 0..12 {
            let (a, b, len) = (
                rng.choice(WORDS).unwrap(),
                rng.choice(WORDS).unwrap(),
                rng.choice([0, 3, 8, 70]).unwrap(),
            );
            let case = format!("seed {seed}, main({a}, {b}, {len} elements):\n{text}");
            // SAFETY: the function is proved safe.
            let [expected, others @ ..] = levels
                .each_ref()
                .map(|code| unsafe { run(code, a, b, len) });
            assert!(
                others.iter().all(|other| *other == expected),
                "{expected:?}, but {others:?} for {case}"
            );
            if expected.0.is_err() {
                tally.panics += 1;
                // It cannot make this call, so from now on its globals differ.
                meaning = None;
            } else {
                tally.results += 1;
            }
            if let Some(meaning) = &meaning {
                // SAFETY: the same operations have just passed their guards.
                assert_eq!(unsafe { run(meaning, a, b, len) }, expected, "{case}");
            }
        }
    }
    tally
}

#[test]
fn proved_functions_agree_at_every_level() {
    let tally = compare(Mode::Plain, 0.03);
    assert!(
        6 * tally.refused >= tally.programs
            && tally.results >= 2 * tally.programs
            && tally.panics == 0,
        "{tally:?}"
    );
}

#[test]
fn checked_functions_agree_at_every_level() {
    let tally = compare(Mode::Checked, 0.7);
    assert!(
        tally.refused == 0 && tally.results.min(tally.panics) >= 2 * tally.programs,
        "{tally:?}"
    );
}
