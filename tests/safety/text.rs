//! Does at run time what the macro does, for IR that a test generates or reads.

use ir_front::check::{Checked, Lints, check};
use ir_front::diagnostic::Diagnostics;
use ir_front::parse::Grammar;
use ir_front::safety::{Borrow, Mode, RustSide, prove};
use ir_front::source::{Source, Sources};
use ir_model::Name;
use ir_model::interface::{Entry, Interface};
use ir_runtime::__private::{Bare, Recipe, on_fault};
use ir_runtime::Blueprint;

/// A module whose one entry is `@main`, and whether that is proved safe; or the first mistake.
pub fn blueprint(
    text: &[u8],
    borrows: &[Borrow],
    mode: Mode,
) -> Result<(Blueprint<Bare>, bool), String> {
    let sources = Sources::from(Source::file("generated.ll", text));
    let module = analyse(&sources)?;
    let main = module
        .tables
        .globals
        .iter()
        .find(|(_, global)| global.name == Name::Text("main".into()))
        .map(|(id, _)| id);
    let rust = RustSide {
        borrows: main
            .map(|main| (main, borrows.to_vec()))
            .into_iter()
            .collect(),
        hosts: Vec::new(),
    };
    let (module, proof) = prove(module, &sources, &rust, mode);
    let module = recheck(module, &sources);
    let is_safe = main
        .and_then(|main| proof.verdicts.get(&main))
        .is_some_and(|verdict| verdict.is_safe());

    let plan = ir_front::plan(module, &sources);
    let interface = Interface {
        entries: vec![Entry {
            name: "main".into(),
            exclusive: Vec::new(),
        }],
        proved: proof.proved,
        hosts: Vec::new(),
    };
    // SAFETY: the interface names what the proof gave, and `Bare` has no safe way to call.
    let blueprint = unsafe {
        Blueprint::new(
            Recipe::from_plan("module", Box::leak(Box::new(plan))),
            interface,
            Vec::new,
            on_fault,
            Bare,
        )
    };
    Ok((blueprint, is_safe))
}

/// Whether every function of a module is safe.
pub fn is_all_safe(text: &[u8], mode: Mode) -> bool {
    try_all_safe(text, mode).unwrap()
}

/// Whether every function of a module is safe; or the first mistake.
pub fn try_all_safe(text: &[u8], mode: Mode) -> Result<bool, String> {
    let sources = Sources::from(Source::file("read.ll", text));
    let (module, proof) = prove(analyse(&sources)?, &sources, &RustSide::default(), mode);
    recheck(module, &sources);
    Ok(proof.verdicts.values().all(|verdict| verdict.is_safe()))
}

const LINTS: Lints = Lints {
    allow_undefined_behavior: true,
    has_guards: false,
};

fn analyse(sources: &Sources) -> Result<Checked, String> {
    let mut diagnostics = Diagnostics::default();
    ir_front::analyse(sources, Grammar::Module, LINTS, &mut diagnostics)
        .map_err(|_| diagnostics.into_sorted()[0].render(sources))
}

/// Guarded code must pass the checker, as the code that it was made from did.
fn recheck(module: Checked, sources: &Sources) -> Checked {
    let mut diagnostics = Diagnostics::default();
    check(
        module.into_module(),
        Grammar::Module,
        LINTS,
        &mut diagnostics,
    )
    .unwrap_or_else(|_| panic!("guards: {}", diagnostics.into_sorted()[0].render(sources)))
}
