//! The README's first example, with each way to get `ir-runtime` and to find LLVM.

use std::ffi::OsString;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use std::{env, fs};

use crate::support::command::printed;
use crate::support::scratch::{CHECKOUT, Scratch};
use crate::support::text::assert_contains;
use crate::{aot, detached, libraries, sysroot};

const ONLY_AOT: &str = "default-features = false, features = ['aot']";
const CRATES: [&str; 7] = [
    "ir-model",
    "ir-front",
    "ir-probe",
    "ir-llvm",
    "ir-aot",
    "ir-macros",
    "ir-runtime",
];

#[test]
#[ignore = "needs llvm-config-22"]
fn by_path_with_the_systems_llvm() {
    let scratch = with_example(Scratch::new("by-path"));
    // Empty means unset, but the change makes cargo search again: another test may have had another `PATH`.
    printed(scratch.cargo("build").env("IR_LLVM", ""));
    let program = scratch.program("debug");
    printed(&mut detached(&program));

    let (library, _) =
        printed(Command::new("llvm-config-22").args(["--link-shared", "--libfiles"]));
    let library = fs::canonicalize(library.trim()).unwrap();
    assert_contains(&libraries(&program), &[library.to_str().unwrap()]);
}

/// TheDan64/inkwell#320 is a JIT that link-time optimisation removed.
#[test]
#[ignore = "needs git and a release build"]
fn by_git_with_no_llvm_installed_and_lto() {
    let url = format!("file://{}", snapshot().display());
    let manifest = format!(
        "edition = '2024'\n[dependencies]\nir-runtime.git = {url:?}\n[profile.release]\nlto = true"
    );
    let scratch = with_example(Scratch::with_manifest("by-git", &manifest));
    let path = only_rust_and_c(&scratch.path().join("bin"));
    printed(scratch.cargo("build").arg("--release").env("PATH", path));
    let program = scratch.program("release");
    printed(&mut detached(&program));

    let library = format!("{}/lib/libLLVM", sysroot());
    assert_contains(&libraries(&program), &[&library]);
}

#[test]
#[ignore = "needs git"]
fn ahead_of_time_by_git_with_no_llvm_installed() {
    let url = format!("file://{}", snapshot().display());
    let manifest =
        format!("edition = '2024'\n[dependencies]\nir-runtime = {{ git = {url:?}, {ONLY_AOT} }}");
    let scratch = Scratch::with_manifest("by-git-aot", &manifest);
    let path = only_rust_and_c(&scratch.path().join("bin"));
    aot::run_the_manuals_example(&scratch, scratch.cargo("build").env("PATH", path));
}

#[test]
#[ignore = "needs tar and the registry's index"]
fn from_the_unpacked_packages() {
    let (folder, version) = (tempfile::tempdir().unwrap(), env!("CARGO_PKG_VERSION"));
    let mut package = Command::new(env!("CARGO"));
    // Building the example verifies them.
    package.args(["package", "--quiet", "--no-verify", "--allow-dirty"]);
    package.args(CRATES.map(|name| format!("--package={name}")));
    package.arg("--target-dir").arg(folder.path());
    printed(package.current_dir(CHECKOUT));

    let mut manifest =
        format!("edition = '2024'\n[dependencies]\nir-runtime = '{version}'\n[patch.crates-io]\n");
    for name in CRATES {
        let archive = format!("package/{name}-{version}.crate");
        printed(
            Command::new("tar")
                .args(["xf", &archive])
                .current_dir(&folder),
        );
        let root = folder.path().join(format!("{name}-{version}"));
        for file in ["README.md", "LICENSE-APACHE", "LICENSE-MIT"] {
            let original = fs::read(Path::new(CHECKOUT).join(file)).unwrap();
            assert!(
                fs::read(root.join(file)).unwrap() == original,
                "{name}: {file}"
            );
        }
        manifest += &format!("{name}.path = {root:?}\n");
    }
    let program = with_example(Scratch::with_manifest("unpacked", &manifest)).build();
    printed(&mut detached(program));

    let manifest = manifest.replace(
        &format!("'{version}'"),
        &format!("{{ version = '{version}', {ONLY_AOT} }}"),
    );
    let scratch = Scratch::with_manifest("unpacked-aot", &manifest);
    aot::run_the_manuals_example(&scratch, &mut scratch.cargo("build"));
}

pub fn with_example(scratch: Scratch) -> Scratch {
    let readme = fs::read_to_string(Path::new(CHECKOUT).join("README.md")).unwrap();
    let (_, rest) = readme.split_once("```rust\n").unwrap();
    let (example, _) = rest.split_once("```").unwrap();
    assert_contains(example, &["ir!", "assert"]);
    let source = format!("#![forbid(unsafe_code)]\n#![deny(warnings)]\n{example}");
    scratch.write("src/main.rs", source);
    scratch
}

/// A repository of the working tree. It stays in one place, as cargo keeps a clone for each URL.
fn snapshot() -> PathBuf {
    static SNAPSHOT: OnceLock<PathBuf> = OnceLock::new();
    SNAPSHOT.get_or_init(take_snapshot).clone()
}

fn take_snapshot() -> PathBuf {
    let repository = Path::new(env!("CARGO_TARGET_TMPDIR")).join("snapshot.git");
    let git = |line: &str| {
        let mut git = Command::new("git");
        git.env("GIT_DIR", &repository)
            .env("GIT_WORK_TREE", CHECKOUT);
        printed(git.args(line.split(' ')).current_dir(CHECKOUT));
    };
    git("init");
    git("add --all");
    git("-c user.name=test -c user.email= commit --allow-empty --no-gpg-sign --message=Snapshot");
    repository
}

/// A `PATH` of the Rust toolchain and of `folder`, which gets links to the C compiler's programs.
pub fn only_rust_and_c(folder: &Path) -> OsString {
    fs::create_dir(folder).unwrap();
    for name in ["cc", "as", "ld", "ar"] {
        let (program, _) = printed(Command::new("which").arg(name));
        symlink(program.trim(), folder.join(name)).unwrap();
    }
    env::join_paths([folder, Path::new(env!("CARGO")).parent().unwrap()]).unwrap()
}
