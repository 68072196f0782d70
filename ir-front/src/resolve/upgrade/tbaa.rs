//! `!tbaa` tags from before they had a base type and an offset.

use ir_model::hash::Map;
use ir_model::{Metadata, Module, Node, NodeId, Tables, Type};

use super::integer;

pub(super) fn upgrade(module: &mut Module) {
    let mut upgraded = Map::default();
    for body in &mut module.bodies {
        body.for_each_instruction(&mut |instruction| {
            for tag in &mut instruction.head.attachments {
                if tag.kind == b"tbaa" {
                    let new = upgraded.entry(tag.node);
                    tag.node = *new.or_insert_with(|| access_tag(&mut module.tables, tag.node));
                }
            }
        });
    }
}

fn access_tag(tables: &mut Tables, tag: NodeId) -> NodeId {
    let Node { operands, span, .. } = tables.nodes[tag].clone();
    let node = |operands| Node::new(operands, span);
    let (scalar, constness) = match &operands[..] {
        [] | [Metadata::Node(_), _, _, ..] => return tag,
        [name, parent, constness] => (
            tables.nodes.push(node(vec![name.clone(), parent.clone()])),
            Some(constness.clone()),
        ),
        _ => (tag, None),
    };
    let offset = integer(tables.types.intern(Type::Int(64)), 0, span);
    let operands = [Metadata::Node(scalar), Metadata::Node(scalar), offset]
        .into_iter()
        .chain(constness);
    tables.nodes.push(node(operands.collect()))
}
