//! Expands `#( … ),*`.

use ir_model::{Count, Operand, SpliceId, Type, TypeId, Value};

use super::Items;
use crate::emit::failure::{Result, invalid};
use crate::emit::splice::SpliceValue;

impl<'ctx> Items<'ctx> {
    /// Visits an operand, or each member of a repetition once for each iteration. `visit` also gets the
    /// member's offset in the repetition.
    #[inline]
    pub(crate) fn expand(
        &mut self,
        operand: &'static Operand,
        mut visit: impl FnMut(&mut Self, &'static Operand, usize) -> Result<()>,
    ) -> Result<()> {
        let Value::Repeat(members) = &operand.value else {
            return visit(self, operand, 0);
        };
        let mut splices = Vec::new();
        operand.walk(&mut |part| {
            self.splices_in(part.ty, &mut splices);
            if let Value::Splice(id) = part.value {
                splices.push(id);
            }
        });
        self.repeat(&splices, members, visit)
    }

    /// The same for a list of types. `visit` also gets each one's position in the text.
    pub(super) fn each_type(
        &mut self,
        types: &'static [TypeId],
        mut visit: impl FnMut(&mut Self, TypeId, usize) -> Result<()>,
    ) -> Result<()> {
        let mut position = 0;
        for &ty in types {
            let Type::Repeat(members) = &self.plan.tables.types[ty] else {
                visit(self, ty, position)?;
                position += 1;
                continue;
            };
            let mut splices = Vec::new();
            self.splices_in(ty, &mut splices);
            self.repeat(&splices, members, |items, &member, offset| {
                visit(items, member, position + offset)
            })?;
            position += members.len();
        }
        Ok(())
    }

    fn repeat<T>(
        &mut self,
        splices: &[SpliceId],
        members: &'static [T],
        mut visit: impl FnMut(&mut Self, &'static T, usize) -> Result<()>,
    ) -> Result<()> {
        for iteration in 0..self.iterations(splices)? {
            for (offset, member) in members.iter().enumerate() {
                self.iteration = Some(iteration);
                visit(self, member, offset)?;
            }
        }
        self.iteration = None;
        Ok(())
    }

    /// The length that the sequences among these splices share.
    fn iterations(&self, splices: &[SpliceId]) -> Result<usize> {
        let mut lengths = splices.iter().filter_map(|&id| match self.splices.get(id) {
            Some(SpliceValue::Sequence(items)) => Some((id, items.len())),
            _ => None,
        });
        let (first, len) = lengths
            .next()
            .ok_or_else(|| invalid!("nothing in this repetition is iterable"))?;
        match lengths.find(|&(_, other)| other != len) {
            None => Ok(len),
            Some((id, other)) => Err(self.splice_error(
                id,
                format_args!(
                    "has a length of {other}, but {} has {len}",
                    self.describe(first)
                ),
            )),
        }
    }

    fn splices_in(&self, ty: TypeId, splices: &mut Vec<SpliceId>) {
        match &self.plan.tables.types[ty] {
            Type::Splice(id) => splices.push(*id),
            Type::Array { len, element } | Type::Vector { len, element, .. } => {
                if let Count::Splice(id) = len {
                    splices.push(*id);
                }
                self.splices_in(*element, splices);
            }
            Type::Struct(ir_model::Fields { types, .. }) | Type::Repeat(types) => {
                types
                    .iter()
                    .for_each(|&member| self.splices_in(member, splices));
            }
            _ => {}
        }
    }
}
