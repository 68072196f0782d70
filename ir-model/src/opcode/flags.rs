//! The flags that opcodes take.

use nanoserde::{DeBin, DeBinErr, SerBin};

bitflags::bitflags! {
    /// The words that modify an opcode.
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        // The fast-math flags have the bits that LLVM's C API gives them.
        /// `reassoc`
        const REASSOC = 1 << 0;
        /// `nnan`
        const NNAN = 1 << 1;
        /// `ninf`
        const NINF = 1 << 2;
        /// `nsz`
        const NSZ = 1 << 3;
        /// `arcp`
        const ARCP = 1 << 4;
        /// `contract`
        const CONTRACT = 1 << 5;
        /// `afn`
        const AFN = 1 << 6;
        /// `fast`
        const FAST = (1 << 7) - 1;
        /// `nuw`
        const NUW = 1 << 7;
        /// `nsw`
        const NSW = 1 << 8;
        /// `exact`
        const EXACT = 1 << 9;
        /// `disjoint`
        const DISJOINT = 1 << 10;
        /// `nneg`
        const NNEG = 1 << 11;
        /// `samesign`
        const SAMESIGN = 1 << 12;
        /// `inbounds`
        const INBOUNDS = 1 << 13;
        /// `nusw`
        const NUSW = 1 << 14;
        /// `volatile`
        const VOLATILE = 1 << 15;
        /// `weak`
        const WEAK = 1 << 16;
        /// `inalloca`
        const INALLOCA = 1 << 17;
        /// `swifterror`
        const SWIFTERROR = 1 << 18;
        /// `cleanup`
        const CLEANUP = 1 << 19;
        /// `tail`
        const TAIL = 1 << 20;
        /// `musttail`
        const MUSTTAIL = 1 << 21;
        /// `notail`
        const NOTAIL = 1 << 22;
        /// The `?` of `yield?`.
        const OPTIONAL = 1 << 23;
        /// `elementwise`
        const ELEMENTWISE = 1 << 24;
    }
}

impl Flags {
    /// Each flag as IR spells it.
    pub fn words(self) -> impl Iterator<Item = String> {
        self.iter_names().map(|(name, _)| name.to_lowercase())
    }
}

impl SerBin for Flags {
    fn ser_bin(&self, output: &mut Vec<u8>) {
        self.bits().ser_bin(output);
    }
}

impl DeBin for Flags {
    fn de_bin(offset: &mut usize, bytes: &[u8]) -> Result<Self, DeBinErr> {
        u32::de_bin(offset, bytes).map(Self::from_bits_retain)
    }
}
