//! Names compiled functions for Linux's `perf`, which reads `/tmp/perf-PID.map`.

use std::fs::OpenOptions;
use std::io::Write;
use std::process;

use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::{Linkage, Module};
use ir_model::hash::Map;

use super::Image;
use crate::boundary::table;
use crate::codegen::prelink::is_emitted;
use crate::llvm::ir::{Unit, Val};

/// The name of each function to announce, and the index of its entry.
pub(in crate::jit) type Functions = Vec<(String, usize)>;

/// Gives each function that the module defines a symbol, and an entry so that its address is known.
pub(in crate::jit) fn list_functions(module: &Module<'_>) -> Functions {
    let (unit, mut functions) = (Unit::of(module), Vec::new());
    for function in module.get_functions().filter(|it| is_emitted(Val::of(it))) {
        if function.get_linkage() == Linkage::Private {
            function.set_linkage(Linkage::Internal);
        }
        if matches!(function.get_name().to_str(), Ok("") | Err(_)) {
            Val::of(&function).set_name(b"unnamed");
        }
        let value = Val::of(&function);
        if value.ty() == unit.context().pointer_type(0) {
            functions.push(value);
        }
    }
    let first = table::append(unit, &functions);
    (functions.into_iter().map(Val::name_text))
        .zip(first..)
        .collect()
}

/// A profile without names is no reason to fail a compile, so errors are ignored.
pub(in crate::jit) fn announce(objects: &[Vec<u8>], image: &Image, functions: &Functions) {
    if !cfg!(target_os = "linux") || functions.is_empty() {
        return;
    }
    let sizes: Map<_, _> = objects
        .iter()
        .filter_map(|object| symbol_sizes(object))
        .flatten()
        .collect();
    let line = |(name, entry): &(String, usize)| {
        // SAFETY: `list_functions` added this entry.
        let address = unsafe { image.entry(*entry) };
        Some(format!(
            "{address:x} {:x} {}\n",
            sizes.get(name)?,
            name.escape_debug()
        ))
    };
    let lines: String = functions.iter().filter_map(line).collect();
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
