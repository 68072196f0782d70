//! Lists of ranges, as `!range` and its like hold them.

use ir_model::typing::{Shape, TypeSystem};
use ir_model::{Metadata, TypeId};

use super::attachment::{Requirement, needs};
use super::checker::Checker;
use crate::analysis::signed;

impl Checker<'_> {
    /// Checks pairs of bounds for values of the type `ty`.
    pub(super) fn ranges(&self, node: &[Metadata], ty: TypeId) -> Requirement {
        needs(
            !node.is_empty() && node.len().is_multiple_of(2),
            "takes pairs of integers",
        )?;
        let bounds: Vec<_> = node
            .iter()
            .map(|bound| self.bound(bound, ty))
            .collect::<Result<_, _>>()?;
        let Some(bounds) = bounds.into_iter().collect::<Option<Vec<_>>>() else {
            return Ok(());
        };
        needs(
            bounds.chunks(2).all(|pair| pair[0] != pair[1]),
            "cannot hold a range whose ends are equal",
        )?;
        // Only the last range can wrap around, and must then stop short of the first.
        let [first, .., start, end] = bounds[..] else {
            return Ok(());
        };
        let ordered = bounds[..bounds.len() - 1].is_sorted_by(|a, b| a < b);
        needs(
            ordered && (start < end || end < first),
            "takes ranges in signed order, with gaps between them",
        )
    }

    /// The value of a bound, unless it is spliced or very wide.
    fn bound(&self, bound: &Metadata, ty: TypeId) -> Result<Option<i128>, &'static str> {
        let lane = self.types.lane(ty);
        let fits =
            |shape: Shape<TypeId>| shape.may_be_int() && (lane == shape || lane == Shape::Unknown);
        match bound {
            Metadata::Value(bound) if fits(self.types.shape(bound.ty)) => {
                Ok(signed(&self.types, bound))
            }
            _ => Err("takes integers of the result's type"),
        }
    }
}
