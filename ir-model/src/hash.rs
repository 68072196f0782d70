//! Hash tables for an unoptimised build, where the standard hasher takes a sixth of all time.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

/// A hash map with the quick hasher.
pub type Map<K, V> = HashMap<K, V, BuildHasherDefault<Multiplier>>;
/// A hash set with the quick hasher.
pub type Set<K> = HashSet<K, BuildHasherDefault<Multiplier>>;

/// An odd number with well-mixed bits: 2^64 over the golden ratio.
const FACTOR: u64 = 0x9E37_79B9_7F4A_7C15;

/// It has no secret seed, as the keys come from the program that is being compiled.
#[derive(Default)]
pub struct Multiplier(u64);

impl Hasher for Multiplier {
    fn write(&mut self, mut bytes: &[u8]) {
        while let [byte, rest @ ..] = bytes {
            self.write_u64(*byte as u64);
            bytes = rest;
        }
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number as u64);
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    /// A product's best bits are its highest, and a table goes by the lowest.
    #[inline(always)]
    fn write_u64(&mut self, number: u64) {
        let product = (self.0 ^ number) as u128 * FACTOR as u128;
        self.0 = product as u64 ^ (product >> 64) as u64;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
