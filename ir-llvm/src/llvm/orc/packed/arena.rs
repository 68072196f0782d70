//! Gives each module a part of a region.
//!
//! Code takes whole pages, which are writable only while their module is being linked. At all other
//! times they are executable, also when free, so the kernel counts a region's code as one mapping.

use std::ffi::c_int;
use std::ops::Range;
use std::ptr;
use std::sync::Mutex;

use libc::{PROT_EXEC, PROT_READ, PROT_WRITE};

use super::free_list::FreeList;
use super::region::{Region, page_size};
use super::unwind::{BYTES_PER_ENTRY, SearchTable};
use crate::llvm::orc::lock;

/// How much code a region holds, and how much data, unless one module needs more.
const USUAL_BYTES: usize = 64 << 20;
/// Keeps the variables of two modules out of one cache line.
const DATA_ALIGNMENT: usize = 64;

static ARENAS: Mutex<Vec<Arena>> = Mutex::new(Vec::new());

/// A region, and what is free in it.
struct Arena {
    text: FreeList,
    data: FreeList,
    table: SearchTable,
}

/// The memory of one module. Its code and data are within 2 GiB of each other.
pub(in crate::llvm::orc) struct Allocation {
    arena: usize,
    pub(super) text: Range<usize>,
    pub(super) data: Range<usize>,
    table: SearchTable,
}

impl Allocation {
    /// Writable memory, with room in the unwinder's table for `frames` functions.
    pub(super) fn new(text_bytes: usize, data_bytes: usize, frames: usize) -> Option<Self> {
        let text_bytes = text_bytes.max((frames + 1) * BYTES_PER_ENTRY);
        let text_bytes = text_bytes.next_multiple_of(page_size());
        let data_bytes = data_bytes.max(1).next_multiple_of(DATA_ALIGNMENT);
        let memory = loop {
            if let Some(memory) = Self::find(text_bytes, data_bytes) {
                break memory;
            }
            // This takes the dynamic loader's lock, so ours must not be held.
            let capacity = |bytes: usize| bytes.next_power_of_two().max(USUAL_BYTES);
            let region = Region::new(capacity(text_bytes), capacity(data_bytes))?;
            protect(&region.text, PROT_READ | PROT_EXEC).then_some(())?;
            lock(&ARENAS).push(Arena {
                text: FreeList::new(region.text),
                data: FreeList::new(region.data),
                table: region.table,
            });
        };
        protect(&memory.text, PROT_READ | PROT_WRITE).then_some(memory)
    }

    fn find(text_bytes: usize, data_bytes: usize) -> Option<Self> {
        let mut arenas = lock(&ARENAS);
        arenas.iter_mut().enumerate().find_map(|(index, arena)| {
            let text = arena.text.allocate(text_bytes)?;
            let Some(data) = arena.data.allocate(data_bytes) else {
                arena.text.free(text);
                return None;
            };
            arena.table.cover(&text);
            Some(Self {
                arena: index,
                text,
                data,
                table: arena.table,
            })
        })
    }

    /// Makes the code executable and shows it to the unwinder. Returns whether both worked.
    ///
    /// # Safety
    /// Each of `eh_frames` is the address of a linked `.eh_frame` section in this memory.
    pub(super) unsafe fn seal(&self, eh_frames: &[usize]) -> bool {
        #[cfg(target_arch = "aarch64")]
        {
            unsafe extern "C" {
                fn __clear_cache(start: usize, end: usize);
            }
            // SAFETY: the range is mapped.
            unsafe { __clear_cache(self.text.start, self.text.end) };
        }
        // SAFETY: as the caller says.
        protect(&self.text, PROT_READ | PROT_EXEC)
            && unsafe { self.table.fill(&self.text, eh_frames) }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        self.table.clear(&self.text);
        discard(&self.text);
        let arena = &mut lock(&ARENAS)[self.arena];
        arena.text.free(self.text.clone());
        // Data shares pages, so only those that are now wholly free go back to the system.
        let (free, page) = (arena.data.free(self.data.clone()), page_size());
        let start = (self.data.start / page).max(free.start.div_ceil(page));
        let end = self.data.end.div_ceil(page).min(free.end / page);
        discard(&(start * page..end * page));
    }
}

fn protect(pages: &Range<usize>, protection: c_int) -> bool {
    let start = ptr::with_exposed_provenance_mut(pages.start);
    // SAFETY: this file passes only pages of a region in which no code can be running.
    unsafe { libc::mprotect(start, pages.len(), protection) == 0 }
}

fn discard(pages: &Range<usize>) {
    if !pages.is_empty() {
        let start = ptr::with_exposed_provenance_mut(pages.start);
        // SAFETY: this file passes only pages of a region that nothing uses.
        unsafe { libc::madvise(start, pages.len(), libc::MADV_DONTNEED) };
    }
}
