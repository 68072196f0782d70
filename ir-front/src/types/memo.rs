//! Facts about types that follow from the same facts about their parts.

use std::cell::RefCell;

use ir_model::{Fields, Id, StructBody, Type, TypeId, Types};

/// The fields of a literal struct, or of a named one that has them.
pub fn fields(types: &Types, ty: TypeId) -> Option<&Fields> {
    match &types[ty] {
        Type::Struct(fields) => Some(fields),
        Type::Named(id) => match &types.structs[*id].body {
            StructBody::Fields(fields) => Some(fields),
            StructBody::Opaque | StructBody::Undefined => None,
        },
        _ => None,
    }
}

/// The types that a value of this type holds directly.
pub fn parts(types: &Types, ty: TypeId) -> &[TypeId] {
    match &types[ty] {
        Type::Array { element, .. } | Type::Vector { element, .. } => std::slice::from_ref(element),
        Type::Repeat(members) => members,
        _ => fields(types, ty).map_or(&[], |fields| &fields.types),
    }
}

/// One fact for each type, worked out on demand. Named structs nest to any depth and share their
/// parts, so this neither recurses nor visits a type twice.
#[derive(Debug, Default)]
pub struct Memo<T>(RefCell<Vec<Option<T>>>);

impl<T: Copy + Default> Memo<T> {
    /// The fact for `root`. `combine` gives a type's fact from those of its [`parts`]; where a struct
    /// holds itself, that part's fact is the default.
    pub fn get(&self, types: &Types, root: TypeId, combine: impl Fn(TypeId, &[T]) -> T) -> T {
        let known = &mut *self.0.borrow_mut();
        if let Some(&Some(fact)) = known.get(root.index()) {
            return fact;
        }
        known.resize(types.all().len(), None);
        let mut stack = vec![(root, false)];
        while let Some((ty, entered)) = stack.pop() {
            let parts = parts(types, ty).iter();
            if entered {
                let facts: Vec<T> = parts
                    .map(|part| known[part.index()].unwrap_or_default())
                    .collect();
                known[ty.index()] = Some(combine(ty, &facts));
            } else if known[ty.index()].is_none() {
                known[ty.index()] = Some(T::default());
                stack.push((ty, true));
                stack.extend(parts.map(|&part| (part, false)));
            }
        }
        known[root.index()].unwrap_or_default()
    }
}
