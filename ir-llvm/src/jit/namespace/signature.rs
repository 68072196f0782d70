//! The type of a global, in a form that can be compared across contexts.

use std::fmt;
use std::hash::{DefaultHasher, Hash, Hasher};

use ir_model::convention;
use ir_model::hash::Map;
use ir_model::typing::Shape;

use crate::boundary::{function_behind, slots};
use crate::jit::forward::placing_attributes;
use crate::llvm::ir::{Slot, Ty, Val};

/// All that two modules must agree on. Structs are compared by their fields, since each context has its
/// own names.
pub(super) struct Signature {
    digest: u64,
    text: String,
}

impl Signature {
    pub(super) fn of(global: Val<'_>) -> Self {
        let (ty, mut digests) = (global.value_type(), Map::default());
        let mut types = vec![digest(ty, &mut digests)];
        let mut notes = Vec::from_iter(
            global
                .is_thread_local()
                .then(|| "`thread_local`".to_owned()),
        );
        if let Some(function) = function_behind(global) {
            let number = function.function_convention();
            notes.extend(
                (number != convention::C).then(|| format!("`{}`", convention::spell(number))),
            );
            for (index, (slot, _)) in slots(ty)
                .enumerate()
                .filter(|&(_, (slot, _))| !function.attributes_at(slot).is_empty())
            {
                for name in placing_attributes()
                    .filter(|name| function.named_attribute(slot, name).is_some())
                {
                    notes.push(match slot {
                        Slot::Param(_) => format!("`{name}` on parameter {index}"),
                        _ => format!("`{name}` on its result"),
                    });
                }
                // The caller copies such an argument to the stack.
                if let Some(byval) = function.named_attribute(slot, "byval") {
                    let align = function
                        .named_attribute(slot, "align")
                        .map(|it| it.int_value());
                    types.push(digest(byval.type_value(), &mut digests));
                    notes.extend(align.filter(|&it| it > 8).map(|it| format!("`align {it}`")));
                }
            }
        }
        let with = if notes.is_empty() { "" } else { " with " };
        Self {
            digest: hash((types, &notes)),
            text: format!("`{ty}`{with}{}", notes.join(", ")),
        }
    }
}

impl PartialEq for Signature {
    fn eq(&self, other: &Self) -> bool {
        self.digest == other.digest
    }
}

impl fmt::Display for Signature {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// `known` keeps the time linear where structs contain the same struct many times.
fn digest<'ctx>(ty: Ty<'ctx>, known: &mut Map<Ty<'ctx>, u64>) -> u64 {
    if let Some(&digest) = known.get(&ty) {
        return digest;
    }
    let parts: Vec<_> = ty.parts().into_iter().map(|it| digest(it, known)).collect();
    let digest = match ty.shape() {
        Shape::Array { len, .. } => hash(("array", len, parts)),
        Shape::Struct { packed, .. } => hash(("struct", packed, parts)),
        Shape::Function { variadic, .. } => hash(("function", variadic, parts)),
        _ => hash(ty.to_string()),
    };
    known.insert(ty, digest);
    digest
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
