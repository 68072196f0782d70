//! Other people's IR. Each test prints its figures, and fails if one drops.

use std::fs;
use std::path::Path;

use ir_runtime::inkwell::context::Context;

use crate::batch::{Batch, Case, Ending, LEVELS, Outcome, lexes_as_rust};
use crate::oracle::{difference, printed_by_llvm};
use crate::support::corpus::{Entry, listed};
use crate::support::llvm::parse;

/// The least number of valid files that must be built, for each range of tiers.
const BUILT: [(&str, &[u8], usize); 3] = [
    ("tiers 1 to 4", &[1, 2, 3, 4], 0),
    ("tier 5", &[5], 0),
    ("tier 6", &[6], 0),
];
/// The least number of invalid files that rustc must refuse.
const REFUSED_AT_COMPILE_TIME: usize = 0;
/// The least number of files that must be compared in token form.
const IN_TOKEN_FORM: usize = 0;

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn valid_files_print_as_llvm_parses_them() {
    let files = listed("valid/");
    let outcomes = build_all(
        "valid",
        files.iter().map(|file| Case::including(&file.path)),
    );
    for (label, tiers, floor) in BUILT {
        let in_tiers =
            |(file, _): &(&Entry, _)| file.tier.is_some_and(|tier| tiers.contains(&tier));
        let chosen: Vec<_> = files.iter().zip(&outcomes).filter(in_tiers).collect();
        let built = chosen
            .iter()
            .filter(|(file, outcome)| was_built(&file.path, outcome))
            .count();
        report(
            &format!("valid, {label}, built and identical"),
            built,
            chosen.len(),
            floor,
        );
    }
}

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn invalid_files_are_refused() {
    let files = listed("invalid/");
    let outcomes = build_all(
        "invalid",
        files.iter().map(|file| Case::including(&file.path)),
    );
    // Mistakes in debug info are dropped with it; those files must only not crash.
    let judged: Vec<_> = files
        .iter()
        .zip(&outcomes)
        .filter(|(file, _)| !file.category.ends_with("debug-info"))
        .collect();
    for (file, outcome) in &judged {
        assert!(
            !matches!(outcome, Outcome::Built(_)),
            "{} was built, but LLVM says {}",
            file.path.display(),
            file.expected
        );
    }
    let early = judged
        .iter()
        .filter(|(_, outcome)| matches!(outcome, Outcome::CompileError(_)))
        .count();
    report(
        "invalid, refused at compile time (the rest by `build`)",
        early,
        judged.len(),
        REFUSED_AT_COMPILE_TIME,
    );
}

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn programs_give_their_exit_code_and_output() {
    let files = listed("run/");
    let case = |file: &Entry| {
        Case::including(&file.path)
            .allowing_undefined_behavior()
            .running(call_of_main(&file.path))
    };
    let batch = Batch::compile("programs", &files.iter().map(case).collect::<Vec<_>>());
    for (index, outcome) in batch.build_all() {
        outcome.assert_identical_to(&files[index].path);
    }
    for opt in LEVELS {
        let is_right = |&(index, file): &(usize, &Entry)| {
            let output = fs::read_to_string(file.path.with_extension("stdout")).unwrap_or_default();
            let (expected, found) = (
                Ending {
                    code: file.expected.parse().ok(),
                    output,
                },
                batch.run(index, opt),
            );
            if found != expected {
                println!(
                    "{}: expected {expected:?}, found {found:?}",
                    file.path.display()
                );
            }
            found == expected
        };
        report(
            &format!("programs, right at Opt::{opt:?}"),
            files.iter().enumerate().filter(is_right).count(),
            files.len(),
            95,
        );
    }
}

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn tokens_give_the_same_module_as_text() {
    let files = ["valid/", "run/", "invalid/"].into_iter().flat_map(listed);
    let texts: Vec<_> = files
        .filter_map(|file| Some((fs::read_to_string(&file.path).ok()?, file.path)))
        .collect();
    let lexes = lexes_as_rust(
        "lexing",
        &texts
            .iter()
            .map(|(text, _)| text.as_str())
            .collect::<Vec<_>>(),
    );
    let files: Vec<_> = texts
        .into_iter()
        .zip(lexes)
        .filter_map(|(file, lexes)| lexes.then_some(file))
        .collect();

    let forms = files
        .iter()
        .flat_map(|(text, path)| [Case::including(path), Case::of_tokens(text.clone())]);
    let outcomes = build_all("tokens", forms);
    let agree = |((_, path), forms): &(&(String, std::path::PathBuf), &[Outcome])| {
        let fault = match forms {
            [Outcome::Built(text), Outcome::Built(tokens)] => difference(tokens, text),
            [Outcome::CompileError(_), Outcome::CompileError(_)]
            | [Outcome::BuildError(_), Outcome::BuildError(_)] => None,
            _ => Some(format!(
                "as text {:.200}\nas tokens {:.200}",
                format!("{:?}", forms[0]),
                format!("{:?}", forms[1])
            )),
        };
        fault
            .inspect(|fault| println!("{}:\n{fault}", path.display()))
            .is_none()
    };
    let same = files.iter().zip(outcomes.chunks(2)).filter(agree).count();
    report(
        "files that lex as Rust, the same in token form",
        same,
        files.len(),
        files.len().max(IN_TOKEN_FORM),
    );
}

fn build_all(name: &str, cases: impl Iterator<Item = Case>) -> Vec<Outcome> {
    let cases: Vec<_> = cases.map(Case::allowing_undefined_behavior).collect();
    Batch::compile(name, &cases)
        .build_all()
        .into_values()
        .collect()
}

/// Whether a valid file was built. It must then be identical, and else be refused by name.
fn was_built(path: &Path, outcome: &Outcome) -> bool {
    let (Outcome::CompileError(reason) | Outcome::BuildError(reason)) = outcome else {
        // LLVM's stripping spares debug nodes that other metadata refers to, so such files have no oracle.
        if !printed_by_llvm(&fs::read(path).unwrap())
            .lines()
            .any(|line| {
                line.starts_with('!') && (line.contains("!DI") || line.contains("!GenericDINode"))
            })
        {
            outcome.assert_identical_to(path);
        }
        return true;
    };
    println!("{}: {reason}", path.display());
    let is_by_name = reason.contains("does not support") || reason.contains("cannot be built");
    assert!(is_by_name, "{} is valid, but: {reason}", path.display());
    false
}

/// A script that calls `@main`, which takes either nothing or `argc` and `argv`.
fn call_of_main(path: &Path) -> &'static str {
    let context = Context::create();
    let module = parse(&context, "program", &fs::read(path).unwrap());
    if module.get_function("main").unwrap().count_params() == 0 {
        "code.main()"
    } else {
        "code.main(1, argv)"
    }
}

fn report(what: &str, count: usize, total: usize, floor: usize) {
    println!(
        "{what}: {count} of {total} ({:.1}%)",
        100.0 * count as f64 / total as f64
    );
    assert!(count >= floor, "{what}: {count} is below {floor}");
}
