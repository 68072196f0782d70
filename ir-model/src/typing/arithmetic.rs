//! Arithmetic, comparisons and `select`.

use super::rule::{Outcome, Rule, same_lanes};
use super::{Part, Shape, TypeSystem};
use crate::opcode::Opcode;

const FIRST: Part = Part::Operand(0);

impl<S: TypeSystem> Rule<'_, S> {
    pub(super) fn arithmetic(&self) -> Outcome<S::Type> {
        use Opcode::*;
        let ty = if self.operation.opcode == FNeg {
            self.ty(FIRST)
        } else {
            self.both()?
        };
        let (needs, fix) = match (self.operation.opcode, self.types.lane(ty)) {
            (_, Shape::Unknown)
            | (FNeg | FAdd | FSub | FMul | FDiv | FRem | SplicedBinary, Shape::Float(_)) => {
                return Ok(ty);
            }
            (opcode @ (FNeg | FAdd | FSub | FMul | FDiv | FRem), lane) => {
                let fix = match opcode {
                    _ if !lane.may_be_int() => "",
                    FNeg => "subtract from 0 with `sub`",
                    FAdd => "use `add`",
                    FSub => "use `sub`",
                    FMul => "use `mul`",
                    FDiv => "use `sdiv` or `udiv`",
                    _ => "use `srem` or `urem`",
                };
                ("takes floats", fix)
            }
            (_, Shape::Int(_)) => return Ok(ty),
            (SplicedBinary, _) => ("takes integers or floats", ""),
            (Add, Shape::Float(_)) => ("takes integers", "use `fadd`"),
            (Sub, Shape::Float(_)) => ("takes integers", "use `fsub`"),
            (Mul, Shape::Float(_)) => ("takes integers", "use `fmul`"),
            (SDiv | UDiv, Shape::Float(_)) => ("takes integers", "use `fdiv`"),
            (SRem | URem, Shape::Float(_)) => ("takes integers", "use `frem`"),
            (_, Shape::Float(_)) => ("takes integers", "`bitcast` gives a float's bits"),
            (_, Shape::Pointer(_)) => (
                "takes integers",
                "move a pointer with `getelementptr`, or take its address with `ptrtoint`",
            ),
            _ => ("takes integers", ""),
        };
        self.refuse(FIRST, needs, fix)
    }

    pub(super) fn compare(&mut self) -> Outcome<S::Type> {
        let ty = self.both()?;
        match (self.operation.opcode, self.types.lane(ty)) {
            (_, Shape::Unknown)
            | (Opcode::ICmp, Shape::Int(_) | Shape::Pointer(_))
            | (Opcode::FCmp, Shape::Float(_)) => {}
            (Opcode::ICmp, lane) => {
                let fix = if lane.may_be_float() {
                    "use `fcmp`"
                } else {
                    ""
                };
                return self.refuse(FIRST, "compares integers or pointers", fix);
            }
            (_, lane) => {
                let fix = if lane.may_be_int() || lane.may_be_pointer() {
                    "use `icmp`"
                } else {
                    ""
                };
                return self.refuse(FIRST, "compares floats", fix);
            }
        }
        let bit = self.types.int(1);
        Ok(match self.types.shape(ty) {
            Shape::Vector { .. } => self.types.vector_like(ty, bit),
            Shape::Unknown => self.types.unknown(),
            _ => bit,
        })
    }

    pub(super) fn select(&self) -> Outcome<S::Type> {
        let is_bit = matches!(
            self.types.lane(self.ty(FIRST)),
            Shape::Int(1) | Shape::Unknown
        );
        if !is_bit {
            return self.refuse(
                FIRST,
                "needs an `i1` condition",
                "make one with `icmp` or `fcmp`",
            );
        }
        let second = Part::Operand(1);
        let ty = self.value(second)?;
        self.require(
            self.shape(second) != Shape::Token,
            second,
            "cannot choose a token",
        )?;
        self.agree(2, ty, "the other choice")?;
        let condition = self.shape(FIRST);
        let fits = !matches!(condition, Shape::Vector { .. })
            || same_lanes(&condition, &self.shape(second));
        self.require(fits, second, "needs a vector as long as its condition")?;
        Ok(self.better_known(ty, self.ty(Part::Operand(2))))
    }

    /// The type that two operands share.
    fn both(&self) -> Outcome<S::Type> {
        let (left, right) = (self.ty(FIRST), self.ty(Part::Operand(1)));
        if left == right {
            return Ok(left);
        }
        self.agree(1, left, "the first operand")?;
        Ok(self.better_known(left, right))
    }
}
