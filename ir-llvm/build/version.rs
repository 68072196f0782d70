//! The two versions of LLVM in a build: that of the bindings, and that of the linked library.

use std::ops::RangeInclusive;

use crate::has_feature;

/// The major versions that have a feature.
pub const MAJORS: RangeInclusive<u32> = 19..=23;

/// Sets `cfg(llvm_at_least = "N")` for each version up to that of the linked library.
pub fn declare(linked: u32) {
    for major in MAJORS {
        println!("cargo::rustc-check-cfg=cfg(llvm_at_least, values(\"{major}\"))");
        if major <= linked {
            println!("cargo::rustc-cfg=llvm_at_least=\"{major}\"");
        }
    }
}

/// The version that the features choose for inkwell, or what is wrong with them.
pub fn of_bindings() -> Result<u32, String> {
    let on: Vec<_> = MAJORS
        .filter(|major| has_feature(&format!("LLVM{major}_1")))
        .collect();
    match on[..] {
        [major] => Ok(major),
        [] => Err(format!(
            "no LLVM version is chosen: keep the default features, or turn on one of {}",
            features(MAJORS)
        )),
        _ => Err(format!(
            "only one LLVM version can be chosen, but these features are on: {}\n\
             the default features include `llvm22-1`, which also serves LLVM 23; \
             for another version, set `default-features = false`",
            features(on)
        )),
    }
}

fn features(majors: impl IntoIterator<Item = u32>) -> String {
    let feature = |major| format!("`llvm{major}-1`");
    Vec::from_iter(majors.into_iter().map(feature)).join(", ")
}
