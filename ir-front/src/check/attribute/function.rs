//! The attributes of a function or a call as a whole.

use ir_model::attribute::{self, Property, Values};
use ir_model::typing::TypeSystem;
use ir_model::{Attribute, AttributeKind, Quoted};

use super::{Checker, Signature, has, properties, spelled_arguments, type_class};

impl Checker<'_> {
    pub(super) fn function_attributes(&mut self, list: &[Attribute], signature: &Signature<'_>) {
        // Compilers give thousands of calls the same few groups, so each group is checked once.
        match list {
            [] => return,
            [
                Attribute {
                    kind: AttributeKind::Group(id),
                    ..
                },
            ] if signature.owner.is_none() && !self.checked_groups.insert(*id) => return,
            _ => {}
        }
        for attribute in self.tables.attributes(list) {
            let problem = match &attribute.kind {
                AttributeKind::String(key, value) => bad_string(key, value),
                _ => self
                    .bad_attribute(attribute, list, signature)
                    .map(|problem| format!("`{}` {problem}", attribute.name())),
            };
            if let Some(problem) = problem {
                self.error_once(attribute.span, problem);
            }
        }
        self.exclusions(list);
    }

    fn bad_attribute(
        &self,
        attribute: &Attribute,
        list: &[Attribute],
        signature: &Signature<'_>,
    ) -> Option<&'static str> {
        let owner = signature.owner;
        match attribute.name() {
            "align" if owner.is_some() => None,
            "builtin" if owner.is_some() => Some("applies only to calls"),
            "optnone" if !has(self.tables, list, "noinline") => Some("needs `noinline` beside it"),
            "allocsize" if signature.exact => {
                let is_size = |index: usize| {
                    index < signature.fixed
                        && signature
                            .params
                            .get(index)
                            .is_some_and(|&ty| self.types.shape(ty).may_be_int())
                };
                let fits = spelled_arguments(attribute)
                    .iter()
                    .all(|index| index.parse().is_ok_and(is_size));
                (!fits).then_some("must name integer parameters, counted from 0")
            }
            "allockind" => bad_allocation_kind(&spelled_arguments(attribute)),
            "vscale_range" => bad_scale_range(&spelled_arguments(attribute)),
            _ => (type_class(properties(attribute)).is_some()
                && !attribute.has(Property::OnFunctions))
            .then_some("does not apply to a function as a whole"),
        }
    }
}

fn bad_allocation_kind(words: &[&str]) -> Option<&'static str> {
    let count = |kinds: &[&str]| kinds.iter().filter(|kind| words.contains(kind)).count();
    if count(&["alloc", "realloc", "free"]) != 1 {
        Some("needs exactly one of `alloc`, `realloc` and `free`")
    } else if count(&["free"]) == 1 && count(&["uninitialized", "zeroed", "aligned"]) > 0 {
        Some("takes nothing beside `free`")
    } else {
        (count(&["uninitialized", "zeroed"]) == 2)
            .then_some("cannot be both `zeroed` and `uninitialized`")
    }
}

fn bad_scale_range(words: &[&str]) -> Option<&'static str> {
    let least: u64 = words.first()?.parse().ok()?;
    let most: u64 = words.last()?.parse().ok()?;
    let fits = least.is_power_of_two() && (most == 0 || (most.is_power_of_two() && least <= most));
    (!fits).then_some("takes powers of two, the lesser first; only the second may be 0")
}

fn bad_string(key: &[u8], value: &[u8]) -> Option<String> {
    let (values, _) = attribute::of_string(key);
    let text = String::from_utf8_lossy(value);
    let list = |words: &[&str]| {
        words
            .iter()
            .filter(|word| !word.is_empty())
            .map(|word| format!("`\"{word}\"`"))
            .collect::<Vec<_>>()
            .join(", ")
    };
    let expected = match values {
        Values::OneOf(words) if !words.contains(&&*text) => format!("one of {}", list(words)),
        Values::Modes(words) if !text.splitn(2, ',').all(|mode| words.contains(&mode)) => {
            format!("one or two of {}", list(words))
        }
        Values::Number if text.starts_with('+') || text.parse::<u32>().is_err() => {
            "an unsigned number".into()
        }
        Values::Features
            if !text.is_empty()
                && !text
                    .split(',')
                    .all(|feature| feature.starts_with(['+', '-'])) =>
        {
            "features with a sign, as in `\"+avx2,-fma\"`".into()
        }
        Values::Name if text.is_empty() => "the name of a function".into(),
        _ => return None,
    };
    Some(format!(
        "`{}` takes {expected}, but this is `{}`",
        Quoted(key),
        Quoted(value)
    ))
}
