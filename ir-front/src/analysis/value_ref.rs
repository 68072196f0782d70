//! Operands, as the analyses that solve a graph of values refer to them.

use ir_model::{Id, Operand, Value};

/// A node of the graph, or a constant. Node `n` is local `n`, and an analysis numbers its own nodes after those.
#[derive(Clone, Copy)]
pub enum ValueRef<'a> {
    Node(usize),
    Constant(&'a Operand),
}

/// Constants are equal only if they are the same operand.
impl PartialEq for ValueRef<'_> {
    fn eq(&self, other: &Self) -> bool {
        match (*self, *other) {
            (Self::Node(a), Self::Node(b)) => a == b,
            (Self::Constant(a), Self::Constant(b)) => std::ptr::eq(a, b),
            _ => false,
        }
    }
}

impl<'a> ValueRef<'a> {
    pub fn of(operand: &'a Operand) -> Self {
        match operand.value {
            Value::Local(local) => Self::Node(local.index()),
            _ => Self::Constant(operand),
        }
    }

    pub fn node(self) -> Option<usize> {
        match self {
            Self::Node(node) => Some(node),
            Self::Constant(_) => None,
        }
    }
}
