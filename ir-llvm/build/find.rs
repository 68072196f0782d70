//! Looks for LLVM: through `llvm-config`, then in the Rust toolchain, then among the C compiler's libraries.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::config::{LlvmConfig, leading_number, run};
use crate::{cargo_variable, has_feature, is_check_only, is_cross_build, setting};

/// Which LLVM to look for and where, as the features and the environment say.
#[derive(Clone)]
pub struct Search {
    /// The versions that will do, best first.
    pub majors: RangeInclusive<u32>,
    pub is_static: bool,
    pub in_system: bool,
    pub in_toolchain: bool,
    /// The folders that `LLVM_SYS_221_PREFIX` and its like name. They replace the search of `PATH`.
    pub prefixes: Vec<PathBuf>,
}

/// An LLVM that can be linked.
pub struct Llvm {
    pub major: u32,
    pub library: Library,
}

pub enum Library {
    Shared(PathBuf),
    Static(LlvmConfig),
}

impl Search {
    /// `None` if nothing is to be linked here: inkwell does it, or the build needs no LLVM.
    pub fn from_environment(bindings: u32) -> Result<Option<Self>, String> {
        let is_static = has_feature("STATIC_LLVM");
        let majors = match has_feature("FIND_LLVM") {
            // `llvm23.c` lets LLVM 22's bindings serve LLVM 23.
            true => 22..=23,
            false if is_static => bindings..=bindings,
            false => return Ok(None),
        };
        let (in_system, in_toolchain) = match setting("IR_LLVM").as_deref() {
            _ if is_check_only() => return Ok(None),
            // The toolchain has no static LLVM.
            _ if is_static => (true, false),
            None => (true, true),
            Some("system") => (true, false),
            Some("toolchain") => (false, true),
            Some(other) => {
                return Err(format!(
                    "IR_LLVM is `{other}`, but must be `system`, `toolchain`, `none` or unset"
                ));
            }
        };
        let prefix = |major| setting(&format!("LLVM_SYS_{major}1_PREFIX")).map(PathBuf::from);
        Ok(Some(Self {
            prefixes: majors.clone().filter_map(prefix).collect(),
            majors,
            is_static,
            in_system,
            in_toolchain,
        }))
    }

    pub fn find(&self) -> Option<Llvm> {
        let mut configs = self.configs();
        if self.is_static {
            let (major, config) = configs.find(|(_, config)| has_static_libraries(config))?;
            let library = Library::Static(config);
            return Some(Llvm { major, library });
        }
        let (major, file) = configs
            .find_map(|(major, config)| Some((major, shared_library(&config)?)))
            .or_else(|| self.bare_libraries().next())?;
        let library = Library::Shared(fs::canonicalize(file).ok()?);
        Some(Llvm { major, library })
    }

    /// Each `llvm-config` of a wanted version. The same one may come under several names.
    pub fn configs(&self) -> impl Iterator<Item = (u32, LlvmConfig)> {
        let majors = self.majors.clone().filter(|_| self.in_system);
        majors.flat_map(|major| {
            let names = [
                format!("llvm-config-{major}"),
                format!("llvm-config{major}"),
                format!("llvm{major}-config"),
                "llvm-config".to_owned(),
            ];
            self.program_folders(major)
                .into_iter()
                .flat_map(move |folder| names.clone().map(|name| LlvmConfig(folder.join(name))))
                .filter(move |config| config.major() == Some(major))
                .map(move |config| (major, config))
        })
    }

    fn program_folders(&self, major: u32) -> Vec<PathBuf> {
        if !self.prefixes.is_empty() || is_cross_build() {
            return self.prefixes.iter().map(|root| root.join("bin")).collect();
        }
        // The empty folder stands for `PATH`. Homebrew keeps LLVM off it.
        let mut folders = vec![PathBuf::new()];
        for root in ["/opt/homebrew", "/usr/local"] {
            folders.push(format!("{root}/opt/llvm@{major}/bin").into());
            folders.push(format!("{root}/opt/llvm/bin").into());
        }
        folders
    }

    /// Each shared library of a wanted version that is found without an `llvm-config`.
    pub fn bare_libraries(&self) -> impl Iterator<Item = (u32, PathBuf)> {
        let prefixes = self.prefixes.iter().filter(|_| self.in_system).cloned();
        let toolchain = (self.in_toolchain && !is_cross_build()).then(sysroot);
        let in_folders = prefixes
            .chain(toolchain.flatten())
            .flat_map(library_folders)
            .flat_map(|folder| libraries_in(&folder))
            .filter(|(major, _)| self.majors.contains(major));
        let installed = (self.majors.clone())
            .filter(|_| self.in_system && self.prefixes.is_empty() && !is_cross_build())
            .filter_map(|major| Some((major, installed_library(major)?)));
        in_folders.chain(installed)
    }
}

pub fn shared_library(config: &LlvmConfig) -> Option<PathBuf> {
    let file = config.ask(&["--link-shared", "--libfiles"]).ok()?;
    Some(PathBuf::from(file)).filter(|file| file.is_file())
}

/// `llvm-config` fails if a library that it would name is missing.
fn has_static_libraries(config: &LlvmConfig) -> bool {
    config.ask(&["--link-static", "--libnames"]).is_ok()
}

fn sysroot() -> Option<PathBuf> {
    println!("cargo::rerun-if-env-changed=RUSTC");
    let sysroot = run(Command::new(cargo_variable("RUSTC")).args(["--print", "sysroot"]));
    sysroot.ok().map(PathBuf::from)
}

/// Where an installation keeps its libraries. The last is Debian's way.
fn library_folders(root: PathBuf) -> [PathBuf; 3] {
    let multiarch = format!("lib/{}-linux-gnu", cargo_variable("CARGO_CFG_TARGET_ARCH"));
    ["lib", "lib64", &multiarch].map(|folder| root.join(folder))
}

/// The files called `libLLVM.so.N…`, each with its N, oldest first.
fn libraries_in(folder: &Path) -> Vec<(u32, PathBuf)> {
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let mut libraries = Vec::from_iter(entries.filter_map(|entry| {
        let major = leading_number(entry.file_name().to_str()?.strip_prefix("libLLVM.so.")?)?;
        Some((major, entry.path()))
    }));
    libraries.sort();
    libraries
}

/// Asks the C compiler, which knows the system's folders. In a cross build it may name the host's.
fn installed_library(major: u32) -> Option<PathBuf> {
    let mut compiler = cc::Build::new().try_get_compiler().ok()?.to_command();
    let file = run(compiler.arg(format!("-print-file-name=libLLVM.so.{major}.1"))).ok()?;
    // It prints the bare name if there is no such file.
    Some(PathBuf::from(file)).filter(|file| file.is_absolute())
}
