//! Turns the version feature into `cfg(llvm_at_least = "N")`.

use std::env;

/// The major versions that have a feature.
const MAJORS: [u32; 4] = [19, 20, 21, 22];

/// Sets the cfg for each version up to the chosen one, or says what is wrong with the features.
pub fn declare() -> Result<(), String> {
    let chosen = chosen()?;
    for major in MAJORS {
        println!("cargo::rustc-check-cfg=cfg(llvm_at_least, values(\"{major}\"))");
        if major <= chosen {
            println!("cargo::rustc-cfg=llvm_at_least=\"{major}\"");
        }
    }
    Ok(())
}

fn chosen() -> Result<u32, String> {
    let is_on = |major: &u32| env::var_os(format!("CARGO_FEATURE_LLVM{major}_1")).is_some();
    let on: Vec<_> = MAJORS.into_iter().filter(is_on).collect();
    match on[..] {
        [major] => Ok(major),
        [] => Err(format!(
            "no LLVM version is chosen: keep the default features, or turn on one of {}",
            features(&MAJORS)
        )),
        _ => Err(format!(
            "only one LLVM version can be chosen, but these features are on: {}\n\
             the default features include `llvm22-1`; for another version, set `default-features = false`",
            features(&on)
        )),
    }
}

fn features(majors: &[u32]) -> String {
    let feature = |major| format!("`llvm{major}-1`");
    majors.iter().map(feature).collect::<Vec<_>>().join(", ")
}
