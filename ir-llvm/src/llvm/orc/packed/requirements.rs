//! Reads ELF objects to learn how much memory they need, and whether RuntimeDyld links them correctly.

use std::ffi::CStr;

use ir_model::hash::Set;
use libc::{Elf64_Ehdr, Elf64_Shdr, Elf64_Sym};

use super::region::page_size;
use crate::llvm::is_section_bound;

const SHT_SYMTAB: u32 = 2;
const SHT_RELA: u32 = 4;
const SHF_WRITE: u64 = 0x1;
const SHF_ALLOC: u64 = 0x2;
const SHF_EXECINSTR: u64 = 0x4;
const SHF_TLS: u64 = 0x400;
const SHN_UNDEF: u16 = 0;
const SHN_LORESERVE: u16 = 0xff00;
const SHN_COMMON: u16 = 0xfff2;
const STB_WEAK: u8 = 2;
const STT_GNU_IFUNC: u8 = 10;

/// The most that RuntimeDyld adds for one relocation: a stub of up to 20 bytes, and a GOT entry.
const STUB_BYTES: usize = 32;
/// The most that it adds to a section besides stubs, such as the terminator of `.eh_frame`.
const PADDING_BYTES: usize = 32;

/// Relocations that reach any address, and those that reach only the module's own memory.
const RELOCATIONS: [&[u32]; 2] = if cfg!(target_arch = "x86_64") {
    // R_X86_64_{64, PLT32, GOTPCREL, PC64, GOTPCRELX, REX_GOTPCRELX}, and R_X86_64_PC32
    [&[1, 4, 9, 24, 41, 42], &[2]]
} else {
    // R_AARCH64_{ABS64, PREL64, JUMP26, CALL26, ADR_GOT_PAGE, LD64_GOT_LO12_NC}, and
    // R_AARCH64_{PREL32, ADR_PREL_PG_HI21, ADD_ABS_LO12_NC, LDST*_ABS_LO12_NC}
    [
        &[257, 260, 282, 283, 311, 312],
        &[261, 275, 277, 278, 284, 285, 286, 299],
    ]
};

/// What the objects of one module need. Each number is an upper bound.
#[derive(Default)]
pub(super) struct Requirements<'a> {
    /// Code and constants.
    pub(super) text_bytes: usize,
    pub(super) data_bytes: usize,
    /// Functions with unwind information.
    pub(super) frames: usize,
    weak_imports: Set<&'a [u8]>,
}

impl<'a> Requirements<'a> {
    /// `None` if an object has anything unusual, as inline assembly can.
    pub(super) fn of(objects: &'a [Vec<u8>]) -> Option<Self> {
        let mut survey = Self::default();
        for object in objects {
            survey.add_object(&Elf::parse(object)?)?;
        }
        Some(survey)
    }

    pub(super) fn is_weak_import(&self, name: &str) -> bool {
        self.weak_imports.contains(name.as_bytes())
    }

    fn add_object(&mut self, elf: &Elf<'a>) -> Option<()> {
        for section in &elf.sections {
            match section.sh_type {
                SHT_SYMTAB => self.add_symbols(elf, section)?,
                SHT_RELA => self.add_relocations(elf, section)?,
                _ if section.sh_flags & SHF_ALLOC != 0 => self.add_section(elf, section)?,
                _ => {}
            }
        }
        Some(())
    }

    fn add_section(&mut self, elf: &Elf<'a>, section: &Elf64_Shdr) -> Option<()> {
        let has = |flags| section.sh_flags & flags == flags;
        let alignment = section.sh_addralign as usize;
        if has(SHF_TLS)
            || has(SHF_WRITE | SHF_EXECINSTR)
            || alignment > page_size()
            || elf.name(section)? == b".got"
        {
            return None;
        }
        let size = u32::try_from(section.sh_size).ok()? as usize;
        *self.bytes_for(section) += size + alignment + PADDING_BYTES;
        Some(())
    }

    fn add_symbols(&mut self, elf: &Elf<'a>, table: &Elf64_Shdr) -> Option<()> {
        for symbol in elf.entries::<Elf64_Sym>(table)? {
            if symbol.st_shndx == SHN_COMMON || symbol.st_info & 0xf == STT_GNU_IFUNC {
                return None;
            }
            if symbol.st_shndx != SHN_UNDEF || symbol.st_info >> 4 != STB_WEAK {
                continue;
            }
            // JITLink defines the bounds of sections. Strong ones are missing here, which also
            // leaves the module to it.
            let name = elf.string(table.sh_link as usize, symbol.st_name)?;
            if !is_section_bound(name) {
                self.weak_imports.insert(name);
            }
        }
        Some(())
    }

    fn add_relocations(&mut self, elf: &Elf<'a>, table: &Elf64_Shdr) -> Option<()> {
        let target = elf.sections.get(table.sh_info as usize)?;
        if target.sh_flags & SHF_ALLOC == 0 {
            return Some(());
        }
        let symbols = elf.contents(elf.sections.get(table.sh_link as usize)?)?;
        let [far, near] = RELOCATIONS;
        let mut count = 0;
        for [_offset, info, _addend] in elf.entries::<[u64; 3]>(table)? {
            let (index, kind) = ((info >> 32) as usize, info as u32);
            let symbol: Elf64_Sym = read(symbols.get(index * size_of::<Elf64_Sym>()..)?)?;
            let is_own = (SHN_UNDEF + 1..SHN_LORESERVE).contains(&symbol.st_shndx);
            if !(far.contains(&kind) || is_own && near.contains(&kind)) {
                return None;
            }
            count += 1;
        }
        // Stubs follow their section, and the GOT is among the constants.
        self.text_bytes += count * STUB_BYTES;
        if target.sh_flags & SHF_WRITE != 0 {
            self.data_bytes += count * STUB_BYTES;
        }
        // Each frame description has a relocation for its function.
        if elf.name(target)? == b".eh_frame" {
            self.frames += count;
        }
        Some(())
    }

    fn bytes_for(&mut self, section: &Elf64_Shdr) -> &mut usize {
        match section.sh_flags & SHF_WRITE {
            0 => &mut self.text_bytes,
            _ => &mut self.data_bytes,
        }
    }
}

/// A 64-bit object for this machine.
struct Elf<'a> {
    bytes: &'a [u8],
    sections: Vec<Elf64_Shdr>,
    /// The index of the section that holds the names of sections.
    names: usize,
}

impl<'a> Elf<'a> {
    fn parse(bytes: &'a [u8]) -> Option<Self> {
        let header: Elf64_Ehdr = read(bytes)?;
        let sections = records(bytes.get(header.e_shoff as usize..)?);
        // The count is zero if there are too many for the header.
        (header.e_shnum > 0).then(|| Self {
            bytes,
            sections: sections.take(header.e_shnum.into()).collect(),
            names: header.e_shstrndx.into(),
        })
    }

    fn contents(&self, section: &Elf64_Shdr) -> Option<&'a [u8]> {
        let rest = self.bytes.get(section.sh_offset as usize..)?;
        rest.get(..section.sh_size as usize)
    }

    fn entries<T: Record>(&self, table: &Elf64_Shdr) -> Option<impl Iterator<Item = T>> {
        self.contents(table).map(records)
    }

    fn string(&self, table: usize, offset: u32) -> Option<&'a [u8]> {
        let strings = self.contents(self.sections.get(table)?)?;
        let string = CStr::from_bytes_until_nul(strings.get(offset as usize..)?);
        Some(string.ok()?.to_bytes())
    }

    fn name(&self, section: &Elf64_Shdr) -> Option<&'a [u8]> {
        self.string(self.names, section.sh_name)
    }
}

/// # Safety
/// The type holds only integers, so any bytes are a value of it.
unsafe trait Record {}
// SAFETY: ELF's records hold only integers.
unsafe impl Record for Elf64_Ehdr {}
// SAFETY: as above.
unsafe impl Record for Elf64_Shdr {}
// SAFETY: as above.
unsafe impl Record for Elf64_Sym {}
// SAFETY: as above. This one is a relocation.
unsafe impl Record for [u64; 3] {}

fn read<T: Record>(bytes: &[u8]) -> Option<T> {
    // SAFETY: there are enough bytes, and any are a `T`.
    (bytes.len() >= size_of::<T>()).then(|| unsafe { bytes.as_ptr().cast::<T>().read_unaligned() })
}

fn records<T: Record>(bytes: &[u8]) -> impl Iterator<Item = T> {
    bytes.chunks_exact(size_of::<T>()).filter_map(read)
}
