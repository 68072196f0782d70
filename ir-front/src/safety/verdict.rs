//! Propagates obstacles, and the need for the lock, from each function to its callers.

use ir_model::{GlobalId, GlobalKind, Instruction, Table, Value};

use super::allow;
use super::findings::Findings;
use super::hazard::Finding;
use super::proof::{Obstacle, Verdict};
use crate::analysis::{Program, instructions};
use crate::source::Span;

/// A verdict lists no more than this, which keeps messages short and time linear.
const MAX_OBSTACLES: usize = 8;

/// The verdict of each version.
pub(super) fn verdicts(findings: &Findings) -> Vec<Verdict> {
    let program = findings.program;
    let everywhere = allow::module_obstacles(program).into_iter().map(refusal);
    let everywhere: Vec<_> = everywhere.take(MAX_OBSTACLES).collect();
    let race_free = always_atomic(program);
    let mut callers = vec![Vec::new(); findings.versions.len()];
    let mut verdicts = Vec::new();
    for (index, version) in findings.versions.iter().enumerate() {
        let mut verdict = Verdict::default();
        verdict.obstacles.extend(own_obstacles(findings, index));
        verdict.add_obstacles(&everywhere);
        for (position, instruction) in version.pointers.instructions() {
            let original = || program.bodies.get(&program.callee(instruction)?);
            if let Some(&target) = version.calls.get(&position).or_else(original) {
                callers[target].push(index);
            }
            for_each_mutable(program, instruction, &mut |id| {
                verdict.needs_lock |= !race_free[id]
            });
        }
        verdicts.push(verdict);
    }

    // A verdict changes at most `MAX_OBSTACLES + 1` times, so this takes linear time.
    let mut pending: Vec<usize> = (0..verdicts.len()).collect();
    while let Some(callee) = pending.pop() {
        let found = verdicts[callee].clone();
        let callers = callers[callee].iter();
        pending.extend(callers.filter(|&&caller| verdicts[caller].merge(&found)));
    }
    verdicts
}

impl Verdict {
    fn add_obstacles(&mut self, obstacles: &[Obstacle]) {
        for obstacle in obstacles {
            if self.obstacles.len() < MAX_OBSTACLES && !self.obstacles.contains(obstacle) {
                self.obstacles.push(obstacle.clone());
            }
        }
    }

    /// Adds a callee's verdict, and says whether that changed anything.
    fn merge(&mut self, callee: &Self) -> bool {
        let before = (self.obstacles.len(), self.needs_lock);
        self.add_obstacles(&callee.obstacles);
        self.needs_lock |= callee.needs_lock;
        (self.obstacles.len(), self.needs_lock) != before
    }
}

/// The obstacles in a function's header, and one for each instruction that is not allowed.
fn own_obstacles(findings: &Findings, index: usize) -> Vec<Obstacle> {
    let (program, version) = (findings.program, &findings.versions[index]);
    let code = instructions(version.pointers.body).filter_map(|(position, instruction)| {
        let findings = findings.by_version[index].get(&position)?.iter();
        match findings.min_by_key(|finding| matches!(finding, Finding::Hazard(_)))? {
            Finding::Refusal(reason) => Some(refusal((instruction.whole, reason.clone()))),
            Finding::Hazard(_) if program.is_checked() => None,
            Finding::Hazard(hazard) => Some(Obstacle {
                span: instruction.whole,
                reason: hazard.reason().into(),
                checked_helps: true,
            }),
        }
    });
    let header = allow::function_obstacles(program, version.function).into_iter();
    (header.map(refusal).chain(code).take(MAX_OBSTACLES)).collect()
}

fn refusal((span, reason): (Span, String)) -> Obstacle {
    Obstacle {
        span,
        reason,
        checked_helps: false,
    }
}

/// Whether each variable is free of races, because all code names it only to access the whole atomically.
fn always_atomic(program: &Program) -> Table<GlobalId, bool> {
    let mut is_atomic = program.tables.globals.map(|_| true);
    for instruction in program.instructions() {
        for_each_mutable(program, instruction, &mut |id| {
            is_atomic[id] &= program.access(instruction).is_some_and(|access| {
                access.synchronises
                    && access.ty == program.tables.globals[id].ty
                    && instruction.operands[access.pointer].global() == Some(id)
            });
        });
    }
    is_atomic
}

/// Visits each mutable variable that an instruction names. An alias may stand for one.
fn for_each_mutable(program: &Program, instruction: &Instruction, visit: &mut dyn FnMut(GlobalId)) {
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
