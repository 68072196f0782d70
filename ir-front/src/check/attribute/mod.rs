//! Attributes: where each may stand, on which types, and beside which others.

mod function;
mod value;

use ir_model::attribute::{self, Property, TypeClass};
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
    pub is_intrinsic_or_asm: bool,
    /// The function; none for a call.
    pub owner: Option<&'a Global>,
}

impl Checker<'_> {
    pub(super) fn attributes(&mut self, attributes: &Attributes, signature: &Signature<'_>) {
        self.function_attributes(&attributes.function, signature);
        self.value_attributes(attributes, signature);
    }

    /// Reports the later of each two attributes that exclude each other.
    fn exclusions(&mut self, list: &[Attribute]) {
        for first in self.tables.attributes(list) {
            for property in properties(first) {
                if let Property::Excludes(other) = property
                    && let Some(second) = find(self.tables, list, other)
                {
                    let message = format!("`{}` and `{other}` exclude each other", first.name());
                    self.error_once(first.span.max(second.span), message);
                }
            }
        }
    }
}

/// What the table says of an attribute that is a keyword.
fn properties(attribute: &Attribute) -> &'static [Property] {
    attribute::find(attribute.name()).map_or(&[], |row| row.properties)
}

/// The types of parameter that an attribute applies to; none if it is for functions only.
fn type_class(properties: &[Property]) -> Option<TypeClass> {
    properties.iter().find_map(|property| match property {
        Property::OnParams(class) => Some(*class),
        _ => None,
    })
}

/// The last attribute of this name, which overrides earlier ones.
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
            _ if attribute.name() == wanted => found = Some(attribute),
            _ => {}
        }
        rest = tail;
    }
    found
}

pub fn has(tables: &Tables, list: &[Attribute], wanted: &str) -> bool {
    find(tables, list, wanted).is_some()
}

/// Whether the parameter or argument at an index has an attribute.
pub fn param_has(tables: &Tables, attributes: &Attributes, index: usize, wanted: &str) -> bool {
    (attributes.params.get(index)).is_some_and(|list| has(tables, list, wanted))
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
