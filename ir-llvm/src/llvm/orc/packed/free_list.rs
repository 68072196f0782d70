//! The unused parts of a range of addresses.

use std::collections::BTreeSet;
use std::ops::Range;

/// A best-fit allocator that joins neighbouring free ranges. Each operation is logarithmic.
#[derive(Default)]
pub(super) struct FreeList {
    /// The start and the end of each free range.
    by_start: BTreeSet<(usize, usize)>,
    /// The length and the start of each.
    by_length: BTreeSet<(usize, usize)>,
}

impl FreeList {
    pub(super) fn new(range: Range<usize>) -> Self {
        let mut list = Self::default();
        list.insert(range);
        list
    }

    /// Takes the start of the shortest free range that is long enough.
    pub(super) fn allocate(&mut self, length: usize) -> Option<Range<usize>> {
        let &(_, start) = self.by_length.range((length, 0)..).next()?;
        let end = self.remove(start)?;
        self.insert(start + length..end);
        Some(start..start + length)
    }

    /// Gives the whole free range that `range` has become part of.
    pub(super) fn free(&mut self, mut range: Range<usize>) -> Range<usize> {
        range.end = self.remove(range.end).unwrap_or(range.end);
        if let Some(&(start, end)) = self.by_start.range(..(range.start, 0)).next_back()
            && end == range.start
        {
            self.remove(start);
            range.start = start;
        }
        self.insert(range.clone());
        range
    }

    fn insert(&mut self, range: Range<usize>) {
        if !range.is_empty() {
            self.by_start.insert((range.start, range.end));
            self.by_length.insert((range.len(), range.start));
        }
    }

    /// Removes the free range that begins at `start`, and gives its end.
    fn remove(&mut self, start: usize) -> Option<usize> {
        let &(_, end) = self.by_start.range((start, 0)..(start + 1, 0)).next()?;
        self.by_start.remove(&(start, end));
        self.by_length.remove(&(end - start, start));
        Some(end)
    }
}

#[test]
fn freed_ranges_are_reused_and_joined() {
    let mut list = FreeList::new(0..100);
    let [a, b, c] = [30, 10, 40].map(|length| list.allocate(length).unwrap());
    assert_eq!(list.allocate(21), None);
    assert_eq!(list.free(b), 30..40);
    assert_eq!(list.allocate(5), Some(30..35));
    assert_eq!(list.free(a), 0..30);
    assert_eq!(list.free(c), 35..100);
    assert_eq!(list.free(30..35), 0..100);
}
