//! Splices inside `#( … ),*`. As in `quote!`, an iterator is used up, a collection is borrowed, and
//! a single thing is the same in each iteration. Method resolution picks the trait.

use super::role::Splice;
use crate::emit::splice::{SpliceValue, Spliced};

/// A type whose one value is used in every iteration of a repetition.
pub trait Single {}

/// An iterator.
pub trait FromIterator: Iterator + Sized {
    /// Splices each item.
    fn splice_each_item<'ctx, C>(
        self,
        splice: impl Fn(&Self::Item) -> Splice<'ctx, C>,
    ) -> Splice<'ctx, C> {
        sequence(self.map(|item| splice(&item).value))
    }
}

/// A collection.
pub trait FromCollection<'a> {
    /// What iterating over a borrow of it gives.
    type Item;

    /// Splices each item.
    fn splice_each_item<'ctx, C>(
        &'a self,
        splice: impl Fn(&Self::Item) -> Splice<'ctx, C>,
    ) -> Splice<'ctx, C>;
}

/// A value, a type or a label.
pub trait FromSingle: Single {
    /// Splices it once, for every iteration.
    fn splice_each_item<'ctx, C>(
        &self,
        splice: impl Fn(&Self) -> Splice<'ctx, C>,
    ) -> Splice<'ctx, C> {
        splice(self)
    }
}

impl<I: Iterator> FromIterator for I {}

impl<T: Single> FromSingle for T {}

impl<'a, T: ?Sized + 'a> FromCollection<'a> for T
where
    &'a T: IntoIterator,
{
    type Item = <&'a T as IntoIterator>::Item;

    fn splice_each_item<'ctx, C>(
        &'a self,
        splice: impl Fn(&Self::Item) -> Splice<'ctx, C>,
    ) -> Splice<'ctx, C> {
        FromIterator::splice_each_item(self.into_iter(), splice)
    }
}

fn sequence<'ctx, C>(items: impl Iterator<Item = SpliceValue<Spliced<'ctx>>>) -> Splice<'ctx, C> {
    let one = |item| match item {
        SpliceValue::One(one) => Some(one),
        _ => None,
    };
    Splice::new(SpliceValue::Sequence(items.filter_map(one).collect()))
}
