//! Every use must be reached only through its definition.

use ir_model::opcode::Opcode;
use ir_model::{Definition, Local, LocalId, Operand, Span, Table, Value};

use super::checker::{Checker, Code};
use crate::analysis::Position;
use crate::analysis::cfg::{label, members};

/// A use of a result.
#[derive(Clone, Copy)]
struct Use<'a> {
    operand: &'a Operand,
    /// Where the value must be available: at the user, or for a phi at the end of the predecessor.
    place: Position,
    /// The block of the phi that uses it.
    phi: Option<usize>,
}

impl Checker<'_> {
    pub(super) fn dominance(&mut self, code: Code<'_>) {
        if code.body.damaged {
            return;
        }
        let mut reported = code.body.locals.map(|_| false);
        for (place, instruction) in code.instructions() {
            let mut operands = members(&instruction.operands);
            if !matches!(instruction.opcode, Opcode::Phi) {
                for operand in operands {
                    self.check_use(
                        code,
                        Use {
                            operand,
                            place,
                            phi: None,
                        },
                        &mut reported,
                    );
                }
                continue;
            }
            if self.is_reported(instruction.span)
                && self.loop_started_by(code, place.0, instruction).is_some()
            {
                continue;
            }
            let phi = Some(place.0);
            while let (Some(operand), Some(source)) = (operands.next(), operands.next()) {
                if let Some(place) =
                    label(code.body, source).and_then(|from| departure(code, from, place.0))
                {
                    self.check_use(
                        code,
                        Use {
                            operand,
                            place,
                            phi,
                        },
                        &mut reported,
                    );
                }
            }
        }
    }

    /// Reports a use that its definition does not dominate, unless its local has been `reported`.
    fn check_use(&mut self, code: Code<'_>, used: Use<'_>, reported: &mut Table<LocalId, bool>) {
        if let Value::Local(local) = used.operand.value
            && let Definition::Result { block, index } = code.body.locals[local].definition
            && let definition = (block as usize, index as usize)
            && !is_available(code, definition, used)
            && !std::mem::replace(&mut reported[local], true)
        {
            self.unavailable(code, &code.body.locals[local], definition, used);
        }
    }

    /// The keyword of the outermost braces that hold a definition but not its use.
    fn left_construct(&self, definition: Span, used: Span) -> Option<&'static str> {
        let mut constructs = self.constructs.iter().take_while(|_| self.can_elaborate());
        let left =
            constructs.find(|it| it.braces.contains(definition) && !it.braces.contains(used));
        left.map(|construct| construct.keyword)
    }

    fn unavailable(&mut self, code: Code<'_>, local: &Local, definition: Position, used: Use<'_>) {
        let name = &local.name;
        let defined_by = self.construct_at(local.span).map(|it| it.keyword);
        let is_variable = defined_by == Some("var");
        let left = self.left_construct(local.span, used.operand.span);
        let message = if let Some(keyword) = left {
            let fix = match is_variable {
                true => format!("move its `var` above the `{keyword}`"),
                false => {
                    format!("declare it with `var` above the `{keyword}`, and assign to it inside")
                }
            };
            format!(
                "`%{name}` is defined inside the braces of `{keyword}`, so it may have no value here; {fix}"
            )
        } else if is_variable {
            format!(
                "control can reach this use of `%{name}` without passing its `var`; move that up"
            )
        } else if definition == used.place {
            format!(
                "`%{name}` is used in its own definition; \
                 give the new value a new name, and carry it round a loop with a `phi`"
            )
        } else if definition.0 == used.place.0 && used.phi.is_none() {
            format!(
                "`%{name}` is used before it is defined; \
                 move its definition up, or carry it round a loop with a `phi`"
            )
        } else {
            let path = self.can_elaborate().then(|| bypass(code, definition, used));
            let path = path
                .flatten()
                .map_or("a path".into(), |path| format!("the path {path}"));
            let fix = match used.phi {
                Some(_) => {
                    "an entry of a `phi` must be defined by the end of the block that it names"
                }
                None if defined_by == Some("for") => "a branch from outside cannot enter a `for`",
                None => "merge the values of all paths with a `phi`",
            };
            format!(
                "`%{name}` is not defined on every path to this use: {path} skips its \
                 definition; {fix}"
            )
        };
        let note = match is_variable || left.is_some() {
            true => format!("`%{name}` is defined"),
            false => format!(
                "`%{name}` is defined in `%{}`",
                code.label(definition.0).name
            ),
        };
        self.error(used.operand.span, message)
            .note(local.span, note);
    }
}

/// The end of `from`, if it branches to `to`. A phi entry for any other block is reported elsewhere.
fn departure(code: Code<'_>, from: usize, to: usize) -> Option<Position> {
    let end = (from, code.body.blocks[from].instructions.len());
    let node = code.flow.cfg.node(end);
    // Predecessors are in order.
    code.flow.cfg.predecessors[to]
        .binary_search(&node)
        .is_ok()
        .then_some(end)
}

fn is_available(code: Code<'_>, definition: Position, used: Use<'_>) -> bool {
    let (above, node) = (
        code.flow.cfg.node(definition),
        code.flow.cfg.node(used.place),
    );
    if !code.flow.dominators.is_reachable(node) {
        return true;
    }
    match normal_edge(code, definition) {
        Some(normal) if above == node => used.phi == Some(normal),
        Some(normal) => {
            let only_way_in =
                |&before: &usize| before == above || code.flow.dominators.dominates(normal, before);
            code.flow.dominators.dominates(normal, node)
                && code.flow.cfg.predecessors[normal].iter().all(only_way_in)
        }
        None if above == node => definition.1 < used.place.1,
        None => code.flow.dominators.dominates(above, node),
    }
}

/// Where an `invoke` goes when it returns. Its result exists only along that edge.
fn normal_edge(code: Code<'_>, (block, index): Position) -> Option<usize> {
    let instruction = &code.body.blocks[block].instructions[index];
    match (instruction.opcode, instruction.operands.as_slice()) {
        (Opcode::Invoke, [.., normal, _]) => label(code.body, normal),
        _ => None,
    }
}

/// A path to a use that avoids the definition, as text for a message.
fn bypass(code: Code<'_>, definition: Position, used: Use<'_>) -> Option<String> {
    const ENDS: usize = 5;
    let cfg = &code.flow.cfg;
    let (above, normal) = (cfg.node(definition), normal_edge(code, definition));
    let is_open = |from, to| from != above || normal.is_some_and(|normal| normal != to);
    let nodes = cfg.path(cfg.node(used.place), is_open)?;
    let mut blocks: Vec<_> = nodes.into_iter().map(|node| cfg.block(node)).collect();
    blocks.dedup();
    blocks.extend(used.phi);
    let mut names: Vec<_> = blocks
        .into_iter()
        .map(|block| format!("`%{}`", code.label(block).name))
        .collect();
    names.dedup();
    if names.len() > 2 * ENDS + 1 {
        names.splice(ENDS..names.len() - ENDS, ["…".into()]);
    }
    Some(names.join(" -> "))
}
