//! A region's `.eh_frame_hdr`: the sorted table in which an unwinder finds a function's frame
//! description (FDE). The Linux Standard Base specifies the format.
//!
//! Unwinders search it without a lock while modules come and go. That is sound because every
//! [`BYTES_PER_ENTRY`] of code own one entry, and a module's entries only ever hold addresses in its
//! own pages. So, whatever state they are in, they are on the right side of any other module's code.

use std::mem::offset_of;
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicI32, Ordering};

use crate::sort;

/// A module with smaller functions than this reserves pages that it never touches.
pub(super) const BYTES_PER_ENTRY: usize = 256;

/// A signed 32-bit offset from where it is stored.
const PCREL_SDATA4: u8 = 0x1b;
const UDATA4: u8 = 0x03;
/// A signed 32-bit offset from the start of `.eh_frame_hdr`.
const DATAREL_SDATA4: u8 = 0x3b;

/// An `.eh_frame` whose one FDE covers no code, then an `.eh_frame_hdr` up to its entries.
#[repr(C)]
pub(super) struct Header {
    cie: [u8; 20],
    /// What unused entries refer to.
    empty_fde: [u32; 5],
    terminator: u32,
    version_and_encodings: [u8; 4],
    eh_frame: i32,
    count: i32,
}

impl Header {
    /// Where `.eh_frame_hdr` starts.
    pub(super) const START: usize = offset_of!(Self, version_and_encodings);

    pub(super) const EMPTY: Self = Self {
        // Length, id, version, augmentation, alignment factors, return column, address encoding.
        cie: *b"\x10\0\0\0\0\0\0\0\x01zR\0\x01\x78\x10\x01\x1b\0\0\0",
        // Length, distance back to the CIE, start, size, no instructions.
        empty_fde: [16, 24, 0, 0, 0],
        terminator: 0,
        version_and_encodings: [1, PCREL_SDATA4, UDATA4, DATAREL_SDATA4],
        eh_frame: -(offset_of!(Self, eh_frame) as i32),
        count: 0,
    };
}

#[derive(Clone, Copy)]
pub(super) struct SearchTable {
    /// The address of the [`Header`].
    header: usize,
    /// The address of the code that owns the first entry.
    text: usize,
}

impl SearchTable {
    pub(super) fn bytes_for(text_bytes: usize) -> usize {
        text_bytes / BYTES_PER_ENTRY * size_of::<[i32; 2]>()
    }

    /// # Safety
    /// A writable [`Header`] is at `header` for good, followed by an entry for each part of the code
    /// at `text`. The methods are given only pages of that code.
    pub(super) unsafe fn new(header: usize, text: usize) -> Self {
        Self { header, text }
    }

    /// Extends the table over newly allocated pages. They follow or are among those that it covers,
    /// and one thread at a time calls this.
    pub(super) fn cover(self, pages: &Range<usize>) {
        self.clear(pages);
        let count = self.word(offset_of!(Header, count));
        count.fetch_max(self.entries(pages).end as i32, Ordering::Release);
    }

    pub(super) fn clear(self, pages: &Range<usize>) {
        for index in self.entries(pages) {
            self.set(index, self.text + index * BYTES_PER_ENTRY, self.empty_fde());
        }
    }

    /// Lists the functions in `pages`, unless their descriptions are not as LLVM writes them.
    ///
    /// # Safety
    /// Each of `eh_frames` is the address of a linked `.eh_frame` section in `pages`.
    pub(super) unsafe fn fill(self, pages: &Range<usize>, eh_frames: &[usize]) -> bool {
        // The first entry stops a search from ending in the previous module, which may be going.
        let mut functions = vec![(pages.start, 0, self.empty_fde())];
        for &section in eh_frames {
            // SAFETY: as the caller says.
            functions.extend(unsafe { descriptions(section) });
        }
        sort::by(&mut functions, Ord::cmp);
        let entries = self.entries(pages);
        let is_inside = |(start, ..): &(usize, u32, usize)| pages.contains(start);
        if functions.len() > entries.len() || !functions.iter().all(is_inside) {
            return false;
        }
        functions.resize(entries.len(), (pages.end, 0, self.empty_fde()));
        for (index, (start, _, fde)) in entries.zip(functions) {
            self.set(index, start, fde);
        }
        true
    }

    fn entries(self, pages: &Range<usize>) -> Range<usize> {
        (pages.start - self.text) / BYTES_PER_ENTRY..(pages.end - self.text) / BYTES_PER_ENTRY
    }

    fn empty_fde(self) -> usize {
        self.header + offset_of!(Header, empty_fde)
    }

    fn set(self, index: usize, function: usize, fde: usize) {
        let entry = size_of::<Header>() + index * size_of::<[i32; 2]>();
        let relative = |address: usize| address.wrapping_sub(self.header + Header::START) as i32;
        self.word(entry)
            .store(relative(function), Ordering::Relaxed);
        self.word(entry + 4).store(relative(fde), Ordering::Relaxed);
    }

    fn word(self, offset: usize) -> &'static AtomicI32 {
        // SAFETY: the table is mapped for good, and Rust accesses it only through here.
        unsafe { AtomicI32::from_ptr(ptr::with_exposed_provenance_mut(self.header + offset)) }
    }
}

/// The start and the size of each function in an `.eh_frame`, and the address of its FDE.
///
/// # Safety
/// `record` is the address of such a section, which RuntimeDyld has terminated.
unsafe fn descriptions(mut record: usize) -> Vec<(usize, u32, usize)> {
    // SAFETY: only the records' own fields are read.
    let word = |address| unsafe { ptr::with_exposed_provenance::<u32>(address).read_unaligned() };
    let mut functions = Vec::new();
    while let length @ 1.. = word(record) {
        let is_cie = word(record + 4) == 0;
        if !is_cie {
            let start = (record + 8).wrapping_add_signed(word(record + 8) as i32 as isize);
            functions.push((start, word(record + 12), record));
        }
        record += 4 + length as usize;
    }
    functions
}
