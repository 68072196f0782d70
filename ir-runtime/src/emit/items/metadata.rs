//! Metadata.

use std::collections::HashSet;

use ir_core::model::{Attachment, Metadata, NodeId};

use super::Items;
use crate::emit::fault::{Fault, Made, c_string};
use crate::llvm::ir::{Meta, Val, scratch};

/// An operand that closes a cycle, and so is set after its node is made.
struct BackEdge {
    from: NodeId,
    index: usize,
    to: NodeId,
}

impl<'ctx> Items<'ctx> {
    #[inline]
    pub(crate) fn attach(&mut self, to: Val<'ctx>, attachments: &'static [Attachment]) -> Made<()> {
        for (index, attachment) in attachments.iter().enumerate() {
            let repeated = attachments[..index].iter().any(|earlier| earlier.kind == attachment.kind);
            if !to.attach(self.context.metadata_kind(&attachment.kind), self.node(attachment.node)?, repeated) {
                return Err(Fault::unsupported(format_args!("a second `!{}`", attachment.kind.escape_ascii())));
            }
        }
        Ok(())
    }

    pub(crate) fn add_named_metadata(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Made<()> {
        for named in self.plan.tables.named_metadata.iter().filter(|named| wanted(&named.name)) {
            let name = c_string(&named.name)?;
            self.unit.add_named_metadata(&name, None);
            for &node in &named.nodes {
                self.unit.add_named_metadata(&name, Some(self.node(node)?));
            }
        }
        Ok(())
    }

    /// None for `null`.
    pub(super) fn metadata(&mut self, metadata: &'static Metadata) -> Made<Option<Meta<'ctx>>> {
        Ok(match metadata {
            Metadata::Null => None,
            Metadata::String(text) => Some(self.context.metadata_string(text)),
            Metadata::Value(operand) => Some(self.constant(operand)?.as_metadata()),
            &Metadata::Node(id) => Some(self.node(id)?),
        })
    }

    /// Makes a node after all that it refers to. Chains may be long, so this keeps its own stack.
    fn node(&mut self, root: NodeId) -> Made<Meta<'ctx>> {
        let (mut stack, mut entered, mut back_edges) = (vec![(root, false)], HashSet::new(), Vec::new());
        while let Some((id, operands_made)) = stack.pop() {
            if operands_made {
                let node = self.new_node(id, &mut back_edges)?;
                self.cache().nodes.insert(id, node);
            } else if !self.cache().nodes.contains_key(&id) && entered.insert(id) {
                stack.push((id, true));
                stack.extend(self.plan.tables.nodes[id].operands.iter().filter_map(|operand| match operand {
                    &Metadata::Node(id) => Some((id, false)),
                    _ => None,
                }));
            }
        }

        let context = self.context;
        let nodes = &self.cache().nodes;
        for edge in back_edges {
            context.set_node_operand(nodes[&edge.from], edge.index, Some(nodes[&edge.to]));
        }
        Ok(nodes[&root])
    }

    fn new_node(&mut self, id: NodeId, back_edges: &mut Vec<BackEdge>) -> Made<Meta<'ctx>> {
        let (node, context) = (&self.plan.tables.nodes[id], self.context);
        // Keeps LLVM from sharing a node that is yet to change. None stays in a finished node.
        let marker = || context.metadata_string(format!("\0unfinished {}", id.0).as_bytes());
        let mut operands = Vec::with_capacity(node.operands.len());
        for (index, operand) in node.operands.iter().enumerate() {
            operands.push(match *operand {
                Metadata::Node(to) => self.cache().nodes.get(&to).copied().or_else(|| {
                    back_edges.push(BackEdge { from: id, index, to });
                    Some(marker())
                }),
                _ => self.metadata(operand)?,
            });
        }
        match (node.distinct, operands.is_empty()) {
            (false, _) => Ok(context.node(&operands)),
            (true, false) => Ok(context.distinct_node(&operands, marker())),
            (true, true) => scratch::empty_distinct_node(context).map_err(Fault::invalid),
        }
    }
}
