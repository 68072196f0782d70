//! Which functions safe Rust may call, and the guards of `#[checked]`.
//!
//! `pointers` finds the object behind each pointer, `allow` judges each instruction, and `verdict`
//! follows calls. Under `#[checked]`, `guard` then rewrites exactly what `allow` found to be a hazard.

mod allow;
mod analysis;
mod guard;
mod hazard;
mod interface;
mod measure;
mod origin;
mod pointers;
mod program;
mod regions;
mod results;
mod verdict;
mod versions;
mod written;

pub use allow::UNKNOWN_POINTER;
use analysis::Analysis;
pub use interface::*;
use ir_model::GlobalId;
use ir_model::hash::Set;
use ir_model::layout::Layout;
use program::Program;
use verdict::verdicts;
use versions::Version;

use crate::check::Checked;
use crate::source::Sources;

/// Judges every function, and adds guards if the mode asks for them. Existing ids keep their meaning.
pub fn prove(module: Checked, sources: &Sources, rust: &RustSide, mode: Mode) -> (Checked, Proof) {
    let layout = Layout::host();
    let program = Program::new(&module, &layout, rust, mode);
    let analysis = Analysis::new(&program);
    let mut found = verdicts(&analysis);
    let mut functions: Vec<GlobalId> = analysis
        .versions
        .iter()
        .map(|version| version.function)
        .collect();
    let guarded = match mode {
        Mode::Checked => Some(guard::guard(&analysis, sources, &mut functions)),
        Mode::Plain => {
            note_where_checked_helps(
                &mut found,
                &Program::new(&module, &layout, rust, Mode::Checked),
            );
            None
        }
    };

    let originals = module.bodies.len();
    let callees = (analysis.versions[..originals].iter())
        .map(|version| (version.function, callees(&program, version).collect()))
        .collect();
    let proved = proved_functions(&analysis, &functions, &found);
    let module = guarded.map_or(module, Checked);
    let names =
        (proved.into_iter()).filter_map(|id| allow::proved_name(&module.tables.globals[id]));
    let proof = Proof {
        proved: names.map(str::to_owned).collect(),
        verdicts: functions.into_iter().zip(found).take(originals).collect(),
        callees,
    };
    (module, proof)
}

/// Guards also let the proof follow pointers through spills and calls, which no one instruction shows.
fn note_where_checked_helps(plain: &mut [Verdict], checked: &Program) {
    if plain
        .iter()
        .flat_map(|verdict| &verdict.obstacles)
        .all(|obstacle| obstacle.checked_helps)
    {
        return;
    }
    for (plain, checked) in plain.iter_mut().zip(verdicts(&Analysis::new(checked))) {
        for obstacle in &mut plain.obstacles {
            obstacle.checked_helps |= checked.is_safe();
        }
    }
}

/// The safe functions, and the Rust functions that they call. All that a safe function calls is safe too,
/// so direct calls are enough.
fn proved_functions(
    analysis: &Analysis,
    functions: &[GlobalId],
    verdicts: &[Verdict],
) -> Set<GlobalId> {
    let program = analysis.program;
    let mut proved = Set::default();
    for ((version, &function), verdict) in analysis.versions.iter().zip(functions).zip(verdicts) {
        if verdict.is_safe() {
            proved.insert(function);
            proved
                .extend(callees(program, version).filter(|callee| program.hosts.contains(callee)));
        }
    }
    proved
}

fn callees<'a>(program: &'a Program, version: &'a Version) -> impl Iterator<Item = GlobalId> + 'a {
    (version.pointers.instructions()).filter_map(|(_, instruction)| program.callee(instruction))
}
