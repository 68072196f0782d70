//! Other people's IR, in the folder that `IR_CORPUS` names.

use std::path::PathBuf;
use std::{env, fs};

/// A row of the corpus's manifest.
pub struct Entry {
    /// Where the file is.
    pub path: PathBuf,
    /// For a valid file, the highest tier of features that it uses, from 1 to 6.
    pub tier: Option<u8>,
    /// For an invalid file, the kind of mistake.
    pub category: String,
    /// LLVM's message for an invalid file, and the exit code of a program.
    pub expected: String,
}

/// The corpus's folder.
pub fn root() -> PathBuf {
    let root = env::var_os("IR_CORPUS").expect("IR_CORPUS names the corpus");
    fs::canonicalize(root).expect("IR_CORPUS is a folder")
}

/// The files under `valid/`, `invalid/` or `run/`.
pub fn listed(folder: &str) -> Vec<Entry> {
    let root = root();
    let manifest = fs::read_to_string(root.join("MANIFEST.tsv")).unwrap();
    let entry = |row: &str| {
        let columns: Vec<_> = row.split('\t').collect();
        Entry {
            path: root.join(columns[0]),
            tier: columns[1].parse().ok(),
            category: columns[2].to_owned(),
            expected: columns[3].to_owned(),
        }
    };
    manifest
        .lines()
        .filter(|row| row.starts_with(folder))
        .map(entry)
        .collect()
}
