//! Data layouts: the `target datalayout` string, and the sizes that follow from it.

mod sizes;
mod string;

pub use sizes::{Sizes, TypeSize};

use ir_model::hash::Map;
use ir_model::{Bytes, Tables};

/// How a target lays out data. Sizes are in bits and alignments in bytes.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Layout {
    /// `E`
    pub big_endian: bool,
    /// Where stack slots live.
    pub alloca_address_space: u32,
    /// Where functions live.
    pub program_address_space: u32,
    /// What `addrspace("G")` means. A variable that names no address space is in 0 all the same.
    pub global_address_space: u32,

    aggregate_align: u64,
    /// Alignments by width.
    integers: Map<u32, u64>,
    floats: Map<u32, u64>,
    vectors: Map<u32, u64>,
    /// By address space.
    pointers: Map<u32, Pointer>,
    names: Map<Bytes, u32>,
}

/// The pointers of one address space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pointer {
    /// The width.
    pub bits: u32,
    /// The width of addresses and offsets.
    pub index_bits: u32,
    /// The alignment in bytes.
    pub align: u64,
}

/// What LLVM assumes of all that a layout string leaves out.
impl Default for Layout {
    fn default() -> Self {
        let pointer = Pointer {
            bits: 64,
            index_bits: 64,
            align: 8,
        };
        Self {
            big_endian: false,
            alloca_address_space: 0,
            program_address_space: 0,
            global_address_space: 0,

            aggregate_align: 1,
            integers: Map::from_iter([(8, 1), (16, 2), (32, 4), (64, 4)]),
            floats: Map::from_iter([(16, 2), (32, 4), (64, 8), (128, 16)]),
            vectors: Map::from_iter([(64, 8), (128, 16)]),
            pointers: Map::from_iter([(0, pointer)]),
            names: Map::default(),
        }
    }
}

impl Layout {
    /// The layout of a typical 64-bit host.
    pub fn host() -> Self {
        let mut layout = Self::default();
        layout.integers.extend([(64, 8), (128, 16)]);
        layout
    }

    /// The layout that a module states. A host's stands in if it states none, or a malformed one.
    pub fn of(tables: &Tables) -> Self {
        let stated = tables.layout.as_ref().filter(|text| !text.bytes.is_empty());
        stated
            .and_then(|text| Self::parse(&text.bytes).ok())
            .unwrap_or_else(Self::host)
    }

    /// The pointers of an address space.
    pub fn pointer(&self, address_space: u32) -> Pointer {
        *self
            .pointers
            .get(&address_space)
            .unwrap_or_else(|| &self.pointers[&0])
    }

    /// What `addrspace("name")` means.
    pub fn address_space_named(&self, name: &[u8]) -> Option<u32> {
        match name {
            b"A" => Some(self.alloca_address_space),
            b"G" => Some(self.global_address_space),
            b"P" => Some(self.program_address_space),
            _ => self.names.get(name).copied(),
        }
    }
}
