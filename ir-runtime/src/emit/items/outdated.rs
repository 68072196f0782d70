//! What LLVM rewrites for particular targets when it reads a module, apart from intrinsics.

use ir_core::model::{AttributeKind, GlobalKind, Metadata, Tables};

/// LLVM moves these from ARM's module flags to functions, and respells them there.
const BRANCH_PROTECTION: [&[u8]; 4] = [
    b"branch-target-enforcement",
    b"branch-protection-pauth-lr",
    b"guarded-control-stack",
    b"sign-return-address",
];

/// Whether LLVM's parser might change the module for its target's sake.
pub(crate) fn has_old_conventions(tables: &Tables) -> bool {
    tables
        .named_metadata
        .iter()
        .any(|named| named.name == b"nvvm.annotations")
        || is_for_arm(tables) && keys(tables).any(|key| BRANCH_PROTECTION.contains(&key))
}

/// A variable's section as LLVM's parser leaves it: old Objective-C put spaces in one name.
pub(super) fn section_of_variable(name: &[u8]) -> Vec<u8> {
    if !name.starts_with(b"__DATA, __objc_catlist") {
        return name.to_vec();
    }
    name.split(|&byte| byte == b',')
        .map(<[u8]>::trim_ascii)
        .collect::<Vec<_>>()
        .join(&b',')
}

fn is_for_arm(tables: &Tables) -> bool {
    let families: [&[u8]; 3] = [b"arm", b"thumb", b"aarch64"];
    tables.triple.as_ref().is_some_and(|triple| {
        families
            .iter()
            .any(|family| triple.bytes.starts_with(family))
    })
}

/// The keys of functions' string attributes and of module flags.
fn keys(tables: &Tables) -> impl Iterator<Item = &[u8]> {
    let inline = tables
        .globals
        .iter()
        .filter_map(|(_, global)| match &global.kind {
            GlobalKind::Function(function) => Some(&function.attributes.function),
            _ => None,
        });
    let grouped = tables
        .groups
        .iter()
        .filter_map(|(_, group)| group.attributes.as_ref());
    let attributes =
        inline
            .chain(grouped)
            .flatten()
            .filter_map(|attribute| match &attribute.kind {
                AttributeKind::String(key, _) => Some(&key[..]),
                _ => None,
            });
    attributes.chain(
        tables
            .nodes
            .iter()
            .filter_map(|(_, node)| match &node.operands[..] {
                [_, Metadata::String(key), _] => Some(&key[..]),
                _ => None,
            }),
    )
}
