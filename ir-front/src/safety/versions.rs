//! The versions of each function: as written, and copies whose pointer parameters come with bounds.

use ir_model::hash::Map;
use ir_model::{Body, GlobalId, Instruction, LocalId, TypeId, Value};

use super::pointers::Pointers;
use super::program::Program;
use super::results::results;

/// Calls that would need more copies of one function go to the original, which keeps time linear.
const MAX_COPIES: usize = 4;

/// One version of a function.
pub(super) struct Version<'a> {
    pub function: GlobalId,
    pub pointers: Pointers<'a>,
    /// The version that the call at each position goes to, if it goes to a copy.
    pub calls: Map<(usize, usize), usize>,
}

/// The originals, in the order of the module's bodies, and then the copies.
pub(super) fn versions<'a>(
    program: &'a Program<'a>,
    may_copy: impl Fn(&'a Body) -> bool,
) -> Vec<Version<'a>> {
    let (bodies, results) = (&program.module.bodies, results(program));
    let version = |body: &'a Body, lent| Version {
        function: body.function.expect("a module's bodies are functions"),
        pointers: Pointers::new(program, body, lent, &results),
        calls: Map::default(),
    };
    let mut versions: Vec<_> = bodies
        .iter()
        .map(|body| version(body, Vec::new()))
        .collect();
    let copyable: Vec<bool> = bodies
        .iter()
        .map(|body| program.is_checked() && may_copy(body))
        .collect();
    let mut copies: Vec<Vec<usize>> = vec![Vec::new(); bodies.len()];
    let mut caller = 0;
    while program.is_checked() && caller < versions.len() {
        for (position, call) in versions[caller].pointers.instructions() {
            let Some((callee, lent)) = lending(program, &versions[caller].pointers, call) else {
                continue;
            };
            let mut copy = copies[callee]
                .iter()
                .copied()
                .find(|&copy| versions[copy].pointers.lent == lent);
            if copy.is_none() && copyable[callee] && copies[callee].len() < MAX_COPIES {
                copy = Some(*copies[callee].push_mut(versions.len()));
                versions.push(version(&bodies[callee], lent));
            }
            versions[caller]
                .calls
                .extend(copy.map(|copy| (position, copy)));
        }
        caller += 1;
    }
    versions
}

/// The body that a call goes to, and the parameters to which it gives pointers with bounds.
fn lending(
    program: &Program,
    pointers: &Pointers,
    call: &Instruction,
) -> Option<(usize, Vec<LocalId>)> {
    let body = *program.bodies.get(&program.open_callee(call)?)?;
    let params = program.module.bodies[body]
        .params
        .iter()
        .zip(&call.operands[1..]);
    let bounded = params
        .filter(|(_, argument)| argument.ty == TypeId::PTR && pointers.of(argument).is_bounded());
    let (lent, arguments): (Vec<LocalId>, Vec<_>) = bounded.unzip();
    let is_useful = arguments
        .iter()
        .any(|argument| !matches!(argument.value, Value::Null));
    is_useful.then_some((body, lent))
}
