//! Phis, whose edges are added when the body is finished.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::plan::Line;
use ir_model::{Head, LocalId};
use smallvec::SmallVec;

use super::operand::Use;
use super::{Binding, BodyWriter};
use crate::emit::failure::{Failure, Result, bail};
use crate::llvm::ir::{Ty, Val};

/// A phi, and the edges that the text gives it.
pub(super) struct PendingPhi<'ctx> {
    phi: Val<'ctx>,
    edges: SmallVec<[[EdgeOperand<'ctx>; 2]; 2]>,
    line: Line,
}

/// The value or the label of an edge. Locals are looked up when the body ends, so they need no placeholder.
#[derive(Clone, Copy)]
enum EdgeOperand<'ctx> {
    Local(Use),
    Value(Val<'ctx>),
}

impl PendingPhi<'_> {
    pub(super) fn abandon(self) {
        for from in self.phi.block().into_iter().flat_map(Val::predecessors) {
            self.phi.add_edge(self.phi.ty().poison(), from);
        }
    }
}

impl<'ctx> BodyWriter<'_, 'ctx> {
    #[inline(never)]
    pub(super) fn phi(
        &mut self,
        head: &'static Head,
        indices: &[i32],
        line: Line,
    ) -> Result<Val<'ctx>> {
        let uses = &self.uses(indices)?[..];
        let ty = match self.items.written_type(head.ty)? {
            Some(ty) => ty,
            None => self.infer_phi(uses)?,
        };
        self.check(Opcode::Phi, head, ty, &[])?;
        let mut edges = SmallVec::new();
        for edge in uses.chunks_exact(2) {
            edges.push([
                self.edge_operand(edge[0], Some(ty))?,
                self.edge_operand(edge[1], None)?,
            ]);
        }

        let phi = Val::of(&self.builder.build_phi(ty, "")?);
        if self.items.is_fragment && phi.previous().is_some_and(|previous| !previous.is_phi()) {
            // SAFETY: it was built above, and no local is bound to it yet.
            unsafe { phi.delete() };
            bail!(
                "a `phi` must come first in its block, but the builder stands after other instructions"
            );
        }
        if !edges.is_empty() {
            self.body.phis.push(PendingPhi { phi, edges, line });
        }
        Ok(phi)
    }

    /// The type of the first value that has one.
    fn infer_phi(&mut self, uses: &[Use]) -> Result<Ty<'ctx>> {
        let mut untyped = None;
        for &value in uses.iter().step_by(2) {
            match value.local().map(|local| self.body.binding(local)) {
                Some(Some(Binding::Value(value) | Binding::Placeholder(value))) => {
                    return Ok(value.ty());
                }
                Some(Some(Binding::Dead)) => {}
                None if let Some(value) = self.evaluate(value, None)? => return Ok(value.ty()),
                _ => untyped = untyped.or(Some(value)),
            }
        }
        match untyped {
            Some(value) => Ok(self.evaluate_as(value, None)?.ty()),
            None if uses.is_empty() => bail!("a `phi` with no edges needs its type written out"),
            None => match uses[0].local() {
                Some(local) if self.is_reached() => Err(self.undefined_on_edge(local)),
                _ => Err(Failure::Unreachable),
            },
        }
    }

    fn edge_operand(&mut self, operand: Use, ty: Option<Ty<'ctx>>) -> Result<EdgeOperand<'ctx>> {
        match operand.local() {
            Some(_) => Ok(EdgeOperand::Local(operand)),
            None => self
                .edge_value(EdgeOperand::Local(operand), ty)
                .map(EdgeOperand::Value),
        }
    }

    fn edge_value(&mut self, end: EdgeOperand<'ctx>, ty: Option<Ty<'ctx>>) -> Result<Val<'ctx>> {
        let operand = match end {
            EdgeOperand::Value(value) => return Ok(value),
            EdgeOperand::Local(operand) => operand,
        };
        let value = self.evaluate_as(operand, ty)?;
        match (ty.filter(|&ty| ty != value.ty()), operand.local()) {
            (None, _) => Ok(value),
            (Some(expected), Some(local)) => Err(self.mistyped(local, expected, value.ty())),
            (Some(expected), None) => Err(Failure::wrong_type(
                "this edge's value",
                expected,
                value.ty(),
            )),
        }
    }

    #[inline(never)]
    pub(super) fn complete_phis(&mut self) -> Result<()> {
        let owners = self.body.edges_changed.then(|| {
            let labels = self
                .body
                .scope
                .labels
                .iter()
                .map(|&label| (self.body.block_of(label), label));
            self.body
                .added_blocks
                .iter()
                .copied()
                .chain(labels)
                .collect()
        });
        while let Some(pending) = self.body.phis.pop() {
            self.items.line = pending.line;
            match self.edges(&pending, owners.as_ref()) {
                Ok(edges) => edges
                    .into_iter()
                    .for_each(|(value, from)| pending.phi.add_edge(value, from)),
                Err(failure) => {
                    pending.abandon();
                    return Err(failure);
                }
            }
        }
        Ok(())
    }

    /// Rust code may turn one label into many blocks, so `[ %x, %label ]` becomes an edge from each of
    /// those that branches here. `owners` maps each block to its label, if Rust code added any.
    fn edges(
        &mut self,
        pending: &PendingPhi<'ctx>,
        owners: Option<&Map<Val<'ctx>, LocalId>>,
    ) -> Result<SmallVec<[(Val<'ctx>, Val<'ctx>); 2]>> {
        let mut sources: Map<Option<LocalId>, Vec<Val<'ctx>>> = Map::default();
        if let Some(owners) = owners {
            for from in pending.phi.block().into_iter().flat_map(Val::predecessors) {
                sources
                    .entry(owners.get(&from).copied())
                    .or_default()
                    .push(from);
            }
        }

        let mut edges = SmallVec::<[_; 2]>::new();
        for &[written, from] in &pending.edges {
            let (value, known) = (
                self.edge_value(written, Some(pending.phi.ty()))?,
                edges.len(),
            );
            match from {
                EdgeOperand::Local(label) if owners.is_some() => {
                    edges.extend(
                        sources
                            .remove(&label.local())
                            .into_iter()
                            .flatten()
                            .map(|from| (value, from)),
                    );
                }
                _ => edges.push((value, self.edge_value(from, None)?)),
            }
            if let EdgeOperand::Local(operand) = written
                && let Some(local) = operand.local()
                && edges[known..]
                    .iter()
                    .any(|edge| self.is_skipped(local, edge.1))
            {
                return Err(self.undefined_on_edge(local));
            }
        }

        // The builder's own block may have edges that the fragment cannot see and the user adds later.
        let is_first = pending.phi.block() == Some(self.body.first_block);
        match sources
            .values()
            .flatten()
            .find(|&&from| !is_first && edges.iter().all(|edge| edge.1 != from))
        {
            None => Ok(edges),
            Some(from) => bail!(
                "Rust code branches here from `%{}`, but this `phi` has no value for that edge",
                from.name_text()
            ),
        }
    }
}
