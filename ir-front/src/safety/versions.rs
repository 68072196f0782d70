//! The versions of each function: as written, and copies whose pointer parameters come with bounds.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::{Flags, GlobalId, Instruction, LocalId, Value};

use super::allow::function_obstacles;
use crate::analysis::{PointerAnalysis, Position, Program, instructions, returned_objects};

/// Calls that would need more copies of one function go to the original, which keeps time linear.
const MAX_COPIES: usize = 4;

/// One version of a function.
pub(super) struct Version<'a> {
    /// Its index among all versions.
    pub index: usize,
    pub function: GlobalId,
    pub pointers: PointerAnalysis<'a>,
    /// The version that the call at each position goes to, if it goes to a copy.
    pub calls: Map<Position, usize>,
}

/// The originals, in the order of the module's bodies, and then the copies.
pub(super) fn versions<'a>(program: &'a Program<'a>) -> Vec<Version<'a>> {
    let returned = returned_objects(program);
    let version = |index, function, bounded_params| Version {
        index,
        function,
        pointers: PointerAnalysis::new(program, function, bounded_params, &returned),
        calls: Map::default(),
    };
    let functions = (program.module.bodies.iter()).filter_map(|body| body.function);
    let originals = (functions.enumerate()).map(|(index, id)| version(index, id, Vec::new()));
    let mut versions: Vec<_> = originals.collect();
    // The copies of each function that may be copied.
    let mut copies: Map<GlobalId, Vec<usize>> = (versions.iter())
        .filter(|original| program.is_checked() && may_copy(program, original))
        .map(|original| (original.function, Vec::new()))
        .collect();
    let mut caller = 0;
    while !copies.is_empty() && caller < versions.len() {
        for (position, call) in versions[caller].pointers.instructions() {
            if let Some(callee) = program.rewritable_callee(call)
                && let Some(copies) = copies.get_mut(&callee)
                && let original = &versions[program.bodies[&callee]]
                && let Some(params) = bounded_params(&versions[caller], original, call)
            {
                let fits = |&copy: &usize| versions[copy].pointers.bounded_params == params;
                let mut copy = copies.iter().copied().find(fits);
                if copy.is_none() && copies.len() < MAX_COPIES {
                    copy = Some(*copies.push_mut(versions.len()));
                    versions.push(version(versions.len(), callee, params));
                }
                (versions[caller].calls).extend(copy.map(|copy| (position, copy)));
            }
        }
        caller += 1;
    }
    versions
}

/// The parameters to which a call gives pointers with bounds; none if all of those are null.
fn bounded_params(caller: &Version, callee: &Version, call: &Instruction) -> Option<Vec<LocalId>> {
    let params = callee.pointers.body.params.iter().zip(&call.operands[1..]);
    let bounded = params.filter(|(_, argument)| caller.pointers.of(argument).is_bounded());
    let (params, arguments): (Vec<LocalId>, Vec<_>) = bounded.unzip();
    let is_useful = (arguments.iter()).any(|argument| !matches!(argument.value, Value::Null));
    is_useful.then_some(params)
}

/// Whether a function means the same under another name and with more parameters.
fn may_copy(program: &Program, original: &Version) -> bool {
    function_obstacles(program, original.function).is_empty()
        && !instructions(original.pointers.body).any(|(_, instruction)| {
            matches!(instruction.opcode, Opcode::IndirectBr | Opcode::CallBr)
                || instruction.head.flags.contains(Flags::MUSTTAIL)
        })
}
