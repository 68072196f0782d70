//! The error for a build that finds no LLVM to link: what there is instead, and what to run.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::path::Path;
use std::process::Command;

use crate::config::run;
use crate::find::{Search, shared_library};
use crate::version::MAJORS;
use crate::{cargo_variable, is_cross_build};

/// The versions that are worth naming if they are installed.
const PLAUSIBLE: RangeInclusive<u32> = 10..=30;

pub fn not_found(search: &Search) -> String {
    let everywhere = Search {
        majors: PLAUSIBLE,
        in_system: true,
        in_toolchain: true,
        ..search.clone()
    };
    let mut lines = vec![what_is_missing(search)];
    lines.extend(what_was_found(&everywhere));
    if is_cross_build() {
        lines.extend(for_cross_build(search));
    } else {
        lines.extend(use_what_was_found(search, &everywhere));
        lines.extend(install(search));
    }
    lines.join("\n")
}

fn what_is_missing(search: &Search) -> String {
    let kind = if search.is_static { "static" } else { "shared" };
    let versions = Vec::from_iter(search.majors.clone().map(|major| major.to_string()));
    let system = match &search.prefixes[..] {
        [] => "on this system".to_owned(),
        prefixes => format!("in {prefixes:?}"),
    };
    let searched = match (search.in_system, search.in_toolchain) {
        _ if is_cross_build() => format!("for the target {} {system}", cargo_variable("TARGET")),
        (true, true) => format!("{system} or in the Rust toolchain"),
        (true, false) if search.is_static => format!("{system}, which `static-llvm` needs"),
        (true, false) => format!("{system} (IR_LLVM=system)"),
        (false, _) => "in the Rust toolchain (IR_LLVM=toolchain)".to_owned(),
    };
    let versions = versions.join(" or ");
    format!("there is no {kind} LLVM {versions} {searched}")
}

/// A line for each version that is installed.
fn what_was_found(everywhere: &Search) -> impl Iterator<Item = String> {
    let configs = (everywhere.configs()).map(|(major, config)| (major, config.0));
    let mut found = BTreeMap::new();
    for (major, path) in configs.chain(everywhere.bare_libraries()) {
        found.entry(major).or_insert(path);
    }
    (found.into_iter()).map(|(major, path)| format!("found LLVM {major}: {}", path.display()))
}

fn use_what_was_found(search: &Search, everywhere: &Search) -> Option<String> {
    let unrestricted = Search {
        majors: search.majors.clone(),
        ..everywhere.clone()
    };
    if unrestricted.find().is_some() {
        return Some("to use what was found, run: unset IR_LLVM".to_owned());
    }
    // llvm-sys needs the headers too.
    let (major, config) = everywhere
        .configs()
        .filter(|(major, _)| MAJORS.contains(major) && !search.majors.contains(major))
        .filter(|(_, config)| {
            let headers = config.folder("--includedir");
            headers.is_ok_and(|folder| folder.join("llvm-c/Target.h").exists())
        })
        .filter(|(_, config)| search.is_static || shared_library(config).is_some())
        .last()?;
    let mut commands = vec![
        format!("cargo add ir-runtime --no-default-features --features llvm{major}-1"),
        format!("cargo add inkwell@0.11 --features llvm{major}-1-prefer-dynamic"),
    ];
    // One that is not on `PATH` has a whole path.
    if let Some(prefix) = config.0.ancestors().nth(2) {
        commands.push(format!("export LLVM_SYS_{major}1_PREFIX={prefix:?}"));
    }
    Some(format!(
        "to use LLVM {major}, run: {}",
        commands.join(" && ")
    ))
}

fn install(search: &Search) -> Vec<String> {
    let major = *search.majors.start();
    let mut lines = vec![format!(
        "to install LLVM {major}, run: {}",
        install_command(major)
    )];
    let triple = cargo_variable("TARGET");
    if triple.ends_with("linux-gnu") && search.in_toolchain {
        let rust = "rustup toolchain install 1.95 && rustup override set 1.95";
        lines.push(format!("to use the LLVM 22 of Rust 1.95, run: {rust}"));
    }
    if triple.contains("windows") && !search.is_static {
        lines.push("on Windows, also turn on the feature `static-llvm`".to_owned());
    }
    lines.push(format!(
        "for an LLVM in a folder of its own, set LLVM_SYS_{major}1_PREFIX to the folder that holds `lib`"
    ));
    lines
}

/// The system's own package, if it has one. Otherwise conda-forge's.
fn install_command(major: u32) -> String {
    let offers = |manager: &str, query: &[&str], package: &str| {
        run(Command::new(Path::new("/usr/bin").join(manager))
            .args(query)
            .arg(package))
        .is_ok()
    };
    let (deb, rpm) = (format!("llvm-{major}-dev"), format!("llvm{major}-devel"));
    match cargo_variable("CARGO_CFG_TARGET_OS").as_str() {
        "macos" => format!("brew install llvm@{major}"),
        "freebsd" => format!("pkg install llvm{major}"),
        "windows" => format!("conda install -c conda-forge llvmdev={major}"),
        _ if offers("apt-cache", &["show"], &deb) => format!("apt-get install {deb}"),
        _ if offers("dnf", &["--cacheonly", "provides"], &rpm) => format!("dnf install {rpm}"),
        _ => format!(
            "conda create -p ~/llvm-{major} -c conda-forge llvmdev={major} \
             && export LLVM_SYS_{major}1_PREFIX=~/llvm-{major}"
        ),
    }
}

fn for_cross_build(search: &Search) -> Vec<String> {
    let major = search.majors.start();
    let contents = if search.is_static {
        "a `bin/llvm-config` that runs here and describes it".to_owned()
    } else {
        format!("its `lib/libLLVM.so.{major}.1`")
    };
    vec![
        "this is a cross build, so it needs an LLVM built for the target; the host's cannot be linked".to_owned(),
        format!("set LLVM_SYS_{major}1_PREFIX to a folder that holds {contents}"),
        format!(
            "to check without one, run: \
             IR_LLVM=none LLVM_SYS_{major}1_PREFIX=\"$(rustc --print sysroot)\" cargo check"
        ),
    ]
}
