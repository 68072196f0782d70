//! Why an instruction was not built.

use std::ffi::CString;
use std::fmt::Display;

use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::plan::{Line, Plan};
use ir_model::typing::Mismatch;

use crate::llvm::ir::Ty;
use crate::{Error, ErrorKind};

/// Why an instruction was not built.
pub(crate) enum Failure {
    /// A mistake, which does not yet say where it is.
    Error(Error),
    /// It needs the type of something that was dropped when a hole diverged, so it is never reached.
    Unreachable,
}

pub(crate) type Result<T, E = Failure> = std::result::Result<T, E>;

/// A [`Failure`] for IR that is not valid, with the arguments of `format!`.
macro_rules! invalid {
    ($($message:tt)*) => { $crate::emit::failure::Failure::invalid(format!($($message)*)) };
}

/// Returns such a failure.
macro_rules! bail {
    ($($message:tt)*) => { return Err($crate::emit::failure::invalid!($($message)*)) };
}

pub(crate) use {bail, invalid};

impl Failure {
    #[cold]
    pub(crate) fn invalid(message: impl Into<String>) -> Self {
        Self::Error(Error::new(ErrorKind::Invalid, message))
    }

    #[cold]
    pub(crate) fn unsupported(what: impl Display) -> Self {
        let (version, ..) = inkwell::support::get_llvm_version();
        Self::Error(Error::new(
            ErrorKind::Unsupported,
            format!("{what} cannot be built with LLVM {version}"),
        ))
    }

    #[cold]
    pub(crate) fn unsupported_opcode(opcode: Opcode) -> Self {
        Self::unsupported(format_args!("`{}`", opcode.keyword()))
    }

    #[cold]
    pub(crate) fn wrong_type(what: impl Display, expected: Ty<'_>, found: Ty<'_>) -> Self {
        Self::invalid(format!("expected `{expected}`, but {what} is `{found}`"))
    }

    /// Says which item the mistake is in.
    #[cold]
    pub(crate) fn within(self, item: impl Display) -> Self {
        match self {
            Self::Error(error) => {
                Self::Error(Error::new(error.kind(), format!("in {item}: {error}")))
            }
            Self::Unreachable => Self::Unreachable,
        }
    }

    /// The error that the user sees.
    #[cold]
    pub(crate) fn at(self, plan: &Plan, line: Line) -> Error {
        let error = match self {
            Self::Error(error) => error,
            Self::Unreachable => Error::new(
                ErrorKind::Invalid,
                "this value has no type, because the code that makes it diverged; `yield?` gives `None` for that",
            ),
        };
        let file = plan
            .files
            .get(line.file as usize)
            .map_or("", String::as_str);
        Error::new(error.kind(), format!("{file}:{}: {error}", line.number))
    }
}

impl From<Mismatch> for Failure {
    fn from(mismatch: Mismatch) -> Self {
        Self::invalid(mismatch.message)
    }
}

impl From<inkwell::builder::BuilderError> for Failure {
    fn from(error: inkwell::builder::BuilderError) -> Self {
        Self::invalid(error.to_string())
    }
}

/// Text for one of the C API's functions that take no length.
pub(crate) fn c_string(text: &[u8]) -> Result<CString> {
    CString::new(text).map_err(|_| invalid!("the name \"{}\" has a NUL in it", text.escape_ascii()))
}
