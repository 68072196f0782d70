//! Attributes of functions, calls, parameters and variables.

use nanoserde::{DeBin, SerBin};

use super::{Bytes, GroupId, SpliceId, Tables, TypeId};
use crate::Span;
use crate::attribute::{self, Property};

/// One attribute.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Attribute {
    /// What it says.
    pub kind: AttributeKind,
    /// Its tokens.
    pub span: Span,
}

impl Attribute {
    /// The keyword that it starts with; empty for a string attribute or a group.
    pub fn name(&self) -> &str {
        use AttributeKind::*;
        match &self.kind {
            Flag(name) | Int(name, _) | Spliced(name, _) | Type(name, _) => name,
            Spelled(text) => text.split_once('(').map_or(text, |(name, _)| name),
            String(..) | Group(_) => "",
        }
    }

    /// Its keyword, or the key of a string attribute.
    pub fn key(&self) -> &[u8] {
        match &self.kind {
            AttributeKind::String(key, _) => key,
            _ => self.name().as_bytes(),
        }
    }

    /// Whether the table gives it a property.
    pub fn has(&self, property: Property) -> bool {
        match &self.kind {
            AttributeKind::String(key, _) => attribute::string_has(key, property),
            _ => attribute::has(self.name(), property),
        }
    }
}

impl Tables {
    /// The attributes of a list, with each group replaced by its members.
    pub fn attributes<'a>(&'a self, list: &'a [Attribute]) -> impl Iterator<Item = &'a Attribute> {
        list.iter().flat_map(|attribute| match attribute.kind {
            AttributeKind::Group(id) => self.groups[id].attributes.as_deref().unwrap_or_default(),
            _ => std::slice::from_ref(attribute),
        })
    }
}

/// The forms that an attribute takes. Names are spelled as in the text.
#[derive(Clone, Debug, PartialEq, Eq, SerBin, DeBin)]
pub enum AttributeKind {
    /// `nounwind`. `nocapture` stays one of these, as its upgrade depends on LLVM's version.
    Flag(String),
    /// `align 8`, `dereferenceable(4)`: a name and a plain number.
    Int(String, u64),
    /// `dereferenceable(#n)`
    Spliced(String, SpliceId),
    /// `byval(%T)`
    Type(String, TypeId),
    /// `memory(read)`, `range(i8 0, 2)`, `uwtable`: one whose encoding is private to LLVM, which
    /// therefore reads it from this text. The text is valid, on one line, and starts with the name.
    Spelled(String),
    /// `"key"="value"`
    String(Bytes, Bytes),
    /// `#0`
    Group(GroupId),
}

/// The attributes of a function or a call. Of two with one name, the later counts.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Attributes {
    /// Of the function itself.
    pub function: Vec<Attribute>,
    /// Of its result.
    pub result: Vec<Attribute>,
    /// Of each parameter or argument as written: each member of a repetition has one entry.
    pub params: Vec<Vec<Attribute>>,
}

/// `attributes #0 = { … }`
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct AttributeGroup {
    /// The number after `#`.
    pub number: u32,
    /// The members; none if the group is never defined.
    pub attributes: Option<Vec<Attribute>>,
    /// The number at its definition, or at its first use if there is none.
    pub span: Span,
}
