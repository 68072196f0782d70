//! The kinds of file that a module can be written as.

use std::path::Path;

use crate::error::{Error, ErrorKind};

/// What an [`Output`](crate::Output) produces.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// LLVM IR as text: `.ll`.
    Ir,
    /// LLVM bitcode: `.bc`.
    Bitcode,
    /// The target's assembly language: `.s`.
    Assembly,
    /// A position-independent object file: `.o`.
    Object,
    /// The control-flow graph for Graphviz: `.dot`.
    Dot,
    /// The control-flow graph as a picture: `.svg`.
    Svg,
}

const EXTENSIONS: [(&str, Format); 6] = [
    ("ll", Format::Ir),
    ("bc", Format::Bitcode),
    ("s", Format::Assembly),
    ("o", Format::Object),
    ("dot", Format::Dot),
    ("svg", Format::Svg),
];

impl Format {
    pub(super) fn of(path: &Path) -> Result<Self, Error> {
        let extension = path.extension().unwrap_or_default();
        let found = EXTENSIONS
            .iter()
            .find(|(known, _)| extension.eq_ignore_ascii_case(known));
        found.map(|&(_, format)| format).ok_or_else(|| {
            let known = EXTENSIONS.map(|(known, _)| format!(".{known}")).join(", ");
            let message = format!(
                "cannot tell what to write to `{}`: the extension must be one of {known}",
                path.display()
            );
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    pub(super) fn is_machine_code(self) -> bool {
        matches!(self, Self::Assembly | Self::Object)
    }

    pub(super) fn is_binary(self) -> bool {
        matches!(self, Self::Bitcode | Self::Object)
    }
}
