//! Picks an operation's rule, and holds what all rules share.

use super::{Mismatch, Operation, Part, Shape, TypeSystem};
use crate::Flags;
use crate::keyword::Keyword;
use crate::opcode::{Form, Opcode};

pub(super) type Outcome<T = ()> = Result<T, Mismatch>;

/// The type of an operation's value, or `void`. An operation that passes is safe to hand to LLVM's builder.
pub fn result_type<S: TypeSystem>(
    types: &mut S,
    operation: &Operation<'_, S::Type>,
) -> Result<S::Type, Mismatch> {
    let mut rule = Rule { types, operation };
    rule.arity()?;
    let result = rule.apply()?;
    if operation.flags.bits() != 0 {
        rule.flags(result)?;
    }
    Ok(result)
}

/// An operation that is being checked.
pub(super) struct Rule<'a, S: TypeSystem> {
    pub types: &'a mut S,
    pub operation: &'a Operation<'a, S::Type>,
}

impl<S: TypeSystem> Rule<'_, S> {
    fn apply(&mut self) -> Outcome<S::Type> {
        let opcode = self.operation.opcode;
        match (opcode.form(), opcode) {
            (Form::Binary, _) | (_, Opcode::FNeg) => self.arithmetic(),
            (Form::Compare, _) => self.compare(),
            (Form::Cast, _) => self.cast(),
            (Form::Call, _) => self.call(),
            (_, Opcode::Load) => self.load(),
            (_, Opcode::GetElementPtr) => self.address(),
            (_, Opcode::Phi) => self.phi(),
            (_, Opcode::Select) => self.select(),
            (_, Opcode::Alloca) => self.alloca(),
            (_, Opcode::CmpXchg) => self.exchange(),
            (_, Opcode::AtomicRmw) => self.update(),
            (_, Opcode::ExtractElement | Opcode::InsertElement) => self.element(),
            (_, Opcode::ShuffleVector) => self.shuffle(),
            (_, Opcode::ExtractValue | Opcode::InsertValue) => self.field(),
            (_, Opcode::LandingPad) => self.landing_pad(),
            (_, Opcode::Freeze) => self.value(Part::Operand(0)),
            (_, Opcode::VaArg) => self
                .value(Part::Operand(0))
                .and_then(|_| self.value(Part::Type)),
            (_, Opcode::Rust) if self.shape(Part::Type) == Shape::Void => Ok(self.operation.ty),
            (_, Opcode::Rust) => self.value(Part::Type),
            _ => self.statement().map(|()| self.types.void()),
        }
    }

    /// The operations that have no value.
    fn statement(&mut self) -> Outcome {
        match self.operation.opcode {
            Opcode::Store => self.store(),
            Opcode::Br => self.branch(),
            Opcode::Ret => self.ret(),
            Opcode::Switch => self.switch(),
            Opcode::IndirectBr => self.indirect_branch(),
            Opcode::Fence => self.fence(),
            Opcode::Resume | Opcode::DbgValue => self.value(Part::Operand(0)).map(drop),
            Opcode::DbgDeclare => self.pointer(0).map(drop),
            _ => Ok(()),
        }
    }

    /// The grammar fixes most counts, but a repetition may have any length.
    fn arity(&self) -> Outcome {
        use Opcode::*;
        let (opcode, count) = (self.operation.opcode, self.operation.operands.len());
        let fits = match (opcode.form(), opcode) {
            (Form::Binary | Form::Compare, _) | (_, Store | AtomicRmw | ExtractElement) => {
                count == 2
            }
            (Form::Unary | Form::Cast, _) | (_, Load | VaArg) => count == 1,
            (Form::Call, _) | (_, GetElementPtr | IndirectBr) => count >= 1,
            (_, Select | CmpXchg | InsertElement | ShuffleVector) => count == 3,
            (_, Ret | Alloca) => count <= 1,
            (_, Br) => count == 1 || count == 3,
            (_, Phi) => count % 2 == 0,
            (_, Switch) => count >= 2 && count % 2 == 0,
            (_, ExtractValue) => count >= 2,
            (_, InsertValue) => count >= 3,
            _ => true,
        };
        if fits {
            return Ok(());
        }
        Mismatch::at(
            Part::Opcode,
            format!(
                "`{}` cannot have {}",
                self.name(),
                counted(count, "operand")
            ),
        )
    }

    fn flags(&self, result: S::Type) -> Outcome {
        let Operation { opcode, flags, .. } = *self.operation;
        if let Some(flag) = flags.difference(opcode.flags()).words().next() {
            return Mismatch::at(
                Part::Opcode,
                format!("`{}` does not take `{flag}`", self.name()),
            );
        }
        let any_type = matches!(opcode, Opcode::Phi | Opcode::Select | Opcode::Call);
        if any_type && flags.intersects(Flags::FAST) && !self.holds_floats(result) {
            let (name, result) = (self.name(), self.types.spell(result));
            let message = format!(
                "fast-math flags need a floating-point result, but this `{name}` gives `{result}`"
            );
            return Mismatch::at(Part::Opcode, message);
        }
        Ok(())
    }

    fn holds_floats(&self, mut ty: S::Type) -> bool {
        let types = &*self.types;
        if let Shape::Struct {
            fields: fields @ 1..,
            ..
        } = types.shape(ty)
        {
            let first = types.member(ty, 0);
            return types.lane(first).may_be_float()
                && (1..fields).all(|index| types.same(first, types.member(ty, index)));
        }
        while let Shape::Array { element, .. } = types.shape(ty) {
            ty = element;
        }
        types.lane(ty).may_be_float()
    }

    pub fn name(&self) -> &'static str {
        self.operation.opcode.keyword()
    }

    #[inline]
    pub fn ty(&self, part: Part) -> S::Type {
        match part {
            Part::Operand(index) => self.operation.operands[index].ty,
            Part::Type | Part::Opcode => self.operation.ty,
        }
    }

    pub fn shape(&self, part: Part) -> Shape<S::Type> {
        self.types.shape(self.ty(part))
    }

    pub fn spell(&self, part: Part) -> String {
        self.types.spell(self.ty(part))
    }

    /// Refuses a part because the operation `needs` something else.
    pub fn refuse<T>(&self, part: Part, needs: &str, fix: &str) -> Outcome<T> {
        let separator = if fix.is_empty() { "" } else { "; " };
        let (name, found) = (self.name(), self.spell(part));
        Mismatch::at(
            part,
            format!("`{name}` {needs}, but this is `{found}`{separator}{fix}"),
        )
    }

    #[inline]
    pub fn require(&self, holds: bool, part: Part, needs: &str) -> Outcome {
        if holds {
            Ok(())
        } else {
            self.refuse(part, needs, "")
        }
    }

    /// Requires an operand to have the type that `role` has.
    pub fn agree(&self, index: usize, expected: S::Type, role: &str) -> Outcome {
        let part = Part::Operand(index);
        if self.types.same(self.ty(part), expected) {
            return Ok(());
        }
        let (found, expected) = (self.spell(part), self.types.spell(expected));
        Mismatch::at(
            part,
            format!(
                "this is `{found}`, but {role} of this `{}` is `{expected}`",
                self.name()
            ),
        )
    }

    /// Of two types that must be the same, the one that is better known.
    pub fn better_known(&self, a: S::Type, b: S::Type) -> S::Type {
        if self.types.shape(a) == Shape::Unknown && self.types.shape(b) != Shape::Unknown {
            b
        } else {
            a
        }
    }

    pub fn value(&self, part: Part) -> Outcome<S::Type> {
        self.require(
            self.shape(part).is_value(),
            part,
            "needs a type that values can have",
        )?;
        Ok(self.ty(part))
    }

    pub fn pointer(&self, index: usize) -> Outcome {
        let part = Part::Operand(index);
        match self.shape(part) {
            Shape::Pointer(_) | Shape::Unknown => Ok(()),
            Shape::Int(_) => self.refuse(
                part,
                "needs a pointer",
                "`inttoptr` makes one of an address",
            ),
            _ => self.refuse(part, "needs a pointer", ""),
        }
    }

    pub fn label(&self, index: usize) -> Outcome {
        let part = Part::Operand(index);
        self.require(
            matches!(self.shape(part), Shape::Label | Shape::Unknown),
            part,
            "needs a `label`",
        )
    }
}

/// Whether two shapes are both scalars, or vectors of one length, or may be.
pub fn same_lanes<T>(a: &Shape<T>, b: &Shape<T>) -> bool {
    match (a, b) {
        (Shape::Unknown, _) | (_, Shape::Unknown) => true,
        (
            Shape::Vector {
                len: m,
                scalable: s,
                ..
            },
            Shape::Vector {
                len: n,
                scalable: t,
                ..
            },
        ) => s == t && (m == n || m.is_none() || n.is_none()),
        (Shape::Vector { .. }, _) | (_, Shape::Vector { .. }) => false,
        _ => true,
    }
}

/// "1 operand", "2 operands".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    match count.try_into().unwrap_or(u64::MAX) {
        1 => format!("1 {noun}"),
        count => format!("{count} {noun}s"),
    }
}
