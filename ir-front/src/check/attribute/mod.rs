//! Attributes: where each may stand, on which types, and beside which others.

mod function;
mod table;
mod value;

use ir_model::{Attribute, AttributeKind, Attributes, Global, Tables, TypeId};

use super::checker::Checker;

/// What attributes are attached to.
pub struct Signature<'a> {
    pub result: TypeId,
    /// The types of the parameters, or of the arguments, with each repetition spelled out once.
    pub params: &'a [TypeId],
    /// How many of them are not variadic.
    pub fixed: usize,
    /// Whether there is no repetition among them.
    pub exact: bool,
    /// Whether it is, or may be, an intrinsic or inline assembly.
    pub special: bool,
    /// The function; none for a call.
    pub owner: Option<&'a Global>,
}

impl Checker<'_> {
    pub(super) fn attributes(&mut self, attributes: &Attributes, signature: &Signature<'_>) {
        self.function_attributes(&attributes.function, signature);
        self.value_attributes(attributes, signature);
    }

    /// Refuses the later of each two attributes that one of `pairs` names.
    fn exclusions(&mut self, list: &[Attribute], pairs: &[(&str, &str)]) {
        let names: Vec<_> = expand(self.tables, list).map(name).collect();
        for (first, second) in pairs
            .iter()
            .filter(|_| names.len() > 1)
            .filter(|(a, b)| names.contains(a) && names.contains(b))
        {
            let spans = [first, second]
                .map(|name| find(self.tables, list, name).map(|attribute| attribute.span));
            self.error_once(
                spans[0].max(spans[1]).unwrap_or_default(),
                format!("`{first}` and `{second}` exclude each other"),
            );
        }
    }
}

/// The attributes of a list, with each group in place of its number.
pub fn expand<'a>(
    tables: &'a Tables,
    list: &'a [Attribute],
) -> impl Iterator<Item = &'a Attribute> {
    list.iter().flat_map(|attribute| match attribute.kind {
        AttributeKind::Group(id) => tables.groups[id].attributes.as_deref().unwrap_or_default(),
        _ => std::slice::from_ref(attribute),
    })
}

/// The word that an attribute starts with; empty for a string.
fn name(attribute: &Attribute) -> &str {
    match &attribute.kind {
        AttributeKind::Flag(name) | AttributeKind::Int(name, _) | AttributeKind::Type(name, _) => {
            name
        }
        AttributeKind::Spelled(text) => text.split_once('(').map_or(text, |(name, _)| name),
        AttributeKind::String(..) | AttributeKind::Group(_) => "",
    }
}

/// The attribute of this name that counts, which is the last.
pub fn find<'a>(tables: &'a Tables, list: &'a [Attribute], wanted: &str) -> Option<&'a Attribute> {
    // A plain loop, as this runs several times for each function and call.
    let (mut rest, mut found) = (list, None);
    while let [attribute, tail @ ..] = rest {
        match attribute.kind {
            AttributeKind::Group(id) => {
                let group = tables.groups[id].attributes.as_deref();
                found = find(tables, group.unwrap_or_default(), wanted).or(found);
            }
            AttributeKind::String(..) => {}
            _ if name(attribute) == wanted => found = Some(attribute),
            _ => {}
        }
        rest = tail;
    }
    found
}

pub fn has(tables: &Tables, list: &[Attribute], wanted: &str) -> bool {
    find(tables, list, wanted).is_some()
}

/// The words and numbers between an attribute's parentheses.
pub fn spelled_arguments(attribute: &Attribute) -> Vec<&str> {
    match &attribute.kind {
        AttributeKind::Spelled(text) => text
            .split(['(', ')', ',', ':', ' ', '"'])
            .filter(|word| !word.is_empty())
            .skip(1)
            .collect(),
        _ => Vec::new(),
    }
}
