//! Properties of a type that depend on all the types nested in it.

use ir_model::{Count, StructBody, Type, TypeId, Types};

use super::{Memo, parts};

#[derive(Clone, Copy, Debug, Default)]
pub struct Traits {
    pub sizeless: bool,
    /// It is or holds a scalable vector.
    pub scalable: bool,
    /// Some part is not known until run time.
    pub open: bool,
}

/// The traits of a module's types, worked out on demand.
#[derive(Debug, Default)]
pub struct TraitTable(Memo<Traits>);

impl TraitTable {
    /// The traits of `ty`.
    pub fn of(&self, types: &Types, ty: TypeId) -> Traits {
        self.0.get(types, ty, |ty, inner| combine(types, ty, inner))
    }
}

fn combine(types: &Types, ty: TypeId, inner: &[Traits]) -> Traits {
    let mut traits = Traits {
        sizeless: inner.iter().any(|part| part.sizeless),
        scalable: inner.iter().any(|part| part.scalable),
        open: inner.iter().any(|part| part.open),
    };
    match types[ty] {
        Type::Splice(_) | Type::Repeat(_) | Type::Infer | Type::Unknown => traits.open = true,
        Type::Void | Type::Label | Type::Token | Type::Metadata | Type::Function { .. } => {
            traits.sizeless = true
        }
        Type::Array { len, .. } => traits.open |= matches!(len, Count::Splice(_)),
        Type::Vector { len, scalable, .. } => {
            traits.open |= matches!(len, Count::Splice(_));
            traits.scalable = scalable;
        }
        Type::Named(id) if matches!(types.structs[id].body, StructBody::Undefined) => {
            traits.open = true
        }
        Type::Named(id) if matches!(types.structs[id].body, StructBody::Opaque) => {
            traits.sizeless = true
        }
        // Scalable vectors leave a struct its size only if it holds nothing but one kind of them.
        Type::Named(_) | Type::Struct(_) if traits.scalable && !traits.open => {
            let fields = parts(types, ty);
            let uniform = fields.iter().all(|&field| field == fields[0]);
            traits.sizeless |= !(uniform && matches!(types[fields[0]], Type::Vector { .. }));
        }
        _ => {}
    }
    traits
}
