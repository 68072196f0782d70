//! Stable sorts that share one copy of the standard library's.
//!
//! `slice::sort_by` is compiled anew for each element type and closure, and is large enough to slow a user's build.

use std::cmp::Ordering;

pub(crate) fn by<T>(items: &mut [T], compare: impl Fn(&T, &T) -> Ordering) {
    for (to, from) in swaps(items.len(), &|a, b| compare(&items[a], &items[b])) {
        items.swap(to, from);
    }
}

pub(crate) fn by_key<T, K: Ord>(items: &mut [T], key: impl Fn(&T) -> K) {
    by(items, |a, b| key(a).cmp(&key(b)));
}

/// The pairs of indices to swap, in turn, to sort `len` items.
fn swaps(len: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    // For each index, that of the item which belongs there.
    let mut sources = Vec::from_iter(0..len);
    sources.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    for start in 0..len {
        let mut to = start;
        // Goes round one cycle of the permutation, and marks its items as in place.
        while sources[to] != start {
            let from = std::mem::replace(&mut sources[to], to);
            swaps.push((to, from));
            to = from;
        }
        sources[to] = to;
    }
    swaps
}

#[test]
fn agrees_with_the_standard_sort() {
    // Every list of five digits below 5. The indices show whether equal digits keep their order.
    for number in 0..5_u32.pow(5) {
        let mut ours = [0, 1, 2, 3, 4].map(|index| (number / 5_u32.pow(index) % 5, index));
        let mut standard = ours;
        by_key(&mut ours, |&(digit, _)| digit);
        standard.sort_by_key(|&(digit, _)| digit);
        assert_eq!(ours, standard);
    }
}
