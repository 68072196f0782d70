//! Reports named structs that contain themselves or nest too deeply, and removes their fields, since later
//! stages recurse over types.

use ir_model::{MAX_DEPTH, Module, StructBody, StructId, Type, TypeId};

use crate::diagnostic::Diagnostics;

#[derive(Clone, Copy)]
enum State {
    Unseen,
    /// Its parts are being visited.
    Open,
    /// It nests this deeply.
    Depth(usize),
    /// It holds a struct that has been reported, and nests this deeply without it.
    HoldsReported(usize),
}

pub(super) fn limit_nesting(module: &mut Module, diagnostics: &mut Diagnostics) {
    let mut states = module.tables.types.all().map(|_| State::Unseen);
    let mut stack: Vec<(TypeId, bool)> = (0..states.len() as u32)
        .rev()
        .map(|id| (TypeId(id), false))
        .collect();
    // The structs that are being visited, innermost last.
    let mut path: Vec<StructId> = Vec::new();
    while let Some((ty, leaving)) = stack.pop() {
        let types = &module.tables.types;
        let named = match types[ty] {
            Type::Named(id) => Some(id),
            _ => None,
        };
        match (leaving, states[ty]) {
            (false, State::Unseen) => {
                states[ty] = State::Open;
                path.extend(named);
                stack.push((ty, true));
                stack.extend(types.parts(ty).map(|part| (part, false)));
            }
            (false, State::Open) => {
                if let Some(&id) = path.last() {
                    remove_fields(
                        module,
                        diagnostics,
                        id,
                        Some("holds itself, so it has no size; hold a `ptr` to it instead"),
                    );
                }
            }
            (false, _) => {}
            (true, _) => {
                let (mut depth, mut holds_reported) = (0, false);
                for part in types.parts(ty) {
                    if let State::Depth(inner) | State::HoldsReported(inner) = states[part] {
                        depth = depth.max(inner + 1);
                    }
                    holds_reported |= matches!(states[part], State::HoldsReported(_));
                }
                if let Some(id) = named.and_then(|_| path.pop())
                    && depth > MAX_DEPTH
                {
                    let problem =
                        format!("nests more than {MAX_DEPTH} deep, which is the limit for types");
                    remove_fields(
                        module,
                        diagnostics,
                        id,
                        (!holds_reported).then_some(&problem),
                    );
                    (depth, holds_reported) = (0, true);
                }
                states[ty] = if holds_reported {
                    State::HoldsReported(depth)
                } else {
                    State::Depth(depth)
                };
            }
        }
    }
}

fn remove_fields(
    module: &mut Module,
    diagnostics: &mut Diagnostics,
    id: StructId,
    problem: Option<&str>,
) {
    let named = &mut module.tables.types.structs[id];
    named.body = StructBody::Undefined;
    if module.lost.insert(named.span)
        && let Some(problem) = problem
    {
        diagnostics.error(named.span, format!("`%{}` {problem}", named.name));
    }
}
