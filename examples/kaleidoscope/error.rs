//! What can go wrong, and where.

use std::io;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// A mistake in the program.
    At(Place, String),
    Jit(ir_runtime::Error),
    Io(io::Error),
}

/// A position in the source, counted from 1.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    pub line: usize,
    pub column: usize,
}

impl Place {
    pub fn error(self, message: impl Into<String>) -> Error {
        Error::At(self, message.into())
    }
}

impl Error {
    pub fn report(&self, source: &Path) {
        let source = source.display();
        match self {
            Self::At(Place { line, column }, message) => {
                eprintln!("{source}:{line}:{column}: {message}")
            }
            Self::Jit(error) => eprintln!("{source}: {error}"),
            Self::Io(error) => eprintln!("{source}: {error}"),
        }
    }
}

impl From<ir_runtime::Error> for Error {
    fn from(error: ir_runtime::Error) -> Self {
        Self::Jit(error)
    }
}

impl From<io::Error> for Error {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
