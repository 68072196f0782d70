//! What the proof answers.

use ir_model::GlobalId;
use ir_model::hash::{Map, Set};

use crate::source::Span;

/// What the proof found of one function and all that it can reach.
#[derive(Clone, Debug, Default)]
pub struct Verdict {
    /// The first few obstacles, the function's own before its callees'.
    pub obstacles: Vec<Obstacle>,
    /// Whether it uses a mutable global, so that a safe wrapper must hold the instance's lock.
    pub needs_lock: bool,
}

impl Verdict {
    /// Whether no argument can lead to undefined behaviour.
    pub fn is_safe(&self) -> bool {
        self.obstacles.is_empty()
    }
}

/// Something that is not on the allow-list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obstacle {
    /// The instruction, or the part of a definition.
    pub span: Span,
    /// What can go wrong, as a clause: "the divisor may be zero".
    pub reason: String,
    /// Whether `#[checked]` would remove it. Only hazards say so until
    /// [`note_where_checked_helps`](super::note_where_checked_helps) has run.
    pub checked_helps: bool,
}

/// What the proof found of a module.
#[derive(Clone, Debug, Default)]
pub struct Proof {
    /// A verdict for each function that the text defines.
    pub verdicts: Map<GlobalId, Verdict>,
    /// The names of the proved functions and of the Rust functions that they call. The verdicts hold
    /// only once `compile` has stripped these of their promises.
    pub proved: Vec<String>,
    /// For each function whose wrapper passes the sizes of borrows, the name of the one that takes them.
    pub entries: Map<GlobalId, String>,
    /// The functions that each function calls directly, in blocks that can run.
    pub(super) callees: Map<GlobalId, Vec<GlobalId>>,
}

impl Proof {
    /// These functions and all that they call, directly or not, declarations included.
    pub fn reachable_from(&self, roots: impl IntoIterator<Item = GlobalId>) -> Set<GlobalId> {
        let (mut reached, mut pending) = (Set::default(), Vec::from_iter(roots));
        while let Some(function) = pending.pop() {
            if reached.insert(function) {
                pending.extend(self.callees.get(&function).into_iter().flatten());
            }
        }
        reached
    }
}
