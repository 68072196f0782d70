//! LLVM compiles whatever the proof calls safe.
//!
//! Each opcode and intrinsic is tried in many types. What the checker and the proof accept is compiled at
//! each level in a child process, so that a crash or a hang is reported with the function that caused it.
//! `IR_SEED` picks other vector lengths, flags and pairs of types. `IR_ONLY` is a list of rows, such as
//! `mul,llvm.fshl`.

#[path = "../support/mod.rs"]
mod support;

mod rows;
mod shapes;
#[allow(dead_code, reason = "shared with the tests of safety")]
#[path = "../safety/text.rs"]
mod text;

use std::sync::Mutex;
use std::{env, fs, slice};

use fastrand::Rng;
use ir_front::safety::Mode;
use ir_runtime::inkwell::context::Context;
use rows::Row;
use shapes::Shape;
use support::child::{child_task, rerun};
use support::threads::on_threads;

/// Processor time, unlike a clock's, does not depend on what else the machine does.
const TIME_LIMIT: [&str; 3] = ["prlimit", "--cpu=30", "--core=0"];
const BATCH: usize = 100;

/// The scope that `llvm.experimental.noalias.scope.decl` takes.
const METADATA: &str = "!0 = !{!1}\n!1 = distinct !{!1, !2}\n!2 = distinct !{!2}\n";

/// Whether the checker accepts a case and the proof, with its guards, calls it safe.
fn is_proved(case: &str) -> bool {
    let metadata = if case.contains('!') { METADATA } else { "" };
    text::try_all_safe(format!("{case}{metadata}").as_bytes(), Mode::Checked).unwrap_or(false)
}

/// Whether the LLVM in use lacks the operation, and so refuses to build it.
fn needs_newer_llvm(case: &str) -> bool {
    let text = module(&[case.to_owned()]);
    let (module, _) = text::blueprint(text.as_bytes(), &[], Mode::Checked).unwrap();
    let error = module.build(&Context::create()).err();
    error.is_some_and(|error| error.to_string().contains("cannot be built with LLVM"))
}

/// One module of many cases. `@main` gives out their addresses, so that none is optimised away.
fn module(cases: &[String]) -> String {
    let renamed = (cases.iter().enumerate()).map(|(n, case)| case.replace("@f", &format!("@f{n}")));
    let addresses: Vec<_> = (0..cases.len()).map(|n| format!("ptr @f{n}")).collect();
    format!(
        "{}\n@all = constant [{} x ptr] [{}]\ndefine ptr @main() {{ ret ptr @all }}\n{METADATA}",
        renamed.collect::<String>(),
        cases.len(),
        addresses.join(", ")
    )
}

/// Compiles cases in a child process, and halves them until it can print and count those that fail.
fn failures(cases: &[String]) -> usize {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, module(cases)).unwrap();
    let mut child = rerun(&TIME_LIMIT, file.path().to_str().unwrap());
    let output = child.env("RUST_BACKTRACE", "0").output().unwrap();
    match cases {
        _ if output.status.success() => 0,
        [case] => {
            let complaint = String::from_utf8_lossy(&output.stderr);
            eprintln!("{case}{}\n{complaint:.400}", output.status);
            1
        }
        _ => {
            let halves = cases.chunks(cases.len().div_ceil(2));
            let count: usize = halves.map(failures).sum();
            if count == 0 {
                eprintln!(
                    "{}\nThese fail only together: {}",
                    module(cases),
                    output.status
                );
            }
            count.max(1)
        }
    }
}

/// A case on the longest vector of some element that the proof accepts. That takes seconds, so seven
/// times in eight the vector is a quarter as long.
fn long_vector_case(row: Row, rng: &mut Rng) -> Option<String> {
    let shorter = u32::from(rng.bool());
    let divisor = if rng.u8(..8) == 0 { 1 } else { 4 };
    shapes::shuffled_elements(rng)
        .into_iter()
        .find_map(|element| {
            let mut proved = |lanes: u32| {
                let lanes = Some(lanes);
                let mut cases = row.cases(Shape { lanes, element }, rng);
                rng.shuffle(&mut cases);
                cases.into_iter().find(|case| is_proved(case))
            };
            proved(2)?;
            let mut lengths = shapes::LONG_LENGTHS.iter().copied();
            let longest = lengths.find(|&lanes| proved(lanes).is_some())?;
            proved(longest / divisor - shorter)
        })
}

fn wide_aggregate_case(row: Row, rng: &mut Rng) -> Option<String> {
    let shape = Shape::scalar(rng.choice(shapes::WIDE_AGGREGATES).unwrap());
    (row.cases(shape, rng).into_iter()).find(|case| is_proved(case))
}

/// How many cases of a row do not compile. None if it has no case.
fn sweep(row: Row, rng: &mut Rng) -> Option<usize> {
    let shapes = shapes::common(rng).into_iter();
    let mut cases: Vec<_> = shapes.flat_map(|shape| row.cases(shape, rng)).collect();
    cases.sort();
    cases.dedup();
    cases.retain(|case| is_proved(case) && !needs_newer_llvm(case));
    if cases.is_empty() {
        return None;
    }
    // A target's intrinsic has no types in its name, so a module can hold only one form of it.
    let batch = if row.name().starts_with("llvm.x86.") {
        1
    } else {
        BATCH
    };
    // These may take seconds, so each has the time limit to itself.
    let wide = [long_vector_case(row, rng), wide_aggregate_case(row, rng)];
    let wide = wide.iter().flatten().map(slice::from_ref);
    Some(cases.chunks(batch).chain(wide).map(failures).sum())
}

#[test]
#[ignore = "takes minutes, and needs prlimit"]
fn every_proved_operation_compiles() {
    if let Some(path) = child_task() {
        let (module, _) = text::blueprint(&fs::read(path).unwrap(), &[], Mode::Checked).unwrap();
        support::jit::at_each_level(&module);
        return;
    }
    let seed = env::var("IR_SEED").map_or(0, |seed| seed.parse().unwrap());
    let only = env::var("IR_ONLY").ok();
    let is_wanted =
        |name: &str| (only.as_ref()).is_none_or(|only| only.split(',').any(|it| it == name));
    let rows: Vec<_> = (0..)
        .zip(Row::all())
        .filter(|(_, row)| is_wanted(&row.name()))
        .collect();
    let (rows, outcomes) = (Mutex::new(rows.into_iter()), Mutex::new(Vec::new()));
    let next = || rows.lock().unwrap().next();
    on_threads(2, |_| {
        while let Some((index, row)) = next() {
            let failed = sweep(row, &mut Rng::with_seed(seed << 32 | index));
            outcomes
                .lock()
                .unwrap()
                .extend(failed.map(|failed| (row.name(), failed)));
        }
    });
    let (swept, failed): (Vec<_>, Vec<usize>) = outcomes.into_inner().unwrap().into_iter().unzip();
    let failed: usize = failed.into_iter().sum();
    assert_eq!(failed, 0, "the cases above do not compile");
    if only.is_none() {
        // A slip in a template would leave its row with no case.
        for name in [
            "sdiv",
            "fptoui",
            "switch",
            "phi",
            "load",
            "cmpxchg",
            "atomicrmw",
            "shufflevector",
            "call",
            "llvm.ldexp",
            "llvm.memcpy",
            "llvm.smul.with.overflow",
            "llvm.vector.reduce.fadd",
        ] {
            assert!(swept.iter().any(|it| it == name), "`{name}` has no case");
        }
    }
}
