//! The flags that opcodes take.

use nanoserde::{DeBin, DeBinErr, SerBin};

macro_rules! flags {
    ($($name:ident $word:literal = $bits:expr;)*) => {
        bitflags::bitflags! {
            /// The words that modify an opcode.
            #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
            pub struct Flags: u32 {
                $(#[doc = concat!("`", $word, "`")] const $name = $bits;)*
            }
        }

        impl Flags {
            /// Every flag, with its word.
            pub const WORDS: &[(&str, Self)] = &[$(($word, Self::$name)),*];
        }
    };
}

flags! {
    // The fast-math flags have the bits that LLVM's C API gives them.
    REASSOC "reassoc" = 1 << 0;
    NNAN "nnan" = 1 << 1;
    NINF "ninf" = 1 << 2;
    NSZ "nsz" = 1 << 3;
    ARCP "arcp" = 1 << 4;
    CONTRACT "contract" = 1 << 5;
    AFN "afn" = 1 << 6;
    FAST "fast" = (1 << 7) - 1;
    NUW "nuw" = 1 << 7;
    NSW "nsw" = 1 << 8;
    EXACT "exact" = 1 << 9;
    DISJOINT "disjoint" = 1 << 10;
    NNEG "nneg" = 1 << 11;
    SAMESIGN "samesign" = 1 << 12;
    INBOUNDS "inbounds" = 1 << 13;
    NUSW "nusw" = 1 << 14;
    VOLATILE "volatile" = 1 << 15;
    WEAK "weak" = 1 << 16;
    INALLOCA "inalloca" = 1 << 17;
    SWIFTERROR "swifterror" = 1 << 18;
    CLEANUP "cleanup" = 1 << 19;
    TAIL "tail" = 1 << 20;
    MUSTTAIL "musttail" = 1 << 21;
    NOTAIL "notail" = 1 << 22;
    // As in `yield?`.
    OPTIONAL "?" = 1 << 23;
    ELEMENTWISE "elementwise" = 1 << 24;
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
