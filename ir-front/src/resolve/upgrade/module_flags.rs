//! Module flags that LLVM's parser rewrites.

use ir_model::flag_behaviour::{ERROR, MAX, MIN};
use ir_model::{Int, Metadata, Operand, Tables, Type, TypeId, Value};

use super::integer;
use crate::diagnostic::Diagnostics;

pub(super) fn upgrade(tables: &mut Tables, diagnostics: &mut Diagnostics) {
    let mut lists = tables.named_metadata.iter_mut();
    let Some(flags) = lists.find(|list| list.name == b"llvm.module.flags") else {
        return;
    };
    let has_class_properties = flags.nodes.iter().any(|&id| {
        matches!(&tables.nodes[id].operands[..], [_, Metadata::String(key), _] if key == b"Objective-C Class Properties")
    });
    for id in &mut flags.nodes {
        let node = &tables.nodes[*id];
        let [Metadata::Value(behaviour), Metadata::String(key), value] = &node.operands[..] else {
            continue;
        };
        let is_obsolete = match (&key[..], value) {
            (b"amdgpu_code_object_version", _) => true,
            (b"Objective-C Image Info Version", _) => !has_class_properties,
            (b"Objective-C Image Info Section", Metadata::String(name)) => name.contains(&b' '),
            (b"Objective-C Garbage Collection", Metadata::Value(value)) => {
                tables.types[value.ty] != Type::Int(8)
            }
            _ => false,
        };
        if is_obsolete {
            let message =
                "`ir!` does not support the old form of this module flag; `opt -S` rewrites it";
            diagnostics.error(node.span, message);
        } else if let Some(behaviour) = new_behaviour(key, behaviour) {
            // The old node may have other users, so it is replaced and not changed.
            let mut node = node.clone();
            node.operands[0] = integer(TypeId::I32, behaviour, node.span);
            node.distinct = false;
            *id = tables.nodes.push(node);
        }
    }
}

fn new_behaviour(key: &[u8], old: &Operand) -> Option<u64> {
    let Value::Int(Int::Small(old)) = old.value else {
        return None;
    };
    match (key, u64::try_from(old).ok()?) {
        (b"PIC Level", ERROR | MAX) | (b"branch-target-enforcement", ERROR) => Some(MIN),
        (_, ERROR) if key.starts_with(b"sign-return-address") => Some(MIN),
        (b"PIE Level", ERROR) => Some(MAX),
        _ => None,
    }
}
