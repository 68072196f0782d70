//! What Rust calls in a module and what the module calls in Rust, by name and without addresses.

use nanoserde::{DeBin, SerBin};

/// The boundary between a module and its Rust side.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Interface {
    /// The function behind each wrapper, in the order of the table of addresses.
    pub entries: Vec<Entry>,
    /// The functions that the proof of safety covers.
    pub proved: Vec<String>,
    /// The declarations that have a Rust function or static behind them.
    pub hosts: Vec<String>,
}

/// A function that Rust calls.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Entry {
    /// Its name in the IR.
    pub name: String,
    /// The indices of the parameters that Rust borrows exclusively.
    pub exclusive: Vec<u32>,
}

impl Interface {
    /// The byte string that the expansion carries.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.serialize_bin()
    }

    /// The inverse of [`to_bytes`](Self::to_bytes).
    ///
    /// # Panics
    ///
    /// If the bytes come from elsewhere.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::deserialize_bin(bytes).expect("one version of ir-model writes and reads an interface")
    }
}
