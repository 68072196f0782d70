//! How the predicates of `icmp` relate to each other.

use crate::IntPredicate::{self, *};

impl IntPredicate {
    /// The predicate that is true exactly when this one is false.
    pub fn inverse(self) -> Self {
        match self {
            Eq => Ne,
            Ne => Eq,
            Ult => Uge,
            Uge => Ult,
            Ugt => Ule,
            Ule => Ugt,
            Slt => Sge,
            Sge => Slt,
            Sgt => Sle,
            Sle => Sgt,
        }
    }

    /// The predicate that gives the same answer with the operands swapped.
    pub fn swapped(self) -> Self {
        match self {
            Eq | Ne => self,
            Ult => Ugt,
            Ugt => Ult,
            Ule => Uge,
            Uge => Ule,
            Slt => Sgt,
            Sgt => Slt,
            Sle => Sge,
            Sge => Sle,
        }
    }
}
