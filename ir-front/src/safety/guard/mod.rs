//! `#[checked]`: rewrites a module so that each hazard is tested at run time, or cannot arise.

mod arithmetic;
mod bounds;
mod builder;
mod entry;
mod function;
mod globals;
mod library;
mod memory;
mod offset;
mod poison;
mod slot;
mod table;
mod vector;

use function::Rewriter;
use globals::Globals;
use ir_model::{GlobalId, Module};

use super::findings::Findings;
use crate::analysis::{Checked, ControlFlow, Object};
use crate::source::Sources;

/// The module with its guards. `functions` has an entry for each version; those that need more
/// parameters are changed to the functions that they become.
pub(super) fn guard(analysis: &Findings, sources: &Sources, functions: &mut [GlobalId]) -> Checked {
    let program = analysis.program;
    let mut globals = Globals::new(program.tables.clone(), sources);
    let mut forwarders = Vec::new();
    for (function, version) in functions.iter_mut().zip(&analysis.versions) {
        let (old, pointers) = (*function, &version.pointers);
        let mut extra = bounds::part_types(&mut globals).repeat(pointers.bounded_params.len());
        extra.extend(pointers.passed_sizes().map(|_| globals.int(64)));
        if !extra.is_empty() {
            *function = globals.copy_function(old, &extra);
        }
        if pointers.passed_sizes().next().is_some() {
            forwarders.push(entry::forwarding_body(
                program,
                pointers,
                [old, *function],
                &mut globals,
            ));
        }
    }

    // Aligns each variable as its accesses claim, so that only their offsets need testing.
    for (id, _) in program.tables.globals.iter() {
        let claimed = analysis
            .alias_sets
            .of_object(0, Object::Global(id))
            .claimed_align;
        if program
            .variable(id)
            .is_some_and(|allocation| allocation.align < claimed)
        {
            globals.tables.globals[id].symbol.align = Some(claimed);
        }
    }

    let rewrite = |version| Rewriter::new(analysis, version, functions, &mut globals).run();
    let mut bodies: Vec<_> = analysis.versions.iter().map(rewrite).collect();
    bodies.extend(forwarders);
    bodies.extend(builder::fault_body(&mut globals));
    globals.finish_messages();
    globals.allow_panics(&mut bodies);
    let flows = bodies.iter().map(ControlFlow::new).collect();
    let module = Module {
        lost: Default::default(),
        tables: globals.tables,
        bodies,
        splices: program.module.splices.clone(),
    };
    Checked { module, flows }
}
