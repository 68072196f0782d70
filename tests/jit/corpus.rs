//! Other people's IR, from the folder in `IR_CORPUS`.

use std::path::{Path, PathBuf};
use std::process::{self, Output};
use std::{env, fs, ptr};

use ir_runtime::Opt;

use crate::{LEVELS, call, child_task, compile, jit, rerun};

/// Comes between what the test harness prints and what the program does.
const MARK: &str = "--- program ---\n";

/// The files under `folder`, each with the manifest's `expected` column.
fn listed(folder: &str) -> Vec<(PathBuf, String)> {
    let root = PathBuf::from(env::var_os("IR_CORPUS").expect("IR_CORPUS names the corpus"));
    let manifest = fs::read_to_string(root.join("MANIFEST.tsv")).unwrap();
    let rows = manifest.lines().filter(|row| row.starts_with(folder));
    let rows = rows.map(|row| row.split('\t').collect::<Vec<_>>());
    rows.map(|row| (root.join(row[0]), row[3].to_owned()))
        .collect()
}

/// If this process was started by [`run_program`], runs that program and exits.
pub fn serve_as_program() {
    let Some(task) = child_task() else { return };
    let (level, path) = task.split_once(' ').unwrap();
    let code = compile(
        &jit(LEVELS[level.parse::<usize>().unwrap()]),
        fs::read(path).unwrap(),
    )
    .unwrap();
    print!("{MARK}");
    let arguments = [c"program".as_ptr(), ptr::null()];
    let arguments = arguments.as_ptr().cast::<u8>();
    macro_rules! try_main {
        ($($ty:ty, ($($argument:expr),*);)*) => {$(
            if code.get::<$ty>("main").is_ok() {
                let status = call!(code, "main", $ty $(, $argument)*);
                drop(code);
                process::exit(i32::from(status as u8));
            }
        )*};
    }
    try_main! {
        fn() -> i32, ();
        fn() -> i64, ();
        fn(i32, *const u8) -> i32, (1, arguments);
        fn(i32, *const u8) -> i64, (1, arguments);
        fn(i64, *const u8) -> i64, (1, arguments);
    }
    panic!("`main` has an unknown type");
}

/// The exit code and the output of `@main` at `LEVELS[level]`, in a process of its own.
pub fn run_program(path: &Path, level: usize) -> (Option<i32>, String) {
    let Output {
        status,
        stdout,
        stderr,
    } = rerun(&[], &format!("{level} {}", path.display()))
        .output()
        .unwrap();
    let stdout = String::from_utf8_lossy(&stdout);
    let output = stdout.split_once(MARK).map(|(_, output)| output.to_owned());
    (
        status.code(),
        output.unwrap_or_else(|| String::from_utf8_lossy(&stderr).into_owned()),
    )
}

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn every_program_gives_its_exit_code_and_output() {
    serve_as_program();
    let programs = listed("run/");
    assert_eq!(programs.len(), 95);
    for (path, status) in programs {
        let output = fs::read(path.with_extension("stdout")).unwrap_or_default();
        let expected = (
            status.parse().ok(),
            String::from_utf8_lossy(&output).into_owned(),
        );
        for (level, opt) in LEVELS.iter().enumerate() {
            assert_eq!(
                run_program(&path, level),
                expected,
                "{} at {opt:?}",
                path.display()
            );
        }
    }
}

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn no_valid_module_ends_the_process() {
    if let Some(path) = child_task() {
        for opt in [Opt::None, Opt::Default] {
            if let Err(error) = compile(&jit(opt), fs::read(&path).unwrap()) {
                eprintln!("{error}");
            }
        }
        return;
    }
    let survives = |path: &PathBuf| {
        rerun(&[], path.to_str().unwrap())
            .output()
            .unwrap()
            .status
            .success()
    };
    // LLVM's C API cannot parse the summaries of ThinLTO.
    let has_summary = |path: &PathBuf| {
        fs::read(path)
            .unwrap()
            .windows(2)
            .any(|pair| pair == b"\n^")
    };
    let crashes: Vec<_> = listed("valid/")
        .into_iter()
        .map(|(path, _)| path)
        .filter(|path| !has_summary(path))
        .filter(|path| !survives(path))
        .collect();
    assert!(crashes.is_empty(), "{crashes:#?}");
}
