//! Module flags whose behaviour, name or value has changed.

use ir_model::{Int, Metadata, Node, Operand, Tables, Type, TypeId, Value};

use super::integer;
use crate::source::Span;

// How the linker merges two flags of one name.
const ERROR: i128 = 1;
const OVERRIDE: i128 = 4;
const MAX: i128 = 7;
const MIN: i128 = 8;

const CLASS_PROPERTIES: &[u8] = b"Objective-C Class Properties";

pub(super) fn upgrade(tables: &mut Tables) {
    let Some(list) = tables
        .named_metadata
        .iter()
        .position(|list| list.name == b"llvm.module.flags")
    else {
        return;
    };
    let span = tables.named_metadata[list].span;
    let mut flags = std::mem::take(&mut tables.named_metadata[list].nodes);
    let has = |wanted: &[u8]| {
        flags.iter().any(|&flag| matches!(&tables.nodes[flag].operands[..], [_, Metadata::String(key), _] if key == wanted))
    };
    let mut added = Vec::new();
    if has(b"Objective-C Image Info Version") && !has(CLASS_PROPERTIES) {
        added.push(flag(
            OVERRIDE,
            CLASS_PROPERTIES,
            integer(TypeId::I32, 0, span),
            span,
        ));
    }
    for id in &mut flags {
        // The old node may have other users, so it is replaced and not changed.
        if let Some(node) = upgraded(tables.nodes[*id].clone(), tables, &mut added) {
            *id = tables.nodes.push(node);
        }
    }
    flags.extend(added.into_iter().map(|node| tables.nodes.push(node)));
    tables.named_metadata[list].nodes = flags;
}

fn upgraded(node: Node, tables: &mut Tables, added: &mut Vec<Node>) -> Option<Node> {
    let ([behaviour, Metadata::String(key), value], span) = (&node.operands[..], node.span) else {
        return None;
    };
    let (mut key, mut value) = (&key[..], value.clone());
    let mut behaviour = number(behaviour)?.1;
    match (key, behaviour, &mut value) {
        (b"PIC Level", ERROR | MAX, _) | (b"branch-target-enforcement", ERROR, _) => {
            behaviour = MIN
        }
        (_, ERROR, _) if key.starts_with(b"sign-return-address") => behaviour = MIN,
        (b"PIE Level", ERROR, _) => behaviour = MAX,
        (b"amdgpu_code_object_version", ..) => key = b"amdhsa_code_object_version",
        (b"Objective-C Image Info Section", _, Metadata::String(section)) => {
            section.retain(|&byte| byte != b' ')
        }
        (b"Objective-C Garbage Collection", ..) => {
            let byte = tables.types.intern(Type::Int(8));
            let (_, packed) = number(&value).filter(|(ty, _)| *ty != byte)?;
            (behaviour, value) = (ERROR, integer(byte, packed & 0xFF, span));
            // Swift's version was kept in the upper bytes.
            let parts = [
                ("ABI", TypeId::I32, 8),
                ("Major", byte, 24),
                ("Minor", byte, 16),
            ];
            added.extend(
                parts
                    .iter()
                    .filter(|_| packed >> 8 != 0)
                    .map(|&(part, ty, shift)| {
                        flag(
                            ERROR,
                            format!("Swift {part} Version").as_bytes(),
                            integer(ty, packed >> shift & 0xFF, span),
                            span,
                        )
                    }),
            );
        }
        _ => return None,
    }
    Some(flag(behaviour, key, value, span))
}

fn flag(behaviour: i128, key: &[u8], value: Metadata, span: Span) -> Node {
    let operands = vec![
        integer(TypeId::I32, behaviour, span),
        Metadata::String(key.to_vec()),
        value,
    ];
    Node {
        distinct: false,
        operands,
        span,
    }
}

fn number(metadata: &Metadata) -> Option<(TypeId, i128)> {
    match metadata {
        Metadata::Value(Operand {
            ty,
            value: Value::Int(Int::Small(value)),
            ..
        }) => Some((*ty, *value)),
        _ => None,
    }
}
