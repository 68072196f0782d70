//! `%a, %b = rust (T, U) (…) { … }`: a hole that gives several values.

use super::class::Basic;
use super::hole::{Outcome, Returns};
use super::role::Splice;

/// What the block of a hole with `N` results may evaluate to.
#[diagnostic::on_unimplemented(
    message = "this `rust` block has {N} results, but evaluates to `{Self}`",
    label = "expected a tuple of {N} inkwell values or Rust numbers, or an `Option` of one",
    note = "`None` says that the code diverged; if this is a `Result`, add `?`"
)]
pub trait Outcomes<'ctx, const N: usize> {
    /// A tuple with the [`Outcome`] of each element. The default says that the code diverged.
    type Elements: Default;

    /// Each element's outcome.
    fn outcomes(&self) -> Self::Elements;
}

#[diagnostic::do_not_recommend]
impl<'ctx, const N: usize, T: Outcomes<'ctx, N>> Outcomes<'ctx, N> for Option<T> {
    type Elements = T::Elements;

    fn outcomes(&self) -> T::Elements {
        self.as_ref().map(T::outcomes).unwrap_or_default()
    }
}

/// The class of an element that is never made.
macro_rules! basic {
    ($element:ident) => {
        Basic
    };
}

/// Implements the trait for each length from 2 up to `MAX_TUPLE`, for tuples and for `!`.
macro_rules! tuples {
    ([$($done:ident $at:tt)*]) => {};
    ([$($done:ident $at:tt)*] $next:ident $index:tt $($rest:tt)*) => {
        tuples!(@ { $index + 1 } $($done $at)* $next $index);
        tuples!([$($done $at)* $next $index] $($rest)*);
    };
    (@ $length:block $($element:ident $index:tt)*) => {
        #[diagnostic::do_not_recommend]
        impl<'ctx, $($element: Outcome<'ctx>),*> Outcomes<'ctx, $length> for ($($element,)*) {
            type Elements = ($(Option<Splice<'ctx, $element::Class>>,)*);

            fn outcomes(&self) -> Self::Elements {
                ($(self.$index.outcome(),)*)
            }
        }

        #[diagnostic::do_not_recommend]
        impl<'ctx> Outcomes<'ctx, $length> for <fn() -> ! as Returns>::Output {
            type Elements = ($(Option<Splice<'ctx, basic!($element)>>,)*);

            fn outcomes(&self) -> Self::Elements {
                *self
            }
        }
    };
}

tuples!([A 0] B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);
