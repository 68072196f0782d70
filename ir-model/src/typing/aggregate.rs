//! The parts of vectors, arrays and structs.

use super::rule::{Outcome, Rule, counted};
use super::{Constness, Mismatch, Part, Shape, TypeSystem};
use crate::opcode::Opcode;

const WHOLE: Part = Part::Operand(0);

impl<S: TypeSystem> Rule<'_, S> {
    /// `extractelement` and `insertelement`
    pub(super) fn element(&mut self) -> Outcome<S::Type> {
        let element = self.vector()?;
        let index = Part::Operand(self.operation.operands.len() - 1);
        self.require(
            self.shape(index).may_be_int(),
            index,
            "needs an integer index",
        )?;
        if self.operation.opcode == Opcode::ExtractElement {
            return Ok(element);
        }
        self.agree(1, element, "an element")?;
        Ok(self.ty(WHOLE))
    }

    pub(super) fn shuffle(&mut self) -> Outcome<S::Type> {
        let element = self.vector()?;
        self.agree(1, self.ty(WHOLE), "the first vector")?;
        let mask = Part::Operand(2);
        let is_vector = matches!(self.shape(mask), Shape::Vector { .. } | Shape::Unknown);
        let of_i32 = matches!(
            self.types.lane(self.ty(mask)),
            Shape::Int(32) | Shape::Unknown
        );
        self.require(
            is_vector && of_i32,
            mask,
            "needs a vector of `i32` as its mask",
        )?;
        let highest = match self.operation.operands[2].constant {
            Constness::Int(lane) | Constness::Lanes(lane) => lane,
            Constness::Unknown => 0,
            _ => {
                return Mismatch::at(
                    mask,
                    "a mask must be a constant, made of integers and `poison`".into(),
                );
            }
        };
        match (self.shape(WHOLE), self.shape(mask)) {
            (Shape::Vector { scalable: a, .. }, Shape::Vector { scalable: b, .. }) if a != b => {
                self.refuse(
                    mask,
                    "needs a mask that is scalable exactly if the vectors are",
                    "",
                )
            }
            (Shape::Vector { scalable: true, .. }, _) if highest > 0 => Mismatch::at(
                mask,
                "the mask of scalable vectors must be `zeroinitializer` or `poison`".into(),
            ),
            (Shape::Vector { len: Some(len), .. }, _) if highest / 2 >= len => {
                let lanes = len.saturating_mul(2);
                Mismatch::at(
                    mask,
                    format!(
                        "this mask picks element {highest}, but the two vectors have \
                         {lanes}, counted from 0"
                    ),
                )
            }
            (_, Shape::Unknown) => Ok(self.types.unknown()),
            _ => Ok(self.types.vector_like(self.ty(mask), element)),
        }
    }

    /// `extractvalue` and `insertvalue`
    pub(super) fn field(&mut self) -> Outcome<S::Type> {
        let inserts = self.operation.opcode == Opcode::InsertValue;
        match self.shape(WHOLE) {
            Shape::Struct { .. } | Shape::Array { .. } | Shape::Unknown => {}
            shape => {
                let fix = match shape {
                    Shape::Vector { .. } if inserts => "use `insertelement`",
                    Shape::Vector { .. } => "use `extractelement`",
                    Shape::Pointer(_) => "reach into memory with `getelementptr`",
                    _ => "",
                };
                return self.refuse(WHOLE, "takes a struct or an array", fix);
            }
        }
        let mut ty = self.ty(WHOLE);
        for position in 1 + usize::from(inserts)..self.operation.operands.len() {
            ty = self.member(ty, position)?;
        }
        if !inserts {
            return Ok(ty);
        }
        self.agree(1, ty, "the field")?;
        Ok(self.ty(WHOLE))
    }

    /// The member of a struct or an array that a constant operand selects.
    pub(super) fn member(&mut self, outer: S::Type, position: usize) -> Outcome<S::Type> {
        let problem = match (
            self.types.shape(outer),
            self.operation.operands[position].constant,
        ) {
            (Shape::Unknown, _) | (Shape::Struct { .. }, Constness::Unknown) => {
                return Ok(self.types.unknown());
            }
            (Shape::Struct { fields, .. }, Constness::Int(index)) => match usize::try_from(index) {
                Ok(index) if index < fields => return Ok(self.types.member(outer, index)),
                _ => format!(
                    "has {}, counted from 0, so there is no field {index}",
                    counted(fields, "field")
                ),
            },
            (Shape::Array { len: Some(len), .. }, Constness::Int(index)) if index >= len => {
                format!(
                    "has {}, counted from 0, so there is no element {index}",
                    counted(len, "element")
                )
            }
            (Shape::Array { element, .. }, Constness::Int(_) | Constness::Unknown) => {
                return Ok(element);
            }
            (Shape::Struct { .. } | Shape::Array { .. }, _) => {
                "can only be indexed by a constant here".into()
            }
            _ => "is no struct or array, so this index is one too many".into(),
        };
        Mismatch::at(
            Part::Operand(position),
            format!("`{}` {problem}", self.types.spell(outer)),
        )
    }

    /// The element type of the first operand.
    fn vector(&mut self) -> Outcome<S::Type> {
        match self.shape(WHOLE) {
            Shape::Vector { element, .. } => Ok(element),
            Shape::Unknown => Ok(self.types.unknown()),
            Shape::Array { .. } | Shape::Struct { .. } => self.refuse(
                WHOLE,
                "takes a vector",
                "use `extractvalue` and `insertvalue`",
            ),
            _ => self.refuse(WHOLE, "takes a vector", ""),
        }
    }
}
