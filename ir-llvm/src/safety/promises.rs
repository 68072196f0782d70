//! Strips proved code of the attributes and metadata that promise the optimiser something unproved.

use ir_model::attribute::{self, Property};
use ir_model::typing::{Constness, Shape};

use crate::llvm::ir::{Ctx, Key, Val};

const METADATA: &[&[u8]] = &[b"dbg", b"prof", b"unpredictable"];

/// The loop hints that stay, each with the number of integers that it takes, which LLVM does not check.
const LOOP_HINTS: &[(&[u8], usize)] = &[
    (b"llvm.loop.interleave.count", 1),
    (b"llvm.loop.unroll.count", 1),
    (b"llvm.loop.unroll.disable", 0),
    (b"llvm.loop.unroll.enable", 0),
    (b"llvm.loop.unroll.full", 0),
    (b"llvm.loop.vectorize.enable", 1),
    (b"llvm.loop.vectorize.width", 1),
];

/// The kinds of attribute and metadata that stay, by their numbers in one context.
pub(super) struct Stripper {
    attributes: Vec<u32>,
    metadata: Vec<u32>,
    loops: u32,
}

impl Stripper {
    pub(super) fn new(context: Ctx<'_>) -> Self {
        Self {
            attributes: kinds_with(Property::Kept),
            metadata: METADATA
                .iter()
                .map(|name| context.metadata_kind(name))
                .collect(),
            loops: context.metadata_kind(b"llvm.loop"),
        }
    }

    /// Strips a library function's declaration. Unproved code wrote it, but the optimiser may add calls to it
    /// in proved code, as when it turns `pow(2, x)` into `exp2(x)`.
    pub(super) fn strip_declaration(&self, declaration: Val<'_>) {
        let semantic = kinds_with(Property::Semantic);
        declaration.retain_attributes(|key| matches!(key, Key::Kind(kind) if self.attributes.contains(&kind) || semantic.contains(&kind)));
    }

    pub(super) fn strip(&self, function: Val<'_>) {
        let instructions = function.blocks().flat_map(Val::instructions);
        for value in instructions.chain([function]) {
            if value == function || value.called().is_some() {
                value.retain_attributes(|key| match key {
                    Key::Kind(kind) => self.attributes.contains(&kind),
                    Key::String(key) => attribute::string_has(key, Property::Kept),
                });
            }
            value.retain_metadata(|kind, node| {
                self.metadata.contains(&kind) || kind == self.loops && only_hints(node)
            });
        }
    }
}

/// LLVM's numbers for the attributes that have a property.
fn kinds_with(property: Property) -> Vec<u32> {
    attribute::with(property)
        .filter_map(Ctx::attribute_kind)
        .collect()
}

/// Whether a loop's node holds nothing but itself and hints.
fn only_hints(node: Val<'_>) -> bool {
    node.node_operands()
        .is_some_and(|operands| match &operands[..] {
            [first, hints @ ..] => *first == node && hints.iter().copied().all(is_hint),
            [] => false,
        })
}

fn is_hint(node: Val<'_>) -> bool {
    let is_count = |value: &Val<'_>| {
        matches!(
            (value.ty().shape(), value.constness()),
            (Shape::Int(_), Constness::Int(..=1024))
        )
    };
    let operands = node.node_operands().unwrap_or_default();
    operands.split_first().is_some_and(|(name, counts)| {
        let name = name.metadata_text().unwrap_or_default();
        LOOP_HINTS.contains(&(name, counts.len())) && counts.iter().all(is_count)
    })
}
