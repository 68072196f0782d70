//! Finds loads from stack slots that some path reaches before any store.

use ir_model::hash::{Map, Set};
use ir_model::{LocalId, Operand};

use crate::analysis::{Object, Offsets, PointerAnalysis, Position, Program};

/// How many edges the search may follow for each instruction. Past that, loads count as unwritten.
const STEPS_PER_INSTRUCTION: usize = 256;
/// A load with a variable index counts as unwritten if it may read more locations than this.
const MAX_LOCATIONS: usize = 256;

/// A number, a vector or a pointer in a slot, by its offset.
type Location = (LocalId, u64);

/// The positions of such loads: at least one, if there are any.
///
/// Accesses are taken to have the slot's own types, which the allow-list ensures.
pub(super) fn uninitialised_loads<'a>(
    program: &Program,
    pointers: &PointerAnalysis<'a>,
    offsets: impl Fn(&'a Operand, usize) -> Option<Offsets>,
) -> Set<Position> {
    let mut search = StoreSearch {
        pointers,
        stored: Set::default(),
        steps: 0,
    };
    let mut undecided: Map<Location, Vec<Position>> = Map::default();
    let mut unwritten = Set::default();
    for (position @ (block, _), instruction) in pointers.instructions() {
        search.steps += STEPS_PER_INSTRUCTION;
        let access = program.access(instruction);
        let Some(access) = access.filter(|it| program.type_info.fits_a_value(it.ty)) else {
            continue;
        };
        let pointer = &instruction.operands[access.pointer];
        let Some(Object::Slot(slot)) = pointers.of(pointer).object() else {
            continue;
        };
        // A load may read any of its offsets, but a store is sure to write one only if it has no other.
        let Some(at) = offsets(pointer, block).filter(|at| access.reads || at.min == at.max) else {
            continue;
        };
        let starts = (at.min..=at.max).step_by(at.step.max(1) as usize);
        let leaves = program.type_info.leaves(access.ty);
        if at.min < at.max && starts.size_hint().0.saturating_mul(leaves.len()) > MAX_LOCATIONS {
            unwritten.insert(position);
            continue;
        }
        for location in starts.flat_map(|start| leaves.iter().map(move |leaf| (slot, start + leaf)))
        {
            if !access.reads {
                search.stored.insert((location, block));
            } else if !search.stored.contains(&(location, block))
                && !search.stored.contains(&(location, pointers.block_of(slot)))
            {
                undecided.entry(location).or_default().push(position);
            }
        }
    }
    let first_unwritten = |(location, loads): (Location, Vec<Position>)| {
        let mut seen = Set::default();
        loads
            .into_iter()
            .find(|&(block, _)| !search.is_written(location, block, &mut seen))
    };
    unwritten.extend(undecided.into_iter().filter_map(first_unwritten));
    unwritten
}

struct StoreSearch<'a> {
    pointers: &'a PointerAnalysis<'a>,
    /// The blocks that store to each location.
    stored: Set<(Location, usize)>,
    steps: usize,
}

impl StoreSearch<'_> {
    /// Whether every path from the `alloca` to the start of `block` stores to the location.
    fn is_written(&mut self, location: Location, block: usize, seen: &mut Set<usize>) -> bool {
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            let before = &self.pointers.flow.cfg.predecessors[block];
            if block == self.pointers.block_of(location.0) || self.steps < before.len() {
                return false;
            }
            self.steps -= before.len();
            pending.extend(
                before.iter().filter(|&&block| {
                    !self.stored.contains(&(location, block)) && seen.insert(block)
                }),
            );
        }
        true
    }
}
