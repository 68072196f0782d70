//! Metadata. Debug info is dropped as it is read, so it has no form here.

use nanoserde::{DeBin, SerBin};

use super::{Bytes, NodeId, Operand, SpliceId};
use crate::Span;

/// An operand of a node, or a `metadata` argument.
#[derive(Clone, Debug, SerBin, DeBin)]
pub enum Metadata {
    /// `null`
    Null,
    /// `!"text"`
    String(Bytes),
    /// `i32 1`
    Value(Operand),
    /// `!0` or `!{…}`
    Node(NodeId),
}

/// `!{…}`
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Node {
    /// `distinct`
    pub distinct: bool,
    /// The operands.
    pub operands: Vec<Metadata>,
    /// The splice that gives the whole node, as in `!range #node`. It then has no operands here.
    pub splice: Option<SpliceId>,
    /// The number at its definition, or the whole of an inline node.
    pub span: Span,
}

impl Node {
    /// A node that is neither `distinct` nor spliced.
    pub fn new(operands: Vec<Metadata>, span: Span) -> Self {
        Self {
            distinct: false,
            operands,
            splice: None,
            span,
        }
    }
}

/// `!kind !0` on an instruction or a global.
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct Attachment {
    /// The kind, without `!`.
    pub kind: Bytes,
    /// The node.
    pub node: NodeId,
    /// The kind's token.
    pub span: Span,
}

/// `!name = !{!0, !1}`
#[derive(Clone, Debug, SerBin, DeBin)]
pub struct NamedMetadata {
    /// The name, without `!`.
    pub name: Bytes,
    /// The operands.
    pub nodes: Vec<NodeId>,
    /// The name's token.
    pub span: Span,
}
