//! The attributes of parameters, arguments and results.

use ir_model::attribute::{Property, TypeClass};
use ir_model::hash::Map;
use ir_model::typing::{Shape, TypeSystem};
use ir_model::{Attribute, AttributeKind, Attributes, Type, TypeId};

use super::{Checker, Signature, find, properties, spelled_arguments, type_class};
use crate::types::parts;

impl Checker<'_> {
    pub(super) fn value_attributes(&mut self, attributes: &Attributes, signature: &Signature<'_>) {
        self.attributes_of(&attributes.result, signature.result, true);
        let mut first_with = Map::default();
        for (index, (list, &ty)) in attributes.params.iter().zip(signature.params).enumerate() {
            self.attributes_of(list, ty, false);
            for attribute in list {
                let name = attribute.name();
                if attribute.has(Property::Unique)
                    && *first_with.entry(name).or_insert(index) != index
                {
                    self.error_once(
                        attribute.span,
                        format!("only one parameter can be `{name}`"),
                    );
                }
                if name == "writable" && !self.may_write_arguments(&attributes.function) {
                    self.error_once(
                        attribute.span,
                        "`writable` needs `memory` to allow `argmem: write`",
                    );
                }
                if let Some(problem) = self.misplaced(name, index, list, signature) {
                    self.error_once(attribute.span, format!("`{name}` {problem}"));
                }
            }
        }
    }

    fn may_write_arguments(&self, list: &[Attribute]) -> bool {
        let Some(words) = find(self.tables, list, "memory").map(spelled_arguments) else {
            return true;
        };
        // The access to arguments follows `argmem`, and else is the default, which comes first.
        let position = words
            .iter()
            .rposition(|&word| word == "argmem")
            .map_or(0, |label| label + 1);
        matches!(words.get(position), Some(&("write" | "readwrite")))
    }

    /// Why a parameter's attribute does not suit the rest of the signature.
    fn misplaced(
        &self,
        attribute: &str,
        index: usize,
        list: &[Attribute],
        signature: &Signature<'_>,
    ) -> Option<&'static str> {
        let is_vector = |ty| matches!(self.types[ty], Type::Vector { .. } | Type::Amx);
        let (ty, result) = (signature.params[index], signature.result);
        Some(match attribute {
            "immarg" | "elementtype"
                if !signature.is_intrinsic_or_asm && index < signature.fixed =>
            {
                "applies only to intrinsics"
            }
            "elementtype" if signature.owner.is_some() => "applies only to calls",
            "immarg"
                if list
                    .iter()
                    .any(|other| !matches!(other.name(), "immarg" | "range")) =>
            {
                "excludes every other attribute but `range`"
            }
            "sret" if (2..signature.fixed).contains(&index) && signature.exact => {
                "must be on the first or second parameter"
            }
            "inalloca"
                if index + 1 != signature.params.len()
                    && index + 1 != signature.fixed
                    && signature.exact =>
            {
                "must be on the last parameter"
            }
            "returned"
                if !(self.types.same(ty, result) || (is_vector(ty) && is_vector(result))) =>
            {
                "needs the parameter to have the result's type"
            }
            _ => return None,
        })
    }

    fn attributes_of(&mut self, list: &[Attribute], ty: TypeId, of_result: bool) {
        let mut passing = None;
        for attribute in list {
            let (name, properties) = (attribute.name(), properties(attribute));
            let problem = match type_class(properties) {
                _ if name.is_empty() => continue,
                None => "applies to functions; write it after the parameters".into(),
                _ if of_result && !properties.contains(&Property::OnResults) => {
                    "does not apply to a result".into()
                }
                Some(class) if !self.belongs(ty, class) => format!(
                    "applies to {}, but this is `{}`",
                    describe(class),
                    self.types.spell(ty)
                ),
                _ if properties.contains(&Property::PassingMode)
                    && *passing.get_or_insert(name) != name =>
                {
                    format!("and `{}` exclude each other", passing.unwrap_or_default())
                }
                _ => match self.bad_argument(attribute, ty) {
                    Some(problem) => problem,
                    None => continue,
                },
            };
            self.error_once(attribute.span, format!("`{name}` {problem}"));
        }
        if list.len() > 1 {
            self.exclusions(list);
        }
    }

    fn bad_argument(&self, attribute: &Attribute, ty: TypeId) -> Option<String> {
        match (&attribute.kind, attribute.name(), self.types.lane(ty)) {
            (AttributeKind::Type(_, pointee), ..)
                if attribute.has(Property::SizedType) && !self.types.is_sized(*pointee) =>
            {
                Some(format!(
                    "needs a type with a size, but `{}` has none",
                    self.types.spell(*pointee)
                ))
            }
            (AttributeKind::Type(_, TypeId::VOID), ..) => Some("cannot take `void`".into()),
            (_, "range", Shape::Int(bits)) => {
                let written = *spelled_arguments(attribute).first()?;
                (written != format!("i{bits}"))
                    .then(|| format!("is of `{written}`, but the value is of `i{bits}`"))
            }
            _ => None,
        }
    }

    fn belongs(&self, ty: TypeId, class: TypeClass) -> bool {
        match class {
            TypeClass::Any => true,
            TypeClass::NotVoid => ty != TypeId::VOID,
            TypeClass::Integer => matches!(
                self.types.shape(ty),
                Shape::Int(_) | Shape::Byte(_) | Shape::Unknown
            ),
            TypeClass::Integers => self.types.lane(ty).may_be_int(),
            TypeClass::Pointer => self.types.shape(ty).may_be_pointer(),
            TypeClass::Pointers => self.types.lane(ty).may_be_pointer(),
            TypeClass::Floats => {
                let inner = |&ty: &TypeId| {
                    parts(&self.types, ty)
                        .first()
                        .copied()
                        .filter(|_| !matches!(self.types[ty], Type::Named(_)))
                };
                std::iter::successors(Some(ty), inner)
                    .last()
                    .is_some_and(|ty| self.types.shape(ty).may_be_float())
            }
        }
    }
}

fn describe(class: TypeClass) -> &'static str {
    match class {
        TypeClass::Any | TypeClass::NotVoid => "values",
        TypeClass::Integer => "integers",
        TypeClass::Integers => "integers and vectors of them",
        TypeClass::Floats => "floats",
        TypeClass::Pointer => "pointers",
        TypeClass::Pointers => "pointers and vectors of them",
    }
}
