//! Crates outside the checkout that depend on `ir-runtime`, as a user's does.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use tempfile::TempDir;

use super::command::printed;

/// The root of the workspace.
pub const CHECKOUT: &str = env!("CARGO_MANIFEST_DIR");

/// A crate in a temporary folder. All share one target folder, so that dependencies are built once;
/// each therefore needs a name of its own.
pub struct Scratch {
    name: String,
    folder: TempDir,
}

impl Scratch {
    /// A crate of edition 2024 that depends on `ir-runtime` by path, and has no source yet.
    pub fn new(name: &str) -> Self {
        let runtime = Path::new(CHECKOUT).join("ir-runtime");
        Self::with_manifest(
            name,
            &format!("edition = \"2024\"\n[dependencies]\nir-runtime.path = {runtime:?}"),
        )
    }

    /// The same with only the feature `aot`. `rest` continues the manifest's dependencies.
    pub fn without_llvm(name: &str, rest: &str) -> Self {
        let runtime = Path::new(CHECKOUT).join("ir-runtime");
        let runtime =
            format!("{{ path = {runtime:?}, default-features = false, features = ['aot'] }}");
        Self::with_manifest(
            name,
            &format!("edition = '2024'\n[dependencies]\nir-runtime = {runtime}\n{rest}"),
        )
    }

    /// `rest` continues the manifest's `[package]` table, which has the name and the version.
    pub fn with_manifest(name: &str, rest: &str) -> Self {
        let scratch = Self {
            name: name.to_owned(),
            folder: tempfile::tempdir().unwrap(),
        };
        scratch.write(
            "Cargo.toml",
            format!("[package]\nname = {name:?}\nversion = \"0.0.0\"\n{rest}\n"),
        );
        // The workspace's versions are already downloaded.
        scratch.write(
            "Cargo.lock",
            fs::read(Path::new(CHECKOUT).join("Cargo.lock")).unwrap(),
        );
        scratch
    }

    /// The crate's folder.
    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    /// Writes a file of the crate, and the folders that it needs.
    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.path().join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// `cargo SUBCOMMAND` in the crate.
    pub fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args([subcommand, "--quiet"]).current_dir(self.path());
        cargo
            .env("CARGO_TARGET_DIR", target())
            .env("CARGO_TERM_COLOR", "never");
        // Each run has a new folder, so incremental state would only pile up.
        cargo
            .env("CARGO_INCREMENTAL", "0")
            .env("CARGO_PROFILE_DEV_DEBUG", "false");
        cargo
    }

    /// Where cargo puts the crate's program for a profile, `debug` or `release`.
    pub fn program(&self, profile: &str) -> PathBuf {
        target()
            .join(profile)
            .join(format!("{}{}", self.name, env::consts::EXE_SUFFIX))
    }

    /// Builds the crate, which must succeed, and gives its program.
    pub fn build(&self) -> PathBuf {
        printed(&mut self.cargo("build"));
        self.program("debug")
    }
}

fn target() -> PathBuf {
    Path::new(env!("CARGO_TARGET_TMPDIR")).join("scratch")
}
