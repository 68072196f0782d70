//! From text to a module without rustc, for IR that a test generates.

use ir_front::check::Lints;
use ir_front::diagnostic::Diagnostics;
use ir_front::parse::Grammar;
use ir_front::source::{Source, Sources};
use ir_model::plan::Plan;
use ir_runtime::__private::Recipe;

/// What the macro would expand the text to, under the name `module`, or else its first error.
pub fn recipe(text: &[u8]) -> Result<Recipe, String> {
    let lints = Lints {
        allow_undefined_behavior: true,
        ..Lints::default()
    };
    recipe_with(text, lints)
}

/// As [`recipe`], with other lints.
pub fn recipe_with(text: &[u8], lints: Lints) -> Result<Recipe, String> {
    let (mut sources, mut diagnostics) = (Sources::default(), Diagnostics::default());
    sources.add(Source::file("generated.ll", text));
    let Ok(module) = ir_front::analyse(&sources, Grammar::Module, lints, &mut diagnostics) else {
        return Err(diagnostics.into_sorted()[0].render(&sources));
    };
    let plan = Plan::from_bytes(&ir_front::plan(module, &sources).to_bytes());
    Ok(Recipe::from_plan("module", Box::leak(Box::new(plan))))
}
