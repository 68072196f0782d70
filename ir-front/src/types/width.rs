//! The width of the model's types.

use ir_model::typing::width::{Layer, layer};
use ir_model::{TypeId, Types};

use super::Memo;
use super::model::shape_of;

/// The widths of a module's types, worked out on demand.
#[derive(Debug, Default)]
pub struct WidthTable(Memo<u64>);

impl WidthTable {
    /// The width of a value of type `ty`.
    pub fn of(&self, types: &Types, ty: TypeId) -> u64 {
        self.0.get(types, ty, |ty, parts| {
            match layer(shape_of(types, ty), |lane| shape_of(types, lane)) {
                Layer::Leaf(width) => width,
                Layer::Copies(copies) => {
                    (parts.iter().copied().fold(0, u64::saturating_add)).saturating_mul(copies)
                }
            }
        })
    }
}
