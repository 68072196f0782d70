//! rustc's `--remap-path-prefix`, for the folders that an expansion records.
//!
//! No API tells a macro of the option, but a macro runs inside rustc and can read its arguments.

use std::path::{Path, PathBuf};
use std::{env, fs};

/// A path as rustc would record it.
pub fn remap(path: &Path) -> PathBuf {
    let expand = |argument: String| match argument.strip_prefix('@') {
        Some(file) => (fs::read_to_string(file).unwrap_or_default().lines())
            .map(String::from)
            .collect(),
        None => vec![argument],
    };
    let arguments = env::args_os().filter_map(|argument| argument.into_string().ok());
    apply(path, arguments.flat_map(expand))
}

/// The last prefix that matches wins.
fn apply(path: &Path, mut arguments: impl Iterator<Item = String>) -> PathBuf {
    let mut remapped = path.to_owned();
    while let Some(argument) = arguments.next() {
        let mapping = match argument.strip_prefix("--remap-path-prefix") {
            Some("") => arguments.next(),
            joined => joined
                .and_then(|rest| rest.strip_prefix('='))
                .map(String::from),
        };
        if let Some((from, to)) = mapping
            .as_ref()
            .and_then(|mapping| mapping.rsplit_once('='))
            && let Ok(rest) = path.strip_prefix(from)
        {
            remapped = Path::new(to)
                .components()
                .chain(rest.components())
                .collect();
        }
    }
    remapped
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_last_matching_prefix_wins_in_either_spelling() {
        let arguments =
            "--remap-path-prefix=/a=/x --remap-path-prefix /a/b=/y --remap-path-prefix=/a/b/cd=/z";
        let remap =
            |path: &str| super::apply(path.as_ref(), arguments.split(' ').map(String::from));
        assert_eq!(
            ["/a/b/c", "/a", "/q"].map(remap),
            ["/y/c", "/x", "/q"].map(std::path::PathBuf::from)
        );
    }
}
