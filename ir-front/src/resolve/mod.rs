//! Names to definitions. The parser gives every name an id; this reports those that nothing defines,
//! and then brings old spellings up to date.

mod globals;
mod locals;
mod structs;
mod upgrade;

use std::cell::OnceCell;

use ir_model::hash::{Map, Set};
use ir_model::{Definition, Module, Name};

use crate::diagnostic::{Diagnostics, Suggester};
use crate::parse::Grammar;
use crate::source::{Sources, Span};

pub(crate) fn resolve(
    module: &mut Module,
    sources: &Sources,
    grammar: Grammar,
    diagnostics: &mut Diagnostics,
) {
    let mut resolver = Resolver {
        module,
        sources,
        grammar,
        diagnostics,
        suggester: Suggester::default(),
        index: OnceCell::new(),
    };
    for body in &resolver.module.bodies {
        resolver.undefined_locals(body);
    }
    // A fragment's globals and structs are looked up in the user's module.
    if grammar == Grammar::Module {
        resolver.undefined_globals();
        resolver.undefined_structs();
    }
    resolver.undefined_comdats();
    structs::limit_nesting(module, diagnostics);
    upgrade::upgrade(module, diagnostics);
}

struct Resolver<'a> {
    module: &'a Module,
    sources: &'a Sources,
    grammar: Grammar,
    diagnostics: &'a mut Diagnostics,
    suggester: Suggester,
    /// Built for the first mistake that needs it.
    index: OnceCell<Index<'a>>,
}

/// Where each name is defined, for advice on one that has the wrong sigil or scope.
struct Index<'a> {
    globals: Set<&'a Name>,
    locals: Map<&'a Name, Span>,
}

impl<'a> Resolver<'a> {
    fn index(&self) -> &Index<'a> {
        self.index.get_or_init(|| {
            let tables = &self.module.tables;
            let locals = (self.module.bodies.iter()).flat_map(|body| body.locals.iter());
            let locals = locals.filter(|(_, local)| local.definition != Definition::Missing);
            Index {
                globals: (tables.order.iter().map(|&id| &tables.globals[id].name)).collect(),
                locals: locals.map(|(_, local)| (&local.name, local.span)).collect(),
            }
        })
    }

    /// "; did you mean …?", if one of `candidates` is near `name`.
    fn suggestion(&mut self, sigil: char, name: &Name, candidates: &[&[u8]]) -> Option<String> {
        let near = self
            .suggester
            .nearest(name.text()?, &mut candidates.iter())?;
        Some(format!(
            "; did you mean `{sigil}{}`?",
            Name::Text(near.to_vec())
        ))
    }
}
