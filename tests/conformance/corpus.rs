//! Other people's IR. Each test prints its figures, and fails if one drops.

use std::fs;
use std::path::Path;
use std::process::Command;

use ir_runtime::inkwell::context::Context;
use ir_runtime::inkwell::support::get_llvm_version;

use crate::batch::{Batch, Case, Ending, LEVELS, Outcome, build_without_failures, lexes_as_rust};
use crate::oracle::printed_by_llvm;
use crate::support::corpus::{Entry, listed};
use crate::support::llvm::{parse, try_parse};
use crate::support::scratch::Scratch;

/// For each range of tiers: the least number of valid files that must be built, and be identical.
const VALID: [(&str, &[u8], usize, usize); 3] = [
    ("tiers 1 to 4", &[1, 2, 3, 4], 526, 526),
    ("tier 5", &[5], 48, 30),
    ("tier 6", &[6], 2, 2),
];
/// The same on LLVM 23, which itself refuses three files of tiers 1 to 4, and one each of those
/// that are compared in tiers 5 and 6.
const VALID_ON_23: [(&str, &[u8], usize, usize); 3] = [
    ("tiers 1 to 4", &[1, 2, 3, 4], 523, 523),
    ("tier 5", &[5], 48, 29),
    ("tier 6", &[6], 2, 1),
];
/// The least number of invalid files that rustc must refuse.
const REFUSED_AT_COMPILE_TIME: usize = 246;
/// The least number of files that must give the same result in token form.
const SAME_AS_TOKENS: usize = 607;

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn valid_files_print_as_llvm_parses_them() {
    let files = listed("valid/");
    let outcomes = build_all(
        "valid",
        files.iter().map(|file| Case::including(&file.path)),
    );
    let floors = if get_llvm_version().0 < 23 {
        VALID
    } else {
        VALID_ON_23
    };
    for (label, tiers, least_built, least_identical) in floors {
        let in_tiers =
            |(file, _): &(&Entry, _)| file.tier.is_some_and(|tier| tiers.contains(&tier));
        let chosen = files.iter().zip(&outcomes).filter(in_tiers);
        let verdicts: Vec<_> = chosen
            .map(|(file, outcome)| judge(&file.path, outcome))
            .collect();
        let at_least = |level| verdicts.iter().filter(|&&verdict| verdict >= level).count();
        let total = verdicts.len();
        report(
            &format!("{label}, built"),
            at_least(Verdict::Built),
            total,
            least_built,
        );
        report(
            &format!("{label}, identical"),
            at_least(Verdict::Identical),
            total,
            least_identical,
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
        let is_right =
            |&(index, file): &(usize, &Entry)| ends_as_expected(file, &batch.run(index, opt));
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
fn programs_do_the_same_ahead_of_time() {
    let files = listed("run/");
    let source = |file: &Entry| {
        let (path, call) = (&file.path, call_of_main(&file.path).replace('.', "::"));
        format!(
            "ir_runtime::ir! {{ #[aot] #[allow(undefined_behavior)] mod code {{ include {path:?} }} }}
            pub fn run(argv: *mut std::ffi::c_void) -> u8 {{ unsafe {{ {call} as u8 }} }}"
        )
    };
    let root = |accepted: &[usize]| {
        let arm = |index| format!("\"{index}\" => case{index}::run(argv.as_mut_ptr().cast()),");
        let arms: String = accepted.iter().map(arm).collect();
        format!(
            "fn main() -> std::process::ExitCode {{
                let mut argv = [c\"program\".as_ptr(), std::ptr::null()];
                match &*std::env::args().nth(1).unwrap() {{ {arms} _ => panic!() }}.into()
            }}"
        )
    };
    let scratch = Scratch::without_llvm("programs-aot", "");
    let refused = build_without_failures(&scratch, files.iter().map(source), root);
    for (&index, error) in &refused {
        println!("{}: {error}", files[index].path.display());
    }
    let is_right = |&(index, file): &(usize, &Entry)| {
        let mut program = Command::new(scratch.program("debug"));
        ends_as_expected(file, &Ending::of(program.arg(index.to_string())))
    };
    let right = files.iter().enumerate().filter(is_right).count();
    report("programs, right under #[aot]", right, files.len(), 95);
}

fn ends_as_expected(file: &Entry, found: &Ending) -> bool {
    let expected = Ending {
        code: file.expected.parse().ok(),
        output: fs::read_to_string(file.path.with_extension("stdout")).unwrap_or_default(),
    };
    if *found != expected {
        println!(
            "{}: expected {expected:?}, found {found:?}",
            file.path.display()
        );
    }
    *found == expected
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
    let pairs = files.iter().zip(outcomes.chunks(2));
    let same = pairs
        .filter(|((_, path), forms)| forms_agree(path, &forms[0], &forms[1]))
        .count();
    report(
        "files that lex as Rust, the same in token form",
        same,
        files.len(),
        SAME_AS_TOKENS,
    );
}

/// Panics unless the two forms have the same outcome, or the tokens are refused for a `;` comment.
fn forms_agree(path: &Path, text: &Outcome, tokens: &Outcome) -> bool {
    match (text, tokens) {
        (Outcome::Built(text), Outcome::Built(tokens)) => {
            assert_eq!(text, tokens, "{}", path.display())
        }
        (Outcome::CompileError(_), Outcome::CompileError(_))
        | (Outcome::BuildError(_), Outcome::BuildError(_)) => {}
        (_, Outcome::CompileError(reason)) if reason.contains("`;`") => {
            println!("{}: {reason}", path.display());
            return false;
        }
        _ => panic!(
            "{}:\nas text: {text:?}\nas tokens: {tokens:?}",
            path.display()
        ),
    }
    true
}

fn build_all(name: &str, cases: impl Iterator<Item = Case>) -> Vec<Outcome> {
    let cases: Vec<_> = cases.map(Case::allowing_undefined_behavior).collect();
    Batch::compile(name, &cases)
        .build_all()
        .into_values()
        .collect()
}

/// The outcomes of a valid file, from worst to best.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
enum Verdict {
    /// As unsupported, or because the linked LLVM refuses it too.
    Refused,
    /// There is nothing to compare it with.
    Built,
    Identical,
}

/// Panics if a valid file is called invalid, or is silently different.
fn judge(path: &Path, outcome: &Outcome) -> Verdict {
    // LLVM 22 labelled the files, and a later version is stricter.
    let (context, text) = (Context::create(), fs::read(path).unwrap());
    let is_valid = try_parse(&context, "file", &text).is_ok_and(|module| module.verify().is_ok());
    if let Outcome::CompileError(reason) | Outcome::BuildError(reason) = outcome {
        println!("{}: {reason}", path.display());
        let is_by_name = reason.contains("does not support") || reason.contains("cannot be built");
        assert!(
            is_by_name || !is_valid,
            "{} is valid, but: {reason}",
            path.display()
        );
        return Verdict::Refused;
    }
    if !is_valid {
        return Verdict::Built;
    }
    // LLVM's stripping spares the debug nodes that other metadata refers to, and `ir!` drops them.
    let stripped = printed_by_llvm(&text);
    if stripped.contains("!DI") || stripped.contains("!GenericDINode") {
        return Verdict::Built;
    }
    outcome.assert_identical_to(path);
    Verdict::Identical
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
