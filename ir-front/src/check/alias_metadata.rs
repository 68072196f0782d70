//! The metadata that tells which accesses may overlap: `!tbaa`, scopes and access groups.

use ir_model::{Metadata, NodeId};

use super::attachment::{Requirement, needs};
use super::checker::Checker;

impl Checker<'_> {
    /// Checks the outermost node of a `!tbaa` tag. The type nodes that it refers to are left to LLVM.
    pub(super) fn access_tag(&self, tag: &[Metadata]) -> Requirement {
        let fits = match tag {
            // A scalar type and its parent: an old form, which LLVM upgrades.
            [Metadata::String(_), Metadata::Node(_), ..] => true,
            [Metadata::Node(_), Metadata::Node(_), numbers @ ..] => {
                (1..=3).contains(&numbers.len())
                    && numbers.iter().all(|number| self.integer(number).is_some())
            }
            _ => false,
        };
        needs(fits, "takes a base type, an access type and an offset")
    }

    pub(super) fn scopes(&self, list: &[Metadata]) -> Requirement {
        let fits = list
            .iter()
            .all(|scope| self.is_node(scope, |id, scope| self.is_scope(id, scope)));
        needs(
            fits,
            "takes a list of scopes, each of the form `!{!\"name\", !domain}`",
        )
    }

    pub(super) fn access_groups(&self, list: &[Metadata]) -> Requirement {
        let is_group =
            |id: NodeId, group: &[Metadata]| group.is_empty() && self.tables.nodes[id].distinct;
        needs(
            list.iter().all(|group| self.is_node(group, is_group)),
            "takes `distinct !{}`, or a list of such nodes",
        )
    }

    fn is_scope(&self, id: NodeId, scope: &[Metadata]) -> bool {
        let is_domain = |id, domain: &[Metadata]| match domain {
            [first] | [first, Metadata::String(_)] => identifies(first, id),
            _ => false,
        };
        match scope {
            [first, domain] | [first, domain, Metadata::String(_)] => {
                identifies(first, id) && self.is_node(domain, is_domain)
            }
            _ => false,
        }
    }
}

/// Whether a node's first operand makes it unique: a name, or the node itself.
fn identifies(first: &Metadata, node: NodeId) -> bool {
    matches!(first, Metadata::String(_)) || matches!(*first, Metadata::Node(id) if id == node)
}
