//! Address space that the dynamic loader takes for a shared library.
//!
//! An unwinder asks the loader which library holds an address, and then searches that library's
//! `.eh_frame_hdr`. So a region is loaded as a library that is all zeros but for that header. The
//! other way, `__register_frame`, makes every panic in the process walk a list of all modules with
//! libgcc 12 and older.

use std::ffi::CString;
use std::fs::{self, File};
use std::io::Write;
use std::mem::{self, offset_of};
use std::ops::Range;
use std::os::fd::{FromRawFd, IntoRawFd};
use std::{ptr, slice};

use libc::{Elf64_Ehdr, Elf64_Phdr};

use super::unwind::{self, SearchTable};

/// Code reaches its data by signed 32-bit offsets, to which it may add a constant.
const MOST_BYTES: usize = 0x7000_0000;

const DT_NULL: usize = 0;
const DT_STRTAB: usize = 5;
const DT_SYMTAB: usize = 6;
const DT_STRSZ: usize = 10;

/// Writable zeros, which are never unmapped. Pages that are not touched cost nothing.
pub(super) struct Region {
    pub(super) table: SearchTable,
    pub(super) text: Range<usize>,
    pub(super) data: Range<usize>,
}

/// The library's file. It has no padding.
#[repr(C)]
struct Image {
    header: Elf64_Ehdr,
    segments: [Elf64_Phdr; 4],
    dynamic: [[usize; 2]; 4],
    /// Serves as an empty table of symbols, and of strings.
    zeros: [u8; 24],
    /// The entries of the search table follow it in memory.
    unwind: unwind::Header,
}

pub(super) fn page_size() -> usize {
    // SAFETY: `sysconf` has no preconditions.
    unsafe { libc::sysconf(libc::_SC_PAGESIZE) as usize }
}

impl Region {
    /// `None` if it would be too large or the system refuses, as it does without `/proc`.
    pub(super) fn new(text_bytes: usize, data_bytes: usize) -> Option<Self> {
        let table_bytes = SearchTable::bytes_for(text_bytes);
        let text = (size_of::<Image>() + table_bytes).next_multiple_of(page_size());
        let data = text + text_bytes;
        let end = (data + data_bytes).next_multiple_of(page_size());
        if end > MOST_BYTES {
            return None;
        }
        let base = load(&Image::new(end, table_bytes))?;
        // SAFETY: the loader has mapped these bytes for us alone, and writable.
        unsafe {
            // With huge pages, the first small module would take megabytes.
            let start = ptr::with_exposed_provenance_mut(base);
            libc::madvise(start, end, libc::MADV_NOHUGEPAGE);
            // Linux joins the parts of a mapping again only if it was written to before it was split.
            start.cast::<u8>().add(data).write_volatile(0);
            Some(Self {
                table: SearchTable::new(base + offset_of!(Image, unwind), base + text),
                text: base + text..base + data,
                data: base + data..base + end,
            })
        }
    }
}

impl Image {
    fn new(memory_bytes: usize, table_bytes: usize) -> Self {
        let segment = |p_type, offset: usize, in_file: usize, in_memory: usize| Elf64_Phdr {
            p_type,
            p_flags: libc::PF_R | libc::PF_W,
            p_offset: offset as u64,
            p_vaddr: offset as u64,
            p_paddr: offset as u64,
            p_filesz: in_file as u64,
            p_memsz: in_memory as u64,
            p_align: if offset == 0 { page_size() as u64 } else { 4 },
        };
        let (dynamic, zeros) = (offset_of!(Self, dynamic), offset_of!(Self, zeros));
        let hdr = offset_of!(Self, unwind) + unwind::Header::START;
        let hdr_bytes = size_of::<Self>() - hdr;
        Self {
            header: Elf64_Ehdr {
                // 64 bits, little-endian, version 1.
                e_ident: *b"\x7fELF\x02\x01\x01\0\0\0\0\0\0\0\0\0",
                e_type: libc::ET_DYN,
                e_machine: if cfg!(target_arch = "x86_64") {
                    libc::EM_X86_64
                } else {
                    libc::EM_AARCH64
                },
                e_version: libc::EV_CURRENT,
                e_phoff: offset_of!(Self, segments) as u64,
                e_ehsize: size_of::<Elf64_Ehdr>() as u16,
                e_phentsize: size_of::<Elf64_Phdr>() as u16,
                e_phnum: 4,
                // SAFETY: the header holds only integers.
                ..unsafe { mem::zeroed() }
            },
            segments: [
                segment(libc::PT_LOAD, 0, size_of::<Self>(), memory_bytes),
                segment(libc::PT_DYNAMIC, dynamic, zeros - dynamic, zeros - dynamic),
                segment(
                    libc::PT_GNU_EH_FRAME,
                    hdr,
                    hdr_bytes,
                    hdr_bytes + table_bytes,
                ),
                // Without this the loader would make every stack executable.
                segment(libc::PT_GNU_STACK, 0, 0, 0),
            ],
            dynamic: [
                [DT_SYMTAB, zeros],
                [DT_STRTAB, zeros],
                [DT_STRSZ, 1],
                [DT_NULL, 0],
            ],
            zeros: [0; 24],
            unwind: unwind::Header::EMPTY,
        }
    }
}

/// Loads the library from a file in memory, and gives its address.
fn load(image: &Image) -> Option<usize> {
    // A debugger opens the same path, and `self` would be the debugger.
    let process = fs::read_link("/proc/self").ok()?;
    // SAFETY: the descriptor is new, `Image` has no padding, and the library has no code to run. A
    // link map starts with its library's address.
    unsafe {
        let descriptor = libc::memfd_create(c"ir-jit".as_ptr(), libc::MFD_CLOEXEC);
        let mut file = (descriptor >= 0).then(|| File::from_raw_fd(descriptor))?;
        let bytes = slice::from_raw_parts(ptr::from_ref(image).cast(), size_of::<Image>());
        file.write_all(bytes).ok()?;
        let path = CString::new(format!("/proc/{}/fd/{descriptor}", process.display())).ok()?;
        // The loader knows a library by its path, so the descriptor stays open to keep that unique.
        if !libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_NOLOAD).is_null() {
            _ = file.into_raw_fd();
            return None;
        }
        let library = libc::dlopen(path.as_ptr(), libc::RTLD_NOW);
        if library.is_null() {
            return None;
        }
        _ = file.into_raw_fd();
        let mut map: *const usize = ptr::null();
        (libc::dlinfo(library, libc::RTLD_DI_LINKMAP, (&raw mut map).cast()) == 0).then(|| *map)
    }
}
