//! Properties of a type that depend on all the types nested in it.

use ir_model::{Count, StructBody, Type, TypeId, Types};

use super::{Memo, parts};

#[derive(Clone, Copy, Debug, Default)]
pub struct TypeFlags {
    pub is_unsized: bool,
    /// It is or holds a scalable vector.
    pub scalable: bool,
    /// Some part is not known until run time.
    pub is_unresolved: bool,
}

/// The flags of a module's types, worked out on demand.
#[derive(Debug, Default)]
pub struct TypeFlagTable(Memo<TypeFlags>);

impl TypeFlagTable {
    /// The flags of `ty`.
    pub fn of(&self, types: &Types, ty: TypeId) -> TypeFlags {
        self.0.get(types, ty, |ty, inner| combine(types, ty, inner))
    }
}

fn combine(types: &Types, ty: TypeId, inner: &[TypeFlags]) -> TypeFlags {
    let mut flags = TypeFlags {
        is_unsized: inner.iter().any(|part| part.is_unsized),
        scalable: inner.iter().any(|part| part.scalable),
        is_unresolved: inner.iter().any(|part| part.is_unresolved),
    };
    match types[ty] {
        Type::Splice(_) | Type::Repeat(_) | Type::Infer | Type::Unknown => {
            flags.is_unresolved = true
        }
        Type::Void | Type::Label | Type::Token | Type::Metadata | Type::Function { .. } => {
            flags.is_unsized = true
        }
        Type::Array { len, .. } => flags.is_unresolved |= matches!(len, Count::Splice(_)),
        Type::Vector { len, scalable, .. } => {
            flags.is_unresolved |= matches!(len, Count::Splice(_));
            flags.scalable = scalable;
        }
        Type::Named(id) if matches!(types.structs[id].body, StructBody::Undefined) => {
            flags.is_unresolved = true
        }
        Type::Named(id) if matches!(types.structs[id].body, StructBody::Opaque) => {
            flags.is_unsized = true
        }
        // Scalable vectors leave a struct its size only if it holds nothing but one kind of them.
        Type::Named(_) | Type::Struct(_) if flags.scalable && !flags.is_unresolved => {
            let fields = parts(types, ty);
            let uniform = fields.iter().all(|&field| field == fields[0]);
            flags.is_unsized |= !(uniform && matches!(types[fields[0]], Type::Vector { .. }));
        }
        _ => {}
    }
    flags
}
