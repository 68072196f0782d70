//! Generics, trait objects, unwinding, formatting, thread-locals, atomics and wide arithmetic.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::sync::atomic::{AtomicUsize, Ordering};

static VISITS: AtomicUsize = AtomicUsize::new(0);

thread_local!(static DEPTH: std::cell::Cell<u8> = const { std::cell::Cell::new(1) });

pub enum Tree {
    Leaf(f32),
    Fork(Box<Tree>, Box<Tree>),
}

pub fn weigh(tree: &Tree) -> f32 {
    VISITS.fetch_add(DEPTH.get().into(), Ordering::Relaxed);
    match tree {
        Tree::Leaf(weight) => weight.abs().sqrt(),
        Tree::Fork(left, right) => weigh(left).max(weigh(right)),
    }
}

pub fn count_words(text: &str) -> BTreeMap<&str, u128> {
    let mut counts = BTreeMap::new();
    for word in text.split(' ') {
        *counts.entry(word).or_default() += 1;
    }
    counts
}

pub fn describe(items: &[&dyn Display]) -> Vec<String> {
    items.iter().map(|item| format!("<{item:>8}>")).collect()
}

pub fn dot(left: &[i32], right: &[i32]) -> Option<i32> {
    std::panic::catch_unwind(|| (0..left.len()).map(|index| left[index] * right[index]).sum()).ok()
}
