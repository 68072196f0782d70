//! What can be known of where a pointer comes from.

use ir_model::hash::Map;
use ir_model::{GlobalId, Id, Instruction, LocalId, Operand, Value};

/// Memory whose bounds are known.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Object {
    Slot(LocalId),
    Variable(GlobalId),
    /// A reference or a slice from Rust.
    Borrowed(LocalId),
    /// Whatever a parameter points into, whose bounds the calling IR passes along.
    Lent(LocalId),
}

/// What is known of a pointer. It only ever moves down this list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    /// Nothing flows into it.
    Unset,
    /// This many bytes into an object, and not past its end. It is not poison.
    At(Object, u64),
    /// At some offset from an object.
    Within(Object),
    /// At some offset from one of several objects, or from null.
    Several,
    /// Anywhere. It is a value like any other, but proved code never follows it.
    Unknown,
}

/// The one object that a function's result points into, unless it is null.
#[derive(Clone, Copy)]
pub(super) enum Stem<'a> {
    /// That of the argument with this index.
    Param(usize),
    /// That of this constant address.
    Variable(&'a Operand),
}

/// The functions whose results have a known stem.
pub(super) type Results<'a> = Map<GlobalId, Stem<'a>>;

/// A pointer that flows into a node.
#[derive(Clone, Copy)]
pub(super) struct Link<'a> {
    pub from: Source<'a>,
    pub to: usize,
    pub through: &'a Instruction,
}

#[derive(Clone, Copy)]
pub(super) enum Source<'a> {
    Node(usize),
    Constant(&'a Operand),
}

impl Origin {
    /// Whether its bounds can be had at run time.
    pub fn is_bounded(self) -> bool {
        self != Self::Unknown
    }

    pub fn object(self) -> Option<Object> {
        match self {
            Self::At(object, _) | Self::Within(object) => Some(object),
            _ => None,
        }
    }

    pub fn join(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unset, origin) | (origin, Self::Unset) => origin,
            (Self::Unknown, _) | (_, Self::Unknown) => Self::Unknown,
            _ if self == other => self,
            _ => Self::Several,
        }
    }
}

impl<'a> Source<'a> {
    pub fn of(operand: &'a Operand) -> Self {
        match operand.value {
            Value::Local(local) => Self::Node(local.index()),
            _ => Self::Constant(operand),
        }
    }
}
