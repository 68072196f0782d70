//! Names compiled functions for Linux's `perf`, which reads `/tmp/perf-PID.map`.

use std::collections::HashMap;
use std::fs::OpenOptions;
use std::io::Write;
use std::process;

use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::{Linkage, Module};

use crate::llvm::ir::Val;

/// Makes sure that each function the module defines has a symbol, and lists them.
pub(super) fn name_functions(module: &Module<'_>) -> Vec<String> {
    let mut names = Vec::new();
    for function in module.get_functions() {
        if function.count_basic_blocks() == 0
            || function.get_linkage() == Linkage::AvailableExternally
        {
            continue;
        }
        if function.get_linkage() == Linkage::Private {
            function.set_linkage(Linkage::Internal);
        }
        if matches!(function.get_name().to_str(), Ok("") | Err(_)) {
            Val::of(&function).set_name(b"unnamed");
        }
        names.push(Val::of(&function).name_text());
    }
    names
}

/// A profile without names is no reason to fail a compile, so errors are ignored.
pub(super) fn announce<'a>(objects: &[Vec<u8>], functions: impl Iterator<Item = (&'a str, usize)>) {
    if !cfg!(target_os = "linux") {
        return;
    }
    let sizes: HashMap<_, _> = objects
        .iter()
        .filter_map(|object| symbol_sizes(object))
        .flatten()
        .collect();
    let line = |(name, address): (&str, usize)| {
        Some(format!(
            "{address:x} {:x} {}\n",
            sizes.get(name)?,
            name.escape_debug()
        ))
    };
    let lines: String = functions.filter_map(line).collect();
    let mut options = OpenOptions::new();
    // Anyone can put a link in `/tmp`.
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::custom_flags(&mut options, libc::O_NOFOLLOW);
    let map = options
        .create(true)
        .append(true)
        .open(format!("/tmp/perf-{}.map", process::id()));
    _ = map.and_then(|mut map| map.write_all(lines.as_bytes()));
}

fn symbol_sizes(object: &[u8]) -> Option<Vec<(String, u64)>> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(object, "object");
    let file = buffer.create_binary_file(None).ok()?;
    let mut symbols = file.get_symbols()?;
    let mut sizes = Vec::new();
    while let Some(symbol) = symbols.next_symbol() {
        if let Some(name) = symbol.get_name() {
            sizes.push((name.to_string_lossy().into_owned(), symbol.get_size()));
        }
    }
    Some(sizes)
}
