//! `#[checked]`: rewrites a module so that each hazard is guarded, or has a meaning.

mod arithmetic;
mod bounds;
mod function;
mod items;
mod memory;
mod slot;
mod writer;

use function::Rewriter;
use ir_model::{GlobalId, Module};
use items::Items;

use super::analysis::Analysis;
use super::origin::Object;
use crate::source::Sources;

/// The module with its guards. `functions` has an entry for each version; those of copies are
/// changed to the functions that they become.
pub(super) fn guard(analysis: &Analysis, sources: &Sources, functions: &mut [GlobalId]) -> Module {
    let program = analysis.program;
    let mut items = Items::new(program.tables.clone(), sources);
    for (function, version) in functions
        .iter_mut()
        .zip(&analysis.versions)
        .skip(program.module.bodies.len())
    {
        let extra = bounds::part_types(&mut items).repeat(version.pointers.lent.len());
        *function = items.copy_function(*function, &extra);
    }

    // Whether an access is aligned then follows from its offset, and not from where an object fell.
    for (id, _) in program.tables.globals.iter() {
        let claimed = analysis
            .regions
            .of_object(0, Object::Variable(id))
            .claimed_align;
        if program
            .variable(id)
            .is_some_and(|room| room.align < claimed)
        {
            items.tables.globals[id].symbol.align = Some(claimed);
        }
    }

    let rewrite = |index| Rewriter::new(analysis, index, functions, &mut items).run();
    let mut bodies: Vec<_> = (0..functions.len()).map(rewrite).collect();
    bodies.extend(writer::fault_body(&mut items));
    items.allow_panics(&mut bodies);
    Module {
        lost: Default::default(),
        tables: items.tables,
        bodies,
        splices: program.module.splices.clone(),
    }
}
