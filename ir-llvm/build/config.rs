//! Asks `llvm-config`, and other programs, about an installation.

use std::path::PathBuf;
use std::process::Command;

/// An `llvm-config` program.
pub struct LlvmConfig(pub PathBuf);

impl LlvmConfig {
    /// Its major version, if the program exists.
    pub fn major(&self) -> Option<u32> {
        leading_number(&self.ask(&["--version"]).ok()?)
    }

    pub fn ask(&self, arguments: &[&str]) -> Result<String, String> {
        run(Command::new(&self.0).args(arguments))
    }

    /// The folder that an option such as `--libdir` names.
    pub fn folder(&self, option: &str) -> Result<PathBuf, String> {
        self.ask(&[option]).map(PathBuf::from)
    }
}

/// The 22 of `22.1.8`.
pub fn leading_number(version: &str) -> Option<u32> {
    version.split('.').next()?.parse().ok()
}

/// What a command prints, or why it failed.
pub fn run(command: &mut Command) -> Result<String, String> {
    let output = command
        .output()
        .map_err(|error| format!("cannot run {:?}: {error}", command.get_program()))?;
    if !output.status.success() {
        let complaint = String::from_utf8_lossy(&output.stderr);
        return Err(format!("{command:?} failed:\n{complaint}"));
    }
    Ok(String::from_utf8_lossy(&output.stdout).trim().to_owned())
}
