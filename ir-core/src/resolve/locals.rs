//! Values and labels that are not defined.

use super::Resolver;
use crate::model::{Body, Definition, Local, Name, TypeId, Value};

impl<'a> Resolver<'a> {
    pub(super) fn undefined_locals(&mut self, body: &'a Body) {
        let lost = &self.module.lost;
        let is_undefined =
            |local: &Local| local.definition == Definition::Missing && !lost.contains(&local.span);
        if !body.locals.iter().any(|(_, local)| is_undefined(local)) {
            return;
        }
        let mut is_label = body
            .locals
            .map(|local| matches!(local.definition, Definition::Label(_)));
        for operand in body
            .blocks
            .iter()
            .flat_map(|block| &block.instructions)
            .flat_map(|it| &it.operands)
        {
            operand.walk(&mut |operand| {
                if let (Value::Local(id), TypeId::LABEL) = (&operand.value, operand.ty) {
                    is_label[*id] = true;
                }
            });
        }
        let [values, labels] = [false, true].map(|wanted| {
            let defined = body
                .locals
                .iter()
                .filter(|(id, local)| is_label[*id] == wanted && !is_undefined(local));
            defined
                .filter_map(|(_, local)| local.name.text())
                .collect::<Vec<_>>()
        });
        for (id, local) in body.locals.iter().filter(|(_, local)| is_undefined(local)) {
            self.undefined_local(
                local,
                is_label[id],
                if is_label[id] { &labels } else { &values },
            );
        }
    }

    fn undefined_local(&mut self, local: &Local, is_label: bool, candidates: &[&[u8]]) {
        let name = &local.name;
        let is_named = matches!(name, Name::Text(_));
        let elsewhere = self.index().locals.get(name).copied().filter(|_| is_named);
        let advice = match is_named && !is_label && self.index().globals.contains(name) {
            true => Some(format!("; did you mean the global `@{name}`?")),
            false => self.suggestion('%', name, candidates),
        };
        let what = if is_label { "the label " } else { "" };
        let message = format!(
            "{what}`%{name}` is not defined{}",
            advice.as_deref().unwrap_or_default()
        );
        let error = self.diagnostics.error(local.span, message);
        if let (Some(span), None) = (elsewhere, advice) {
            error.note(
                span,
                format!("names are local to their function; another has a `%{name}`"),
            );
        }
    }
}
