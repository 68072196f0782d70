//! Metadata.

use ir_model::hash::{Map, Set};
use ir_model::{Attachment, Metadata, NodeId, SpliceId};

use super::Items;
use crate::emit::failure::{Failure, Result, c_string};
use crate::emit::splice::Spliced;
use crate::llvm::ir::{Meta, Node, Val, scratch};

/// What is left to do before a node and all that it refers to are complete.
#[derive(Default)]
struct Unfinished<'ctx> {
    /// Distinct nodes that have no operands yet. Nearly every cycle is cut at one of these.
    unfilled: Vec<(NodeId, Node<'ctx>)>,
    /// For a node in a cycle that has no distinct one: the operands to point at it once it exists.
    forward_references: Map<NodeId, Vec<(Node<'ctx>, usize)>>,
}

impl<'ctx> Items<'ctx> {
    pub(crate) fn attach(
        &mut self,
        to: Val<'ctx>,
        attachments: &'static [Attachment],
    ) -> Result<()> {
        for (index, attachment) in attachments.iter().enumerate() {
            if self.omits_attachment(attachment) {
                continue;
            }
            let repeated = attachments[..index]
                .iter()
                .any(|earlier| earlier.kind == attachment.kind);
            let node = self.attachable(attachment.node)?;
            // LLVM reads the node as the kind that it expects, without looking.
            if let Some(splice) = self.plan.tables.nodes[attachment.node].splice
                && attachment.kind[..] == *b"dbg"
                && !node.meta.is_debug_info_of(to)
            {
                let problem = "does not suit this `!dbg`: an instruction takes a `DILocation`, a function a `DISubprogram`, and a variable a `DIGlobalVariableExpression`";
                return Err(self.splice_error(splice, problem));
            }
            if !to.attach(self.context.metadata_kind(&attachment.kind), node, repeated) {
                return Err(Failure::unsupported(format_args!(
                    "a second `!{}`",
                    attachment.kind.escape_ascii()
                )));
            }
        }
        Ok(())
    }

    pub(crate) fn add_named_metadata(&mut self, wanted: impl Fn(&[u8]) -> bool) -> Result<()> {
        for named in self
            .plan
            .tables
            .named_metadata
            .iter()
            .filter(|named| wanted(&named.name))
        {
            let name = c_string(&named.name)?;
            self.unit.add_named_metadata(&name, None);
            for &node in &named.nodes {
                self.unit
                    .add_named_metadata(&name, Some(self.attachable(node)?));
            }
        }
        Ok(())
    }

    /// None for `null`.
    pub(super) fn metadata(&mut self, metadata: &'static Metadata) -> Result<Option<Meta<'ctx>>> {
        Ok(match metadata {
            Metadata::Null => None,
            Metadata::String(text) => Some(self.context.metadata_string(text)),
            Metadata::Value(operand) => Some(self.constant(operand)?.as_metadata()),
            &Metadata::Node(id) => Some(self.node(id)?.meta),
        })
    }

    fn attachable(&mut self, id: NodeId) -> Result<Node<'ctx>> {
        let node = &self.plan.tables.nodes[id];
        if let Some(splice) = node.splice {
            return self.spliced_node(splice).map(Node::from);
        }
        // The C API would attach `!{}` in its place.
        if !node.distinct && matches!(node.operands[..], [Metadata::Null]) {
            return Err(Failure::unsupported("an attached `!{null}`"));
        }
        self.node(id)
    }

    pub(crate) fn spliced_node(&self, id: SpliceId) -> Result<Meta<'ctx>> {
        match *self.splice(id)? {
            Spliced::Debug(node) => Ok(node),
            Spliced::Value(value) if value.ty().context() != self.context => {
                Err(self.splice_error(id, "belongs to another context"))
            }
            Spliced::Value(node) if node.is_node() => Ok(node.as_metadata()),
            // As a value, a node of one constant is that constant.
            Spliced::Value(value)
                if value.metadata_text().is_none() && value.operands().all(Val::is_constant) =>
            {
                Ok(self.context.node(&[Some(value.as_metadata())]))
            }
            _ => Err(self.splice_error(id, "is not a metadata node")),
        }
    }

    fn node(&mut self, root: NodeId) -> Result<Node<'ctx>> {
        if let Some(&node) = self.cache().nodes.get(&root) {
            return Ok(node);
        }
        let mut unfinished = Unfinished::default();
        let node = self.start_node(root, &mut unfinished)?;
        while let Some((id, unfilled)) = unfinished.unfilled.pop() {
            for (index, operand) in self.plan.tables.nodes[id].operands.iter().enumerate() {
                let operand = match *operand {
                    Metadata::Node(to) => Some(self.start_node(to, &mut unfinished)?.meta),
                    _ => self.metadata(operand)?,
                };
                self.context.set_node_operand(unfilled, index, operand);
            }
        }
        Ok(node)
    }

    /// Makes a node after all that it refers to, up to distinct ones. Chains may be long, so this
    /// keeps its own stack.
    fn start_node(
        &mut self,
        root: NodeId,
        unfinished: &mut Unfinished<'ctx>,
    ) -> Result<Node<'ctx>> {
        let (mut stack, mut entered) = (vec![(root, false)], Set::default());
        while let Some((id, operands_made)) = stack.pop() {
            let node = if operands_made {
                self.uniqued_node(id, unfinished)?
            } else if self.cache().nodes.contains_key(&id) || !entered.insert(id) {
                continue;
            } else if self.plan.tables.nodes[id].distinct
                || self.children(id).any(|child| child == id)
            {
                self.unfilled_node(id, unfinished)?
            } else {
                stack.push((id, true));
                stack.extend(self.children(id).map(|child| (child, false)));
                continue;
            };
            self.cache().nodes.insert(id, node);
        }
        Ok(self.cache().nodes[&root])
    }

    fn unfilled_node(&self, id: NodeId, unfinished: &mut Unfinished<'ctx>) -> Result<Node<'ctx>> {
        match self.plan.tables.nodes[id].operands.len() {
            0 => Ok(scratch::empty_distinct_node(self.context)
                .map_err(Failure::invalid)?
                .into()),
            len => Ok(unfinished
                .unfilled
                .push_mut((id, self.context.distinct_node(len)))
                .1),
        }
    }

    /// A node that is not `distinct`, so that LLVM merges it with any that has the same operands.
    fn uniqued_node(
        &mut self,
        id: NodeId,
        unfinished: &mut Unfinished<'ctx>,
    ) -> Result<Node<'ctx>> {
        let context = self.context;
        let (mut operands, mut missing) = (Vec::new(), Vec::new());
        for (index, operand) in self.plan.tables.nodes[id].operands.iter().enumerate() {
            operands.push(match *operand {
                Metadata::Node(to) if !self.cache().nodes.contains_key(&to) => {
                    missing.push((to, index));
                    Some(context.metadata_string(format!("\0node {}", to.0).as_bytes()))
                }
                _ => self.metadata(operand)?,
            });
        }
        let node = Node::from(context.node(&operands));
        for (to, index) in missing {
            unfinished
                .forward_references
                .entry(to)
                .or_default()
                .push((node, index));
        }
        for (user, index) in unfinished
            .forward_references
            .remove(&id)
            .unwrap_or_default()
        {
            context.set_node_operand(user, index, Some(node.meta));
        }
        Ok(node)
    }

    fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> + use<> {
        self.plan.tables.nodes[id]
            .operands
            .iter()
            .filter_map(|operand| match *operand {
                Metadata::Node(child) => Some(child),
                _ => None,
            })
    }
}
