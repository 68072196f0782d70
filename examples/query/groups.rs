//! The hash table of `group by`. Compiled code probes and updates it, and calls Rust to add a group.
//!
//! The IR names these fields, so they need no `#[repr(C)]`, and a change of type is a compile error.

/// A key's hash is the high half of its product with this.
pub const MULTIPLIER: i64 = 0x9E37_79B9_7F4A_7C15_u64.cast_signed();

/// The aggregate of one group so far.
#[derive(Clone, Copy, Default)]
pub struct Slot {
    pub is_used: bool,
    pub key: i64,
    pub matches: i64,
    /// The bits of an `i64` or an `f64`.
    pub total: u64,
}

/// Open addressing with linear probing. At most half of the slots are used.
pub struct Groups {
    /// The start of `storage`.
    pub slots: *mut Slot,
    /// One less than its length, which is a power of two.
    pub mask: usize,
    storage: Vec<Slot>,
    len: usize,
    /// The total of no rows.
    neutral: u64,
    /// The only group of a query that has no `group by`.
    pub all: Slot,
}

impl Groups {
    pub fn new(neutral: u64) -> Self {
        let mut storage = vec![Slot::default(); 8];
        Self {
            slots: storage.as_mut_ptr(),
            mask: storage.len() - 1,
            storage,
            len: 0,
            neutral,
            all: Slot::default(),
        }
    }

    /// Adds a group that the table does not have, and gives its slot. Other slots may move.
    pub fn insert(&mut self, key: i64) -> *mut Slot {
        self.len += 1;
        if 2 * self.len > self.storage.len() {
            let larger = vec![Slot::default(); 2 * self.storage.len()];
            self.mask = larger.len() - 1;
            for slot in std::mem::replace(&mut self.storage, larger) {
                if slot.is_used {
                    self.place(slot);
                }
            }
        }
        let at = self.place(Slot {
            is_used: true,
            key,
            matches: 0,
            total: self.neutral,
        });
        self.slots = self.storage.as_mut_ptr();
        self.slots.wrapping_add(at)
    }

    fn place(&mut self, slot: Slot) -> usize {
        let mut at = (slot.key.wrapping_mul(MULTIPLIER).cast_unsigned() >> 32) as usize & self.mask;
        while self.storage[at].is_used {
            at = (at + 1) & self.mask;
        }
        self.storage[at] = slot;
        at
    }

    /// The groups, by their keys.
    pub fn into_sorted(mut self) -> Vec<Slot> {
        self.storage.retain(|slot| slot.is_used);
        self.storage.sort_unstable_by_key(|slot| slot.key);
        self.storage
    }
}
