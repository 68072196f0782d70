//! Globals, structs and comdats that are not defined.

use ir_model::{GlobalKind, Name, StructBody};

use super::Resolver;

impl Resolver<'_> {
    pub(super) fn undefined_globals(&mut self) {
        let tables = &self.module.tables;
        let defined: Vec<_> = tables
            .order
            .iter()
            .filter_map(|&id| tables.globals[id].name.text())
            .collect();
        for (_, global) in tables.globals.iter() {
            let name = &global.name;
            let is_excused = name.is_reserved()
                || matches!(name, Name::Splice(_))
                || self.module.lost.contains(&global.span);
            if is_excused || !matches!(global.kind, GlobalKind::Undefined) {
                continue;
            }
            let advice = match self.suggestion('@', name, &defined) {
                Some(advice) => advice,
                None if self.index().locals.contains_key(name) => {
                    format!("; did you mean the local `%{name}`?")
                }
                None => format!(
                    "; a function from elsewhere needs a `declare`, and a variable `@{name} = external global …`"
                ),
            };
            self.diagnostics
                .error(global.span, format!("`@{name}` is not defined{advice}"));
        }
    }

    pub(super) fn undefined_structs(&mut self) {
        let types = &self.module.tables.types;
        let structs = types.structs.iter().map(|(_, named)| named);
        let (undefined, defined): (Vec<_>, Vec<_>) = structs.partition(|named| {
            matches!(named.body, StructBody::Undefined) && !self.module.lost.contains(&named.span)
        });
        let defined: Vec<_> = defined
            .iter()
            .filter_map(|named| named.name.text())
            .collect();
        for named in undefined {
            let name = &named.name;
            let advice = match self.suggestion('%', name, &defined) {
                Some(advice) => advice,
                None if self.index().locals.contains_key(name) => {
                    "; the value of that name needs its type before it".to_owned()
                }
                None => format!("; add `%{name} = type {{ … }}`"),
            };
            self.diagnostics.error(
                named.span,
                format!("the type `%{name}` is not defined{advice}"),
            );
        }
    }

    pub(super) fn undefined_comdats(&mut self) {
        let comdats = self.module.tables.comdats.iter().map(|(_, comdat)| comdat);
        let (undefined, defined): (Vec<_>, Vec<_>) =
            comdats.partition(|comdat| comdat.selection.is_none());
        let defined: Vec<_> = defined.iter().map(|comdat| &comdat.name[..]).collect();
        for comdat in undefined {
            let name = Name::Text(comdat.name.clone());
            let advice = self
                .suggestion('$', &name, &defined)
                .unwrap_or_else(|| format!("; add `${name} = comdat any`"));
            self.diagnostics.error(
                comdat.span,
                format!("the comdat `${name}` is not defined{advice}"),
            );
        }
    }
}
