//! Stack slots, accesses and addresses.

use super::rule::{Outcome, Rule, same_lanes};
use super::{Constness, Mismatch, Part, Shape, TypeSystem};
use crate::keyword::Keyword;
use crate::{Access, Detail, Flags, Ordering, Update};

const PLAIN: &Access = &Access {
    align: None,
    ordering: None,
    failure: None,
    scope: None,
    update: None,
    field: None,
};

impl<S: TypeSystem> Rule<'_, S> {
    pub(super) fn alloca(&mut self) -> Outcome<S::Type> {
        self.sized(Part::Type)?;
        if !self.operation.operands.is_empty() {
            let count = Part::Operand(0);
            self.require(
                self.shape(count).may_be_int(),
                count,
                "needs an integer count",
            )?;
        }
        Ok(match *self.operation.detail {
            Detail::Alloca { address_space, .. } => self.types.pointer(address_space),
            _ => self.types.pointer(0),
        })
    }

    pub(super) fn load(&self) -> Outcome<S::Type> {
        self.pointer(0)?;
        self.transfer(Part::Type, Ordering::Release)?;
        Ok(self.operation.ty)
    }

    pub(super) fn store(&self) -> Outcome {
        if matches!(self.shape(Part::Operand(0)), Shape::Pointer(_))
            && !self.shape(Part::Operand(1)).may_be_pointer()
        {
            return self.refuse(
                Part::Operand(1),
                "needs a pointer",
                "the value comes first, then where it goes",
            );
        }
        self.pointer(1)?;
        self.transfer(Part::Operand(0), Ordering::Acquire)
    }

    /// The rule that `load` and `store` share. A load cannot be `release`, nor a store `acquire`.
    fn transfer(&self, value: Part, backwards: Ordering) -> Outcome {
        self.sized(value)?;
        let access = self.access();
        if access.ordering.is_none() {
            return Ok(());
        }
        self.ordered(access.ordering, &[backwards, Ordering::AcqRel], "be")?;
        if access.align.is_none() {
            return Mismatch::at(
                Part::Opcode,
                format!("an atomic `{}` must state its `align`", self.name()),
            );
        }
        let lane = self.types.lane(self.ty(value));
        let fits = matches!(lane, Shape::Byte(_))
            || lane.may_be_int()
            || lane.may_be_float()
            || lane.may_be_pointer();
        self.require(
            fits,
            value,
            "is atomic only on numbers, pointers and vectors of them",
        )?;
        self.atomic_size(value)
    }

    pub(super) fn fence(&self) -> Outcome {
        self.ordered(
            self.access().ordering,
            &[Ordering::Unordered, Ordering::Monotonic],
            "be",
        )
    }

    pub(super) fn exchange(&mut self) -> Outcome<S::Type> {
        let (value, access) = (Part::Operand(1), self.access());
        self.pointer(0)?;
        self.ordered(access.ordering, &[Ordering::Unordered], "be")?;
        self.ordered(
            access.failure,
            &[Ordering::Unordered, Ordering::Release, Ordering::AcqRel],
            "fail with",
        )?;
        self.agree(2, self.ty(value), "the expected value")?;
        let shape = self.shape(value);
        self.require(
            shape.may_be_int() || shape.may_be_pointer(),
            value,
            "takes an integer or a pointer",
        )?;
        self.atomic_size(value)?;
        let bit = self.types.int(1);
        Ok(self.types.pair(self.ty(value), bit))
    }

    pub(super) fn update(&self) -> Outcome<S::Type> {
        let (value, access) = (Part::Operand(1), self.access());
        self.pointer(0)?;
        self.ordered(access.ordering, &[Ordering::Unordered], "be")?;
        let shape = self.shape(value);
        let mut unit = shape;
        if self.operation.flags.contains(Flags::ELEMENTWISE) {
            let is_vector = matches!(shape, Shape::Vector { .. } | Shape::Unknown);
            self.require(is_vector, value, "is `elementwise` only on a vector")?;
            self.ordered(access.ordering, &[Ordering::SeqCst], "be `elementwise` and")?;
            unit = self.types.lane(self.ty(value));
        }
        let (fits, needs) = match access.update {
            Some(Update::Xchg) => (
                unit.may_be_int() || unit.may_be_float() || unit.may_be_pointer(),
                "exchanges a number or a pointer",
            ),
            Some(
                Update::FAdd
                | Update::FSub
                | Update::FMax
                | Update::FMin
                | Update::FMaximum
                | Update::FMinimum
                | Update::FMaximumNum
                | Update::FMinimumNum,
            ) => (
                self.types.lane(self.ty(value)).may_be_float(),
                "takes floats for this operation",
            ),
            _ => (
                self.types.lane(self.ty(value)).may_be_int(),
                "takes an integer for this operation",
            ),
        };
        self.require(fits, value, needs)?;
        let scalable = matches!(shape, Shape::Vector { scalable: true, .. });
        self.require(!scalable, value, "takes a type of fixed size")?;
        self.atomic_size(value)?;
        Ok(self.ty(value))
    }

    pub(super) fn address(&mut self) -> Outcome<S::Type> {
        let base = self.ty(Part::Operand(0));
        if !matches!(self.types.lane(base), Shape::Pointer(_)) {
            self.require(
                self.types.lane(base).may_be_pointer(),
                Part::Operand(0),
                "starts from a pointer",
            )?;
        }
        self.sized(Part::Type)?;
        if let Shape::Struct { fields: 1.., .. } = self.shape(Part::Type) {
            let first = self.types.shape(self.types.member(self.operation.ty, 0));
            let scalable = matches!(first, Shape::Vector { scalable: true, .. });
            self.require(
                !scalable,
                Part::Type,
                "cannot index a struct of scalable vectors",
            )?;
        }
        let (mut indexed, mut widest) = (self.operation.ty, base);
        for position in 1..self.operation.operands.len() {
            widest = self.index_lanes(position, widest)?;
            if position > 1 {
                indexed = self.step(indexed, position)?;
            }
        }
        Ok(match (self.types.shape(base), self.types.shape(widest)) {
            (Shape::Pointer(_), Shape::Vector { .. }) => self.types.vector_like(widest, base),
            _ if widest == base => base,
            _ => self.types.unknown(),
        })
    }

    /// A vector operand makes the result of `getelementptr` a vector. Checks an index against the first such
    /// operand so far, and gives the first one including this index.
    fn index_lanes(&self, position: usize, widest: S::Type) -> Outcome<S::Type> {
        let part = Part::Operand(position);
        self.require(
            self.types.lane(self.ty(part)).may_be_int(),
            part,
            "takes integer indices",
        )?;
        match (self.types.shape(widest), self.shape(part)) {
            (before @ Shape::Vector { .. }, index @ Shape::Vector { .. }) => {
                self.require(
                    same_lanes(&before, &index),
                    part,
                    "needs vectors of one length",
                )?;
                Ok(widest)
            }
            (Shape::Vector { .. }, _) | (_, Shape::Int(_)) => Ok(widest),
            _ => Ok(self.ty(part)),
        }
    }

    /// The type that an index selects within `outer`.
    fn step(&mut self, outer: S::Type, position: usize) -> Outcome<S::Type> {
        let (part, index) = (Part::Operand(position), self.operation.operands[position]);
        let problem = match (self.types.shape(outer), index.constant) {
            (Shape::Array { element, .. } | Shape::Vector { element, .. }, _) => {
                return Ok(element);
            }
            (Shape::Unknown, _) => return Ok(outer),
            (Shape::Struct { .. }, Constness::Int(_) | Constness::Unknown) => {
                let scalable = matches!(self.shape(part), Shape::Vector { scalable: true, .. });
                if !scalable && matches!(self.types.lane(index.ty), Shape::Int(32) | Shape::Unknown)
                {
                    return self.member(outer, position);
                }
                format!(
                    "is a struct, so this index must be `i32`, not `{}`",
                    self.spell(part)
                )
            }
            (Shape::Struct { .. }, _) => {
                "is a struct, so this index must be a constant `i32`".into()
            }
            (Shape::Pointer(_), _) => {
                "has no parts to index; `load` the pointer, then index from it".into()
            }
            _ => "has no parts, so this index is one too many".into(),
        };
        Mismatch::at(part, format!("`{}` {problem}", self.types.spell(outer)))
    }

    fn access(&self) -> &Access {
        match self.operation.detail {
            Detail::Access(access) => access,
            _ => PLAIN,
        }
    }

    fn sized(&self, part: Part) -> Outcome {
        self.require(
            self.types.is_sized(self.ty(part)),
            part,
            "needs a type with a size",
        )
    }

    fn ordered(&self, ordering: Option<Ordering>, barred: &[Ordering], verb: &str) -> Outcome {
        let Some(ordering) = ordering.filter(|ordering| barred.contains(ordering)) else {
            return Ok(());
        };
        let allowed = Ordering::ALL
            .iter()
            .filter(|ordering| !barred.contains(ordering));
        let allowed: Vec<_> = allowed.map(|ordering| ordering.keyword()).collect();
        let (name, found, allowed) = (self.name(), ordering.keyword(), allowed.join("`, `"));
        Mismatch::at(
            Part::Opcode,
            format!("`{name}` cannot {verb} `{found}`; use one of `{allowed}`"),
        )
    }

    fn atomic_size(&self, part: Part) -> Outcome {
        let lanes = match self.shape(part) {
            Shape::Vector { len: None, .. } => return Ok(()),
            Shape::Vector { len: Some(len), .. } => len,
            _ => 1,
        };
        let bits = lanes.saturating_mul(match self.types.lane(self.ty(part)) {
            Shape::Int(bits) | Shape::Byte(bits) => bits.into(),
            Shape::Float(kind) => kind.bits().into(),
            _ => 64,
        });
        self.require(
            bits >= 8 && bits.is_power_of_two(),
            part,
            "is atomic only on 8, 16, 32 or another power of two bits",
        )
    }
}
