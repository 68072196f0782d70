//! The `.ll` files under `tests/errors`, and how to run one.
//!
//! A line `; ---` starts a new, independent case. In a case:
//!
//! | Comment | Meaning |
//! | --- | --- |
//! | `; error: TEXT` | A mistake starts on this line, and its message or notes contain `TEXT` |
//! | ``; error at `TOKENS`: TEXT`` | The same, and its span is exactly `TOKENS` |
//! | `; grammar: instruction`, `blocks` or `function` | The case is a fragment |
//! | `; allow undefined_behavior` | As the attribute of that name |
//!
//! `#name`, `#( … ),*` and the `{}` of a `rust` hole stand for Rust, as they do in the macro.

mod rust_parts;

use std::fs;
use std::path::{Path, PathBuf};

use ir_front::check::Lints;
use ir_front::diagnostic::{Diagnostic, Diagnostics};
use ir_front::parse::Grammar;
use ir_front::safety::{Mode, RustSide, prove};
use ir_front::source::{Source, Sources};
pub use rust_parts::rust_parts;

/// One module or fragment.
#[derive(Clone)]
pub struct Case {
    pub file: String,
    /// The line of the file on which it starts.
    pub line: u32,
    pub text: Vec<u8>,
}

/// Every `.ll` file under a folder, in order.
pub fn files(folder: &Path) -> Vec<PathBuf> {
    let entries =
        fs::read_dir(folder).unwrap_or_else(|error| panic!("{}: {error}", folder.display()));
    let mut paths: Vec<_> = entries.map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    let expand = |path: PathBuf| {
        if path.is_dir() {
            files(&path)
        } else {
            vec![path]
        }
    };
    paths
        .into_iter()
        .flat_map(expand)
        .filter(|path| path.extension().is_some_and(|it| it == "ll"))
        .collect()
}

/// Every case of every file.
pub fn all() -> Vec<Case> {
    let mut cases = Vec::new();
    for path in files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/errors")) {
        let mut line = 1;
        for text in fs::read_to_string(&path)
            .unwrap()
            .replace("\r\n", "\n")
            .split("; ---\n")
        {
            cases.push(Case {
                file: path.display().to_string(),
                line,
                text: text.into(),
            });
            line += text.lines().count() as u32 + 1;
        }
    }
    cases
}

impl Case {
    /// Reads and checks the case, and gives its mistakes.
    pub fn run(&self) -> (Sources, Vec<Diagnostic>) {
        let text = String::from_utf8_lossy(&self.text);
        let says = |comment: &str| {
            text.lines()
                .any(|line| line.trim_matches(['\u{FEFF}', '\r', ' ']) == comment)
        };
        let grammars = [
            ("; grammar: instruction", Grammar::Instruction),
            ("; grammar: blocks", Grammar::Blocks),
            ("; grammar: function", Grammar::Function),
        ];
        let grammar = grammars
            .into_iter()
            .find(|(comment, _)| says(comment))
            .map_or(Grammar::Module, |(_, it)| it);
        let lints = Lints {
            allow_undefined_behavior: says("; allow undefined_behavior"),
            ..Lints::default()
        };
        let source = Source::file(&self.file, &self.text[..]);
        let sources = Sources::from(Source {
            line: self.line,
            opaque: rust_parts(&self.text),
            ..source
        });
        let mut diagnostics = Diagnostics::default();
        let checked = ir_front::analyse(&sources, grammar, lints, &mut diagnostics).ok();
        assert_eq!(
            checked.is_some(),
            diagnostics.is_empty(),
            "{}:{}",
            self.file,
            self.line
        );
        // No module that passes the checker may panic the proof or the guards.
        if let (Some(module), Grammar::Module) = (checked, grammar) {
            for mode in [Mode::Plain, Mode::Checked] {
                prove(module.clone(), &sources, &RustSide::default(), mode);
            }
        }
        (sources, diagnostics.into_sorted())
    }
}
