//! Finds loads from stack slots that some path reaches before any store.

use ir_model::LocalId;
use ir_model::hash::{Map, Set};

use super::origin::{Object, Origin};
use super::pointers::Pointers;
use super::program::Program;

/// How many edges the search may follow for each instruction. Past that, loads count as unwritten.
const STEPS_PER_INSTRUCTION: usize = 256;

/// A number, a vector or a pointer in a slot, by its offset.
type Place = (LocalId, u64);

/// The positions of such loads: at least one, if there are any.
///
/// Accesses are taken to have the slot's own types, which the allow-list sees to.
pub(super) fn unwritten_loads(program: &Program, pointers: &Pointers) -> Set<(usize, usize)> {
    let mut search = Search {
        pointers,
        stored: Set::default(),
        steps: 0,
    };
    let mut open: Map<Place, Vec<(usize, usize)>> = Map::default();
    for (position @ (block, _), instruction) in pointers.instructions() {
        search.steps += STEPS_PER_INSTRUCTION;
        let Some(touch) = program
            .touch(instruction)
            .filter(|touch| program.measures.fits_a_value(touch.ty))
        else {
            continue;
        };
        let Origin::At(Object::Slot(slot), start) =
            pointers.of(&instruction.operands[touch.pointer])
        else {
            continue;
        };
        for place in program
            .measures
            .leaves(touch.ty, start)
            .into_iter()
            .map(|offset| (slot, offset))
        {
            if !touch.reads {
                search.stored.insert((place, block));
            } else if ![block, pointers.block_of(slot)]
                .iter()
                .any(|&block| search.stored.contains(&(place, block)))
            {
                open.entry(place).or_default().push(position);
            }
        }
    }
    let first_unwritten = |(place, loads): (Place, Vec<(usize, usize)>)| {
        let mut seen = Set::default();
        loads
            .into_iter()
            .find(|&(block, _)| !search.is_written(place, block, &mut seen))
    };
    open.into_iter().filter_map(first_unwritten).collect()
}

struct Search<'a> {
    pointers: &'a Pointers<'a>,
    /// The blocks that store to each place.
    stored: Set<(Place, usize)>,
    steps: usize,
}

impl Search<'_> {
    /// Whether every path from the `alloca` to the start of `block` stores to the place.
    fn is_written(&mut self, place: Place, block: usize, seen: &mut Set<usize>) -> bool {
        let mut pending = vec![block];
        while let Some(block) = pending.pop() {
            let before = &self.pointers.flow.predecessors[block];
            if block == self.pointers.block_of(place.0) || self.steps < before.len() {
                return false;
            }
            self.steps -= before.len();
            pending.extend(
                before
                    .iter()
                    .filter(|&&block| !self.stored.contains(&(place, block)) && seen.insert(block)),
            );
        }
        true
    }
}
