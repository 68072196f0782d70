//! Other people's IR, from the folder in `IR_CORPUS`.

use std::fs;
use std::path::PathBuf;

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Jit, Opt};

use crate::support::corpus::listed;
use crate::{child_task, compile, jit, rerun, sample};

/// Only a second tier that has been linked is written to the cache.
fn has_two_tiers_in_a_namespace(text: &[u8]) {
    let folder = tempfile::tempdir().unwrap();
    let builder = Jit::builder().opt(Opt::Tiered).cache_dir(folder.path());
    let jit = builder.build().unwrap();
    let names = jit.namespace();
    names.add(sample(&Context::create(), text)).unwrap();
    jit.wait();
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[ignore = "needs the corpus in IR_CORPUS"]
fn no_valid_module_ends_the_process() {
    if let Some(path) = child_task() {
        let text = fs::read(&path).unwrap();
        if [Opt::None, Opt::Default].map(|opt| compile(&jit(opt), &text).is_ok()) == [true; 2] {
            has_two_tiers_in_a_namespace(&text);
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
