//! Safe types over what inkwell lacks. No other module names `llvm_sys`.

mod bind;
pub(crate) mod diagnostics;
pub(crate) mod exit;
pub(crate) mod ir;
pub(crate) mod orc;
mod rewrite;
pub(crate) mod target;
pub(crate) mod upgrade;
mod walk;

/// Whether a linker defines this name as the start or the end of a section, on ELF or on Mach-O.
pub(crate) fn is_section_bound(name: &[u8]) -> bool {
    let prefixes: [&[u8]; 3] = [b"__start_", b"__stop_", b"\x01section$"];
    prefixes.iter().any(|prefix| name.starts_with(prefix))
}
