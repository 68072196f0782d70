//! Other people's IR, from the folder in `IR_CORPUS`.

use std::fs;
use std::path::PathBuf;

use ir_runtime::Opt;

use crate::support::corpus::listed;
use crate::{child_task, compile, jit, rerun};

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
        .map(|file| file.path)
        .filter(|path| !has_summary(path))
        .filter(|path| !survives(path))
        .collect();
    assert!(crashes.is_empty(), "{crashes:#?}");
}
