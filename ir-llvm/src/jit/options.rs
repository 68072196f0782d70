//! What a `JitBuilder` collects.

use std::collections::BTreeMap;
use std::path::PathBuf;

use crate::codegen::Opt;

/// Host addresses by the names of the declarations that they stand behind.
pub(crate) type Symbols = BTreeMap<String, usize>;

#[derive(Clone, Debug, Default)]
pub(super) struct Options {
    pub(super) opt: Opt,
    pub(super) debug: bool,
    pub(super) cache_dir: Option<PathBuf>,
    pub(super) symbols: Symbols,
}
