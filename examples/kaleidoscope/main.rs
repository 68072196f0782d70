//! Kaleidoscope, the language of LLVM's tutorial, compiled with `ir!` fragments.
//!
//! ```text
//! cargo run --example kaleidoscope
//! cargo run --example kaleidoscope examples/kaleidoscope/mandelbrot.ks
//! ```
//!
//! The prompt shows the value of each expression, and carries on after a mistake. A file shows only
//! what it prints, and stops at its first mistake. With `--debug`, gdb can stop on its lines and show
//! its variables. Start reading at `codegen.rs`.

mod ast;
mod codegen;
mod compiler;
mod debug;
mod error;
mod lexer;
mod library;
mod parser;
mod program;
mod session;
mod stack;

use std::fs::File;
use std::io::{self, BufReader, IsTerminal};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use error::{Error, Result};
use lexer::{Lexer, Mode};
use session::Session;

fn main() -> ExitCode {
    let paths: Vec<PathBuf> = std::env::args_os().skip(1).map(PathBuf::from).collect();
    let (name, outcome) = match &paths[..] {
        [] => (Path::new("<stdin>"), stack::with_room(prompt)),
        [path] if path != "--help" && path != "--debug" => {
            (&**path, stack::with_room(|| run_file(path, false)))
        }
        [flag, path] if flag == "--debug" => (&**path, stack::with_room(|| run_file(path, true))),
        _ => {
            eprintln!("usage: kaleidoscope [[--debug] FILE]");
            return ExitCode::from(2);
        }
    };
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            error.report(name);
            ExitCode::FAILURE
        }
    }
}

fn run_file(path: &Path, debug: bool) -> Result<()> {
    let mut lexer = Lexer::new(BufReader::new(File::open(path)?), Mode::File);
    let mut session = Session::new(debug.then_some(path))?;
    while lexer.start_item()? {
        session.run_item(&mut lexer)?;
    }
    Ok(())
}

fn prompt() -> Result<()> {
    let input = io::stdin().lock();
    let mode = Mode::Prompt {
        visible: input.is_terminal(),
    };
    let mut lexer = Lexer::new(input, mode);
    let mut session = Session::new(None)?;
    while lexer.start_item()? {
        match session.run_item(&mut lexer) {
            Ok(Some(value)) => library::write(format!("{value}\n").as_bytes())?,
            Ok(None) => {}
            Err(error @ Error::Io(_)) => return Err(error),
            Err(error) => {
                error.report(Path::new("<stdin>"));
                lexer.skip_line();
            }
        }
    }
    Ok(())
}
