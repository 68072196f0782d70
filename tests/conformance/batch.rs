//! Many modules through the real macro at once, in a scratch crate.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use ir_runtime::Opt;

use crate::oracle::{difference, printed_by_llvm};
use crate::support::command::printed;
use crate::support::scratch::Scratch;

/// The levels that programs run at.
pub const LEVELS: [Opt; 2] = [Opt::None, Opt::Default];

/// One use of the macro.
pub struct Case {
    attribute: &'static str,
    body: String,
    script: String,
}

impl Case {
    /// A module that includes a file.
    pub fn including(path: &Path) -> Self {
        Self::of_tokens(format!("include {path:?}"))
    }

    /// A module that is written as Rust tokens.
    pub fn of_tokens(body: String) -> Self {
        Self {
            attribute: "",
            body,
            script: String::new(),
        }
    }

    /// Lets through IR that is legal but certainly wrong.
    pub fn allowing_undefined_behavior(self) -> Self {
        Self {
            attribute: "#[allow(undefined_behavior)]",
            ..self
        }
    }

    /// Sets what [`Batch::run`] does: an expression that gives the exit code, in which `code` is
    /// the compiled module and `argv` a list of one argument.
    pub fn running(self, script: impl Into<String>) -> Self {
        Self {
            script: script.into(),
            ..self
        }
    }

    fn source(&self) -> String {
        let Self {
            attribute,
            body,
            script,
        } = self;
        let run = match script.as_str() {
            "" => "None".to_owned(),
            _ => format!(
                "Some(|jit, argv| {{ let code = module::module().compile(jit).unwrap(); unsafe {{ ({script}) as u8 }} }})"
            ),
        };
        format!(
            "ir_runtime::ir! {{ {attribute} mod module {{\n{body}\n}} }}\n\
             pub const CASE: crate::Case = crate::Case {{ build: |context| module::module().build(context), run: {run} }};\n"
        )
    }
}

/// What became of a case.
#[derive(Debug)]
pub enum Outcome {
    /// rustc's first error.
    CompileError(String),
    /// The error from `build`.
    BuildError(String),
    /// The printed module.
    Built(String),
}

impl Outcome {
    /// Panics unless the module was built, and prints as LLVM's parse of this file does.
    pub fn assert_identical_to(&self, path: &Path) {
        let fault = match self {
            Self::Built(ours) => difference(ours, &printed_by_llvm(&fs::read(path).unwrap())),
            Self::CompileError(reason) | Self::BuildError(reason) => Some(reason.clone()),
        };
        if let Some(fault) = fault {
            panic!("{}:\n{fault}", path.display());
        }
    }
}

/// The cases that compile, as one program.
pub struct Batch {
    scratch: Scratch,
    program: PathBuf,
    errors: BTreeMap<usize, String>,
}

impl Batch {
    /// Panics if the macro does, or if an error belongs to no case.
    pub fn compile(name: &str, cases: &[Case]) -> Self {
        let scratch = Scratch::new(name);
        scratch.write("src/driver.rs", include_str!("driver.rs"));
        let root = |accepted: &[usize]| {
            let entries: String = accepted
                .iter()
                .map(|index| format!("({index}, case{index}::CASE),"))
                .collect();
            format!("include!(\"driver.rs\");\nconst CASES: &[(usize, Case)] = &[{entries}];\n")
        };
        let errors = build_without_failures(&scratch, cases.iter().map(Case::source), root);
        Self {
            program: scratch.program("debug"),
            scratch,
            errors,
        }
    }

    /// Builds every module. Panics if that ends the process.
    pub fn build_all(&self) -> BTreeMap<usize, Outcome> {
        let folder = self.scratch.path().join("printed");
        fs::create_dir_all(&folder).unwrap();
        printed(
            Command::new(&self.program)
                .arg("build")
                .current_dir(&folder),
        );
        let built = fs::read_dir(folder).unwrap().map(|file| {
            let path = file.unwrap().path();
            let (index, extension) = path
                .file_name()
                .unwrap()
                .to_str()
                .unwrap()
                .split_once('.')
                .unwrap();
            let outcome = if extension == "ll" {
                Outcome::Built
            } else {
                Outcome::BuildError
            };
            (
                index.parse().unwrap(),
                outcome(fs::read_to_string(&path).unwrap()),
            )
        });
        let refused = self
            .errors
            .iter()
            .map(|(&index, error)| (index, Outcome::CompileError(error.clone())));
        built.chain(refused).collect()
    }

    /// Runs a case's script in a process of its own.
    pub fn run(&self, index: usize, opt: Opt) -> Ending {
        Ending::of(Command::new(&self.program).args([format!("{opt:?}"), index.to_string()]))
    }
}

/// How a program ended.
#[derive(Debug, PartialEq)]
pub struct Ending {
    pub code: Option<i32>,
    pub output: String,
}

impl Ending {
    /// Runs a program, and passes on what it says on its standard error.
    pub fn of(program: &mut Command) -> Self {
        let ended = program.output().unwrap();
        eprint!("{}", String::from_utf8_lossy(&ended.stderr));
        Self {
            code: ended.status.code(),
            output: String::from_utf8_lossy(&ended.stdout).into_owned(),
        }
    }
}

/// Whether rustc's lexer accepts each text.
pub fn lexes_as_rust(name: &str, texts: &[&str]) -> Vec<bool> {
    // rustc stops at the first text with an open bracket or quote, so a quicker lexer finds those.
    let is_balanced = |text: &str| text.parse::<proc_macro2::TokenStream>().is_ok();
    let source = |text: &&str| {
        if is_balanced(text) {
            format!("discard! {{\n{text}\n}}")
        } else {
            String::new()
        }
    };
    let root =
        |_: &[usize]| "macro_rules! discard { ($($token:tt)*) => {} }\nfn main() {}\n".to_owned();
    let errors = build_without_failures(&Scratch::new(name), texts.iter().map(source), root);
    texts
        .iter()
        .enumerate()
        .map(|(index, text)| is_balanced(text) && !errors.contains_key(&index))
        .collect()
}

/// Builds a crate with a module for each source, leaving out those with errors until none is left.
/// `root` writes the rest of the crate. Gives the first error of each module that was left out.
pub fn build_without_failures(
    scratch: &Scratch,
    sources: impl Iterator<Item = String>,
    root: impl Fn(&[usize]) -> String,
) -> BTreeMap<usize, String> {
    let (mut accepted, mut errors) = (Vec::new(), BTreeMap::new());
    for (index, source) in sources.enumerate() {
        scratch.write(format!("src/case{index}.rs"), source);
        accepted.push(index);
    }
    loop {
        let modules: String = accepted
            .iter()
            .map(|index| format!("mod case{index};\n"))
            .collect();
        scratch.write(
            "src/main.rs",
            format!("#![allow(warnings)]\n{}{modules}", root(&accepted)),
        );
        let built = scratch
            .cargo("build")
            .arg("--message-format=short")
            .output()
            .unwrap();
        if built.status.success() {
            return errors;
        }
        let (report, before) = (String::from_utf8_lossy(&built.stderr), errors.len());
        assert!(!report.contains("panicked"), "{report}");
        for (index, message) in report.lines().filter_map(error_in_case) {
            errors.entry(index).or_insert_with(|| message.to_owned());
        }
        assert!(errors.len() > before, "{report}");
        accepted.retain(|index| !errors.contains_key(index));
    }
}

/// Reads `src/case7.rs:1:2: error: message`.
fn error_in_case(line: &str) -> Option<(usize, &str)> {
    let (index, rest) = line.strip_prefix("src/case")?.split_once(".rs:")?;
    Some((
        index.parse().ok()?,
        rest.split_once(": error")?.1.trim_start_matches(": "),
    ))
}
