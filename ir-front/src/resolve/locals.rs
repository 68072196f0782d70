//! Values and labels that are not defined.

use ir_model::keyword::Keyword;
use ir_model::opcode::Form;
use ir_model::{Body, Definition, Instruction, Local, Name, TypeId, Value};

use super::Resolver;
use crate::analysis::instructions;
use crate::parse::Grammar;
use crate::source::Span;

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
        for operand in instructions(body).flat_map(|(_, it)| &it.operands) {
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
        let mut unnamed = self.unnamed_results(body);
        for (id, local) in body.locals.iter().filter(|(_, local)| is_undefined(local)) {
            match is_label[id] {
                true => self.undefined_label(body, local, &labels),
                false => self.undefined_value(local, &values, &mut unnamed),
            }
        }
    }

    /// The instructions whose result has no written name, so that an undefined name may be meant for it. In
    /// reverse order.
    fn unnamed_results(&self, body: &'a Body) -> Vec<&'a Instruction> {
        let mut unnamed = Vec::new();
        for block in body.blocks.iter().rev() {
            for it in block.instructions.iter().rev() {
                let is_implied = it
                    .head
                    .result
                    .is_some_and(|result| body.locals[result].span == it.span);
                // A call may be there only for its effects.
                if is_implied
                    && (it.opcode.form() != Form::Call || self.module.lost.contains(&it.span))
                {
                    unnamed.push(it);
                }
            }
        }
        unnamed
    }

    fn undefined_value(
        &mut self,
        local: &Local,
        candidates: &[&[u8]],
        unnamed: &mut Vec<&Instruction>,
    ) {
        let name = &local.name;
        let is_named = matches!(name, Name::Text(_));
        if (self.sources.parameters.iter()).any(|it| name.text() == Some(it.as_bytes())) {
            let advice = format!("; the module's parameter is spliced as `#{name}`");
            return self.undefined_local("", local, Some(advice), None);
        }
        // An instruction cannot have been meant to define its own operand.
        let source = unnamed.pop_if(|it| is_named && !it.whole.contains(local.span));
        if source.is_some_and(|it| self.module.lost.contains(&it.span)) {
            return;
        }
        let advice = match is_named && self.index().globals.contains(name) {
            true => Some(format!("; did you mean the global `@{name}`?")),
            false => self.suggestion('%', name, candidates),
        };
        let note = match source {
            Some(it) => Some((
                it.span,
                format!(
                    "`%{name} =` may be missing before the `{}`",
                    it.opcode.keyword()
                ),
            )),
            None => self.same_name_elsewhere(name).filter(|_| advice.is_none()),
        };
        let may_be_rust = is_named && self.grammar != Grammar::Module;
        let advice = advice.or_else(|| {
            may_be_rust.then(|| "; a Rust variable is spliced with `#`, not `%`".to_owned())
        });
        self.undefined_local("", local, advice, note);
    }

    fn undefined_label(&mut self, body: &Body, local: &Local, candidates: &[&[u8]]) {
        let name = &local.name;
        let advice = match &body.locals[body.blocks[0].label].name {
            Name::Number(number) if name.text() == Some(b"entry") && body.function.is_some() => {
                Some(format!(
                    "; the first block has no label, so write `%{number}`, or start it with `entry:`"
                ))
            }
            _ => self.suggestion('%', name, candidates),
        };
        let note = self.same_name_elsewhere(name).filter(|_| advice.is_none());
        self.undefined_local("the label ", local, advice, note);
    }

    /// A note on the local of this name in another function.
    fn same_name_elsewhere(&self, name: &Name) -> Option<(Span, String)> {
        name.text()?;
        let span = *self.index().locals.get(name)?;
        let note = format!("names are local to their function; another has a `%{name}`");
        Some((span, note))
    }

    fn undefined_local(
        &mut self,
        what: &str,
        local: &Local,
        advice: Option<String>,
        note: Option<(Span, String)>,
    ) {
        let message = format!(
            "{what}`%{}` is not defined{}",
            local.name,
            advice.unwrap_or_default()
        );
        self.diagnostics
            .error(local.span, message)
            .notes
            .extend(note);
    }
}
