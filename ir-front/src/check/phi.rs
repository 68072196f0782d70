//! Checks that each `phi` has one entry for each edge into its block.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::typing::{Constness, counted};
use ir_model::{Instruction, Operand, TypeId, Value};

use super::block::is_closed;
use super::checker::{Checker, Code};
use crate::analysis::cfg::has_repetition;
use crate::analysis::cfg::{label, members};
use crate::diagnostic::{Diagnostic, Diagnostics};

/// The edges into one block.
#[derive(Clone, Default)]
struct Incoming {
    /// How many edges come from each block, in order; none if a hole or a repetition makes that unknown.
    edges: Vec<(usize, Option<usize>)>,
    /// Whether Rust code gets hold of the label, and so may add edges from anywhere.
    escapes: bool,
}

impl Incoming {
    /// None if the block is no predecessor, and otherwise its entry in `edges`.
    fn edges_from(&self, block: usize) -> Option<Option<usize>> {
        let index = self.edges.binary_search_by_key(&block, |edge| edge.0);
        Some(self.edges[index.ok()?].1)
    }
}

impl Checker<'_> {
    pub(super) fn phis(&mut self, code: Code<'_>) {
        let mut incoming = None;
        for (index, block) in code.body.blocks.iter().enumerate() {
            let mut first_other = None;
            for instruction in &block.instructions {
                if !matches!(instruction.opcode, Opcode::Phi) {
                    first_other = first_other.or(Some(instruction.span));
                } else if let Some(other) = first_other {
                    let message =
                        "a `phi` must come before all other instructions of its block; move it up";
                    self.error(instruction.span, message)
                        .note(other, "the first of those is");
                } else if !code.body.damaged && (index > 0 || code.body.function.is_some()) {
                    let incoming = incoming.get_or_insert_with(|| edges(code));
                    let mistakes = self.phi(code, index, instruction, &incoming[index]);
                    self.report_phi(code, index, instruction, mistakes);
                }
            }
        }
    }

    /// The keyword of the loop, if a `phi` is in the unlabelled block that starts its body.
    pub(super) fn loop_started_by(
        &self,
        code: Code<'_>,
        block: usize,
        phi: &Instruction,
    ) -> Option<&'static str> {
        let construct = self.construct_before(phi.span)?;
        let is_first_block = construct.braces.contains(phi.span)
            && !construct.braces.contains(code.label(block).span);
        Some(construct.keyword)
            .filter(|keyword| is_first_block && matches!(*keyword, "for" | "loop"))
    }

    /// The edges into a loop's body come from generated blocks, so a message that listed them would not help.
    fn report_phi(
        &mut self,
        code: Code<'_>,
        block: usize,
        phi: &Instruction,
        mistakes: Vec<Diagnostic>,
    ) {
        if !mistakes.is_empty()
            && let Some(keyword) = self.loop_started_by(code, block, phi)
        {
            let message = format!(
                "the entries of this `phi` do not match the edges into the body of its `{keyword}`; to carry a value round the loop, declare it with `var` above the `{keyword}`, and assign to it inside"
            );
            return self.error_once(phi.span, message);
        }
        for mistake in mistakes {
            self.error(mistake.span, mistake.message).notes = mistake.notes;
        }
    }

    /// The mistakes in the entries of a `phi`.
    fn phi(
        &self,
        code: Code<'_>,
        block: usize,
        phi: &Instruction,
        incoming: &Incoming,
    ) -> Vec<Diagnostic> {
        let mut mistakes = Diagnostics::default();
        let operands: Vec<_> = members(&phi.operands).collect();
        // Whether every entry is visible and valid. If not, a missing entry is not reported.
        let mut complete =
            !(has_repetition(&phi.operands) || (operands.is_empty() && self.is_fragment()));
        let mut entries: Map<usize, (&Operand, usize)> = Map::default();
        for pair in operands.chunks_exact(2) {
            let (value, source) = (pair[0], pair[1]);
            let Some(from) = label(code.body, source) else {
                complete = false;
                continue;
            };
            let (first, count) = entries.entry(from).or_insert((value, 0));
            *count += 1;
            let (name, here) = (&code.label(from).name, &code.label(block).name);
            match incoming.edges_from(from) {
                None if incoming.escapes || !has_known_edges(code, from) => {}
                None => {
                    complete = false;
                    let message = format!(
                        "`%{name}` does not branch to `%{here}`; {}",
                        predecessors(code, incoming)
                    );
                    mistakes
                        .error(source.span, message)
                        .note(code.label(from).span, format!("`%{name}` starts"));
                }
                Some(Some(edges)) if *count > edges => {
                    complete = false;
                    let message = format!(
                        "this `phi` lists `%{name}` again, but `%{name}` has {} to `%{here}`",
                        counted(edges, "edge")
                    );
                    mistakes
                        .error(source.span, message)
                        .note(first.span, "the first entry is");
                }
                Some(_) if self.differ(first, value) => {
                    let message =
                        format!("all entries of a `phi` for `%{name}` must have the same value");
                    mistakes
                        .error(value.span, message)
                        .note(first.span, "the first is");
                }
                Some(_) => {}
            }
        }
        let listed = |from| entries.get(&from).map_or(0, |entry| entry.1);
        let is_missing = |&&(from, edges): &&(usize, Option<usize>)| {
            edges.is_some_and(|edges| listed(from) < edges)
        };
        if complete && let Some(&(from, Some(edges))) = incoming.edges.iter().find(is_missing) {
            let (name, here) = (&code.label(from).name, &code.label(block).name);
            let message = match edges {
                1 => format!(
                    "this `phi` has no value for the edge from `%{name}` to `%{here}`; \
                 add `[…, %{name}]`"
                ),
                _ => format!(
                    "`%{name}` has {edges} edges to `%{here}`, so this `phi` must list it \
                 {edges} times, with one value"
                ),
            };
            let error = mistakes.error(phi.span, message);
            if let Some(branch) = code.body.blocks[from].instructions.last() {
                error.note(branch.span, format!("`%{name}` branches"));
            }
        }
        mistakes.into_sorted()
    }

    /// Whether two values are certainly different.
    fn differ(&self, a: &Operand, b: &Operand) -> bool {
        match (&a.value, &b.value, self.constness(a), self.constness(b)) {
            (.., Constness::Unknown, _) | (.., Constness::Unknown) => false,
            (Value::Local(a), Value::Local(b), ..) => a != b,
            (Value::Global(a), Value::Global(b), ..) => a != b,
            (Value::Float(a), Value::Float(b), ..) => a.kind == b.kind && a != b,
            (Value::Aggregate(_, a), Value::Aggregate(_, b), ..) => {
                a.iter().zip(b).any(|(a, b)| self.differ(a, b))
            }
            (.., Constness::Int(a), Constness::Int(b)) => a != b,
            (Value::Undef, Value::Undef, ..) | (Value::Poison, Value::Poison, ..) => false,
            (Value::Undef | Value::Poison, other, ..)
            | (other, Value::Undef | Value::Poison, ..) => other.parts().is_empty(),
            (Value::Local(_) | Value::Global(_), ..)
            | (_, Value::Local(_) | Value::Global(_), ..) => true,
            _ => false,
        }
    }
}

fn edges(code: Code<'_>) -> Vec<Incoming> {
    let mut incoming = vec![Incoming::default(); code.body.blocks.len()];
    for ((from, _), instruction) in code.instructions() {
        let is_jump = instruction.opcode.is_terminator();
        if !is_jump && !matches!(instruction.opcode, Opcode::Rust | Opcode::Yield) {
            continue;
        }
        for operand in &instruction.operands {
            let exact = is_jump && !matches!(operand.value, Value::Repeat(_));
            for target in
                members(std::slice::from_ref(operand)).filter_map(|member| label(code.body, member))
            {
                let edges = &mut incoming[target].edges;
                let earlier = edges
                    .pop_if(|edge| edge.0 == from)
                    .map_or(Some(0), |edge| edge.1);
                edges.push((from, earlier.filter(|_| exact).map(|count| count + 1)));
                incoming[target].escapes |= !is_jump;
            }
        }
    }
    incoming
}

/// Whether all successors of a block are known, which a reported mistake may prevent.
fn has_known_edges(code: Code<'_>, block: usize) -> bool {
    let is_last = code.body.function.is_none() && block + 1 == code.body.blocks.len();
    let block = &code.body.blocks[block];
    let is_lost = |operand: &Operand| {
        operand.ty == TypeId::LABEL
            && label(code.body, operand).is_none()
            && !matches!(operand.value, Value::Splice(_))
    };
    let has_lost_label = |last: &Instruction| last.operands.iter().any(is_lost);
    is_last || is_closed(block) && !block.instructions.last().is_some_and(has_lost_label)
}

fn predecessors(code: Code<'_>, incoming: &Incoming) -> String {
    const SHOWN: usize = 8;
    let names: Vec<_> = incoming
        .edges
        .iter()
        .take(SHOWN)
        .map(|&(from, _)| format!("`%{}`", code.label(from).name))
        .collect();
    match incoming.edges.len() {
        0 => "nothing does".into(),
        1 => format!("only {} does", names[0]),
        2..=SHOWN => format!("its predecessors are {}", names.join(", ")),
        _ => format!("its predecessors are {} and more", names.join(", ")),
    }
}
