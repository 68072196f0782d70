//! Spreads what each function holds to all that can reach it.

use ir_model::hash::{Map, Set};
use ir_model::{GlobalId, GlobalKind, Instruction, Value};

use super::allow;
use super::analysis::Analysis;
use super::hazard::Finding;
use super::interface::{Obstacle, Verdict};
use super::program::Program;
use crate::source::Span;

/// A verdict lists no more than this, which keeps messages short and time linear.
const MAX_OBSTACLES: usize = 8;

/// The verdict of each version.
pub(super) fn verdicts(analysis: &Analysis) -> Vec<Verdict> {
    let program = analysis.program;
    let everywhere: Vec<_> = allow::module_obstacles(program)
        .into_iter()
        .take(MAX_OBSTACLES)
        .map(refusal)
        .collect();
    let unshared = always_atomic(program);
    let mut callers = vec![Vec::new(); analysis.versions.len()];
    let mut verdicts = Vec::new();
    for (index, version) in analysis.versions.iter().enumerate() {
        let mut verdict = Verdict {
            obstacles: own_obstacles(analysis, index),
            ..Verdict::default()
        };
        absorb(
            &mut verdict,
            &Verdict {
                obstacles: everywhere.clone(),
                ..Verdict::default()
            },
        );
        for (position, instruction) in version.pointers.instructions() {
            let callee = program.callee(instruction);
            if let Some(&target) = version
                .calls
                .get(&position)
                .or_else(|| program.bodies.get(&callee?))
            {
                callers[target].push(index);
            }
            for_each_mutable(program, instruction, |id| {
                verdict.needs_lock |= !unshared.contains(&id)
            });
        }
        verdicts.push(verdict);
    }

    // A verdict changes at most `MAX_OBSTACLES + 1` times, so this takes linear time.
    let mut pending: Vec<usize> = (0..verdicts.len()).collect();
    while let Some(callee) = pending.pop() {
        let found = verdicts[callee].clone();
        pending.extend(
            callers[callee]
                .iter()
                .filter(|&&caller| absorb(&mut verdicts[caller], &found)),
        );
    }
    verdicts
}

/// Adds a callee's verdict to its caller's, and says whether that changed.
fn absorb(caller: &mut Verdict, callee: &Verdict) -> bool {
    let measure = |verdict: &Verdict| (verdict.obstacles.len(), verdict.needs_lock);
    let before = measure(caller);
    for obstacle in &callee.obstacles {
        if caller.obstacles.len() < MAX_OBSTACLES && !caller.obstacles.contains(obstacle) {
            caller.obstacles.push(obstacle.clone());
        }
    }
    caller.needs_lock |= callee.needs_lock;
    measure(caller) != before
}

/// One for each instruction that is in the way.
fn own_obstacles(analysis: &Analysis, index: usize) -> Vec<Obstacle> {
    let (program, version) = (analysis.program, &analysis.versions[index]);
    let blocks = version.pointers.body.blocks.iter().enumerate();
    let instructions = blocks
        .flat_map(|(block, code)| (0..).map(move |at| (block, at)).zip(&code.instructions))
        .filter_map(|(position, instruction)| {
            let (span, findings) = (instruction.whole, analysis.findings[index].get(&position)?);
            match findings
                .iter()
                .min_by_key(|finding| matches!(finding, Finding::Hazard(_)))?
            {
                Finding::Refusal(reason) => Some(refusal((span, reason.clone()))),
                Finding::Hazard(_) if program.is_checked() => None,
                Finding::Hazard(hazard) => Some(Obstacle {
                    span,
                    reason: hazard.reason().into(),
                    checked_helps: true,
                }),
            }
        });
    let header = allow::function_obstacles(program, version.function)
        .into_iter()
        .map(refusal);
    header.chain(instructions).take(MAX_OBSTACLES).collect()
}

fn refusal((span, reason): (Span, String)) -> Obstacle {
    Obstacle {
        span,
        reason,
        checked_helps: false,
    }
}

/// The mutable variables that cannot race: all code names them only to access the whole atomically.
fn always_atomic(program: &Program) -> Set<GlobalId> {
    let mut is_atomic = Map::default();
    let blocks = program.module.bodies.iter().flat_map(|body| &body.blocks);
    for instruction in blocks.flat_map(|block| &block.instructions) {
        for_each_mutable(program, instruction, |id| {
            let touch = program
                .touch(instruction)
                .filter(|touch| touch.synchronises && touch.ty == program.tables.globals[id].ty);
            let is_address = |pointer: usize| matches!(instruction.operands[pointer].value, Value::Global(named) if named == id);
            *is_atomic.entry(id).or_insert(true) &=
                touch.is_some_and(|touch| is_address(touch.pointer));
        });
    }
    is_atomic
        .into_iter()
        .filter_map(|(id, is_atomic)| is_atomic.then_some(id))
        .collect()
}

/// Visits each mutable variable that an instruction names. An alias may stand for one.
fn for_each_mutable(program: &Program, instruction: &Instruction, mut visit: impl FnMut(GlobalId)) {
    for operand in &instruction.operands {
        operand.walk(&mut |part| {
            if let Value::Global(id) = part.value {
                match &program.tables.globals[id].kind {
                    GlobalKind::Variable(variable) if !variable.constant => visit(id),
                    GlobalKind::Alias(_) => visit(id),
                    _ => {}
                }
            }
        });
    }
}
