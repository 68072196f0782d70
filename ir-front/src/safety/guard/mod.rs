//! `#[checked]`: rewrites a module so that each hazard is tested at run time, or cannot arise.

mod arithmetic;
mod bounds;
mod builder;
mod entry;
mod fault;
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
pub(super) fn guard(findings: &Findings, sources: &Sources, functions: &mut [GlobalId]) -> Checked {
    let program = findings.program;
    let mut globals = Globals::new(program.tables.clone(), sources);
    let mut forwarders = Vec::new();
    for (function, version) in functions.iter_mut().zip(&findings.versions) {
        let (old, pointers) = (*function, &version.pointers);
        let mut extra = bounds::part_types(&mut globals).repeat(pointers.bounded_params.len());
        extra.extend(pointers.passed_sizes().map(|_| globals.int(64)));
        if !extra.is_empty() {
            *function = globals.copy_function(old, &extra);
        }
        if pointers.passed_sizes().next().is_some() {
            let body = entry::forwarding_body(program, pointers, [old, *function], &mut globals);
            forwarders.push(body);
        }
    }

    // Aligns each variable as its accesses claim, so that only their offsets need testing.
    for (id, _) in program.tables.globals.iter() {
        let set = findings.alias_sets.of_object(0, Object::Global(id));
        let claimed = set.claimed_align;
        if program.variable(id).is_some_and(|it| it.align < claimed) {
            globals.tables.globals[id].symbol.align = Some(claimed);
        }
    }

    let rewrite = |version| Rewriter::new(findings, version, functions, &mut globals).run();
    let mut bodies: Vec<_> = findings.versions.iter().map(rewrite).collect();
    bodies.extend(forwarders);
    bodies.extend(fault::fault_body(&mut globals));
    globals.finish_messages();
    fault::allow_panics(&mut globals.tables, &mut bodies);
    let flows = bodies.iter().map(ControlFlow::new).collect();
    let module = Module {
        lost: Default::default(),
        tables: globals.tables,
        bodies,
        splices: program.module.splices.clone(),
    };
    Checked { module, flows }
}
