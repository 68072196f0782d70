//! Facts about code, for the checker's lints, the proof and the guards. Nothing here reports an
//! error or changes the module.
//!
//! The checker builds each function's [`ControlFlow`] once, and [`Checked`] carries it on.
//! `address` reduces a pointer to an object and a constant offset, and works on code that still has
//! mistakes. `provenance` builds on it for checked code, through `phi`, `select`, spills and calls.
//! `value_ranges` bounds each integer, with the help of `range`, `ssa` and `conditions`, and `offsets` turns the
//! ranges of indices into the offsets that a pointer may have.

mod access;
mod address;
mod allocation;
pub mod cfg;
mod conditions;
mod dereference;
mod dominator_tree;
pub mod global;
pub mod library;
mod masked;
mod offsets;
mod pointer_table;
mod poison;
pub mod program;
mod promotable;
mod provenance;
mod range;
mod relations;
mod returns;
mod ssa;
#[cfg(test)]
mod tests;
mod type_info;
mod value_ranges;
mod value_ref;

use ir_model::{Body, Instruction, Module};

pub use access::{MemoryAccess, MemoryIntrinsic, accessed_operand};
pub use address::{Address, Addresses, Term, signed};
pub use allocation::{Allocation, Length, Object};
pub use dereference::Dereference;
pub use dominator_tree::DominatorTree;

pub use library::LibraryFunction;
pub use masked::MaskedAccess;
pub use offsets::Offsets;
pub use pointer_table::PointerTable;
pub use poison::{PoisonUse, is_sure_to_fault, poison_use};
pub use program::Program;
pub use provenance::{Edge, PointerAnalysis, Provenance};
pub use range::Range;
pub use returns::returned_objects;
pub use type_info::TypeInfo;
pub use value_ranges::ValueRanges;
pub use value_ref::ValueRef;

/// An instruction's block, and its index there.
pub type Position = (usize, usize);

/// A module with no mistakes, in which every local has its type.
#[derive(Clone, Debug)]
pub struct Checked {
    pub(crate) module: Module,
    /// One for each body.
    pub(crate) flows: Vec<ControlFlow>,
}

impl std::ops::Deref for Checked {
    type Target = Module;

    fn deref(&self) -> &Module {
        &self.module
    }
}

impl Checked {
    /// The module itself.
    pub fn into_module(self) -> Module {
        self.module
    }
}

/// The control-flow graph of a body, and its dominator tree.
#[derive(Clone, Debug)]
pub struct ControlFlow {
    pub cfg: cfg::ControlFlowGraph,
    pub dominators: DominatorTree,
}

impl ControlFlow {
    pub fn new(body: &Body) -> Self {
        let cfg = cfg::ControlFlowGraph::new(body);
        let dominators = DominatorTree::new(&cfg);
        Self { cfg, dominators }
    }

    /// The instructions that can run, each after all that dominate it.
    pub fn reachable<'a>(
        &'a self,
        body: &'a Body,
    ) -> impl Iterator<Item = (Position, &'a Instruction)> {
        let blocks = self
            .dominators
            .order
            .iter()
            .filter(|&&node| node < body.blocks.len());
        blocks.flat_map(|&block| block_instructions(body, block))
    }
}

/// Every instruction of a body, in the order of the text.
pub fn instructions(body: &Body) -> impl Iterator<Item = (Position, &Instruction)> {
    (0..body.blocks.len()).flat_map(|block| block_instructions(body, block))
}

fn block_instructions(body: &Body, block: usize) -> impl Iterator<Item = (Position, &Instruction)> {
    let instructions = body.blocks[block].instructions.iter().enumerate();
    instructions.map(move |(index, instruction)| ((block, index), instruction))
}

/// The greatest common divisor.
pub fn gcd(mut a: u64, mut b: u64) -> u64 {
    while b != 0 {
        (a, b) = (b, a % b);
    }
    a
}
