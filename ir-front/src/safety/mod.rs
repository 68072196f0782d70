//! Which functions safe Rust may call, and the guards of `#[checked]`.
//!
//! `crate::analysis` finds the object behind each pointer, `allow` applies the rules to each
//! instruction, and `verdict` follows calls. Under `#[checked]`, `guard` then rewrites exactly what
//! `allow` found to be a hazard.

mod alias_sets;
mod allow;
mod demand;
mod findings;
mod guard;
mod hazard;
mod proof;
mod undef;
mod uninitialised;
mod verdict;
mod versions;

pub use allow::UNKNOWN_POINTER;
pub use demand::{OpaqueBorrow, infer_borrows};
use findings::Findings;
use ir_model::GlobalId;
use ir_model::hash::Set;
pub use proof::*;
use verdict::verdicts;

pub use crate::analysis::program::{Borrow, Mode, RustSide};
use crate::analysis::{Checked, Program};
use crate::layout::Layout;
use crate::source::Sources;

/// Gives each function a verdict, and adds guards if the mode asks for them. Existing ids keep their meaning.
pub fn prove(module: Checked, sources: &Sources, rust: &RustSide, mode: Mode) -> (Checked, Proof) {
    let layout = Layout::host();
    let program = Program::new(&module, &layout, rust, mode);
    let findings = Findings::new(&program);
    let found = verdicts(&findings);
    let versions = &findings.versions;
    let mut functions: Vec<GlobalId> = versions.iter().map(|version| version.function).collect();
    let guarded = (mode == Mode::Checked).then(|| guard::guard(&findings, sources, &mut functions));

    let (mut proof, mut proved) = (Proof::default(), Set::default());
    let mut moved = Vec::new();
    for ((version, function), verdict) in versions.iter().zip(functions).zip(found) {
        let code = version.pointers.instructions();
        let callees: Vec<_> = code.filter_map(|(_, call)| program.callee(call)).collect();
        // All that a safe function calls is safe too, so direct calls are enough.
        if verdict.is_safe() {
            proved.insert(function);
            let is_outside =
                |id: &&_| program.hosts.contains(id) || program.library.contains_key(id);
            proved.extend(callees.iter().filter(is_outside));
        }
        if version.index < module.bodies.len() {
            proof.verdicts.insert(version.function, verdict);
            proof.callees.insert(version.function, callees);
            moved.extend((function != version.function).then_some((version.function, function)));
        }
    }
    let module = guarded.unwrap_or(module);
    let name = |id| allow::proved_name(&module.tables.globals[id]).map(str::to_owned);
    proof.proved = proved.into_iter().filter_map(name).collect();
    let entry = |(old, new)| Some((old, name(new)?));
    proof.entries = moved.into_iter().filter_map(entry).collect();
    (module, proof)
}

/// With guards the proof also follows pointers through spills and calls, so `#[checked]` may remove an obstacle
/// that is not a hazard. This proves the module once more to find out, so it is left until an error needs it.
pub fn note_where_checked_helps(plain: &mut Proof, module: &Checked, rust: &RustSide) {
    let mut obstacles = plain.verdicts.values().flat_map(|it| &it.obstacles);
    if obstacles.all(|obstacle| obstacle.checked_helps) {
        return;
    }
    let layout = Layout::host();
    let program = Program::new(module, &layout, rust, Mode::Checked);
    let findings = Findings::new(&program);
    let originals = findings.versions.iter().take(module.bodies.len());
    for (version, checked) in originals.zip(verdicts(&findings)) {
        let verdict = plain.verdicts.get_mut(&version.function);
        for obstacle in verdict.into_iter().flat_map(|it| &mut it.obstacles) {
            obstacle.checked_helps |= checked.is_safe();
        }
    }
}
