//! The one error type.

use std::fmt;

/// Why a module or a fragment could not be built, compiled or written.
#[derive(Clone, PartialEq, Eq)]
pub struct Error(Box<(ErrorKind, String)>);

/// The stage that an [`Error`] comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The IR is not valid: a splice does not fit, or LLVM's verifier refused the module.
    Invalid,
    /// The IR is valid, but this LLVM, target or host cannot handle it.
    Unsupported,
    /// Optimisation or code generation failed.
    Compile,
    /// A symbol is missing, or is defined twice.
    Link,
    /// A function was asked for with a Rust type that differs from its IR type.
    Signature,
    /// A file could not be read or written.
    Io,
}

impl Error {
    #[cold]
    pub(crate) fn new(kind: ErrorKind, message: impl Into<String>) -> Self {
        Self(Box::new((kind, message.into())))
    }

    /// The stage that failed.
    pub fn kind(&self) -> ErrorKind {
        self.0.0
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0.1)
    }
}

/// The same as `Display`, because `unwrap` and `main` print this form and messages span lines.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
