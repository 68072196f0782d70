//! Aliases and ifuncs.

use ir_model::typing::TypeSystem;
use ir_model::{Global, GlobalId, GlobalKind, Linkage, Operand, Value};

use super::checker::Checker;
use super::global::is_declaration;

impl Checker<'_> {
    pub(super) fn alias(&mut self, alias: &Global, target: &Operand) {
        if !self.constant(target) {
            return;
        }
        let is_address = matches!(
            target.value,
            Value::Global(_) | Value::Expression(_) | Value::Error
        );
        let fits = is_address && self.types.shape(target.ty).may_be_pointer();
        self.require(
            fits,
            target.span,
            "an alias stands for a global, or for an address computed from one",
        );
        let elsewhere = |global: &Global| global.symbol.linkage == Linkage::AvailableExternally;
        target.walk(&mut |part| {
            let Some(global) = self.global(part) else {
                return;
            };
            let problem = match global.kind {
                GlobalKind::Undefined => return,
                _ if elsewhere(alias) && !elsewhere(global) => {
                    "is not `available_externally` as the alias is"
                }
                _ if !elsewhere(alias) && (is_declaration(global) || elsewhere(global)) => {
                    "is not defined in this module"
                }
                GlobalKind::Alias(_) if global.symbol.linkage.is_interposable() => {
                    "is an alias that the linker may replace"
                }
                _ => return,
            };
            let name = &global.name;
            self.error(
                part.span,
                format!("an alias cannot stand for `@{name}`, which {problem}"),
            )
            .note(global.span, format!("`@{name}` is declared"));
        });
    }

    pub(super) fn alias_cycles(&mut self) {
        let globals = &self.tables.globals;
        let mut seen = globals.map(|_| None);
        for &start in &self.tables.order {
            let mut next = Some(start);
            while let Some(id) = next.filter(|&id| seen[id].is_none()) {
                seen[id] = Some(start);
                next = aliased(&globals[id]);
            }
            if let Some(id) = next.filter(|&id| seen[id] == Some(start)) {
                self.error_once(
                    globals[id].span,
                    format!(
                        "the alias `@{}` ends up standing for itself",
                        globals[id].name
                    ),
                );
            }
        }
    }

    pub(super) fn ifunc(&mut self, resolver: &Operand) {
        let Some(global) = self.global(resolver).filter(|_| self.constant(resolver)) else {
            return;
        };
        let fits = match global.kind {
            GlobalKind::Undefined | GlobalKind::Alias(_) => true,
            _ => {
                global.function().is_some_and(|function| function.defined)
                    && self
                        .types
                        .shape(self.return_type(global.ty))
                        .may_be_pointer()
            }
        };
        self.require(
            fits,
            resolver.span,
            "a resolver must be a function that is defined here and returns a pointer",
        );
    }
}

/// The global that an alias is computed from.
fn aliased(global: &Global) -> Option<GlobalId> {
    let GlobalKind::Alias(target) = &global.kind else {
        return None;
    };
    let mut first = None;
    target.walk(&mut |part| first = first.or(part.global()));
    first
}
