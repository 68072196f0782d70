//! A query whose names and types have been checked, and what it means.
//!
//! Every operation is defined for every input. Columns widen to `i64` or `f64`. Integers wrap, and
//! become floats when they meet one. `/` always divides floats, so `1 / 0` is infinite and `0 / 0`
//! is NaN. `%` takes integers and has the sign of its left side, and `x % 0` is 0.

use std::fmt;

pub struct Plan {
    /// Each node comes after its operands, so one pass evaluates them all.
    pub nodes: Vec<Node>,
    pub aggregate: Aggregate,
    pub value: NodeId,
    pub filter: NodeId,
    /// The integer after `group by`.
    pub key: Option<NodeId>,
}

/// An index into [`Plan::nodes`].
pub type NodeId = usize;

pub struct Node {
    pub op: Op,
    pub ty: Type,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Type {
    Int,
    Float,
    Bool,
}

/// The two operands of an operation have one type.
#[derive(Clone, Copy)]
pub enum Op {
    True,
    Int(i64),
    Float(f64),
    /// An index into the table's columns.
    Column(usize),
    ToFloat(NodeId),
    Negate(NodeId),
    Not(NodeId),
    Binary(Operator, NodeId, NodeId),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Equal,
    NotEqual,
    And,
    Or,
}

/// Floats are added in no fixed order, and one NaN makes any aggregate but `Count` NaN.
#[derive(Clone, Copy, PartialEq)]
pub enum Aggregate {
    Sum,
    Count,
    Min,
    Max,
    Average,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Answer {
    Int(i64),
    Float(f64),
    /// The minimum, maximum or average of no rows.
    Null,
    /// Each key that a matching row has, in order, with the answer for its rows.
    Groups(Vec<(i64, Answer)>),
}

impl fmt::Display for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Int(value) => write!(f, "{value}"),
            Self::Float(value) => write!(f, "{value:?}"),
            Self::Null => f.write_str("null"),
            Self::Groups(groups) => {
                let line = |(key, answer): &(i64, Self)| format!("{key}\t{answer}");
                f.write_str(&Vec::from_iter(groups.iter().map(line)).join("\n"))
            }
        }
    }
}
