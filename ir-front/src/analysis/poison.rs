//! Where poison goes: which instructions pass it on, and at which it is a fault.

use ir_model::intrinsic::{Lanes, Property, Slot};
use ir_model::opcode::{Form, Opcode};
use ir_model::{Instruction, LocalId, Operand};

use super::cfg::label;
use super::{MaskedAccess, PointerAnalysis, Position, Program};

/// How many instructions, and how many inputs of a phi, [`is_sure_to_fault`] looks at.
const MAX_STEPS: usize = 64;

/// What an instruction does if one of its operands is poison, wholly or in some lane.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PoisonUse {
    /// It is a branch, an address, a store, a call, a result or a divisor: guards panic.
    Faults,
    /// Its result has poison too.
    Propagates,
    /// Its result has poison if it picks that operand, or that part of it.
    MayPropagate,
    /// It is stored, or is an address, in the lanes that the operand with this index turns on.
    FaultsIfOn(usize),
    /// The poison goes no further.
    Discards,
}

/// What an instruction does with poison in the operand at `index`.
pub fn poison_use(
    program: &Program,
    pointers: &PointerAnalysis,
    instruction: &Instruction,
    index: usize,
) -> PoisonUse {
    use Opcode::*;
    let is_tracked = (pointers.body.result_type(instruction))
        .is_some_and(|ty| program.is_value_type(ty) || program.type_info.is_pointer_vector(ty));
    let intrinsic = program.intrinsic(instruction);
    let has = |property| intrinsic.is_some_and(|intrinsic| intrinsic.has(property));
    match (instruction.opcode, index) {
        (Freeze, _) => PoisonUse::Discards,
        (Call, _) if intrinsic.is_some_and(|intrinsic| intrinsic.name == "prefetch") => {
            PoisonUse::Discards
        }
        (Call, _) if let Some(access) = MaskedAccess::of(program, instruction) => {
            let is_lanes_address = index == access.pointer && access.lanes == Lanes::Scattered;
            match index == access.data {
                true if !access.writes => PoisonUse::MayPropagate,
                is_data if is_data || is_lanes_address => PoisonUse::FaultsIfOn(access.mask),
                _ => PoisonUse::Faults,
            }
        }
        (UDiv | SDiv | URem | SRem, 1) => PoisonUse::Faults,
        _ if !is_tracked => PoisonUse::Faults,
        // With a spliced index it is not known which field is meant, and a guard must not fire on a guess.
        (ExtractValue | InsertValue, _)
            if program.type_info.field_scalars(instruction).is_none() =>
        {
            PoisonUse::Discards
        }
        (Phi | ShuffleVector, _)
        | (Select, 1..)
        | (ExtractElement | InsertElement | ExtractValue | InsertValue, 0) => {
            PoisonUse::MayPropagate
        }
        (Select | ExtractElement | InsertElement | InsertValue | GetElementPtr, _) => {
            PoisonUse::Propagates
        }
        (Call, _) if let Some(intrinsic) = intrinsic.filter(|_| has(Property::MovesLanes)) => {
            match intrinsic.forms[0].get(index) {
                Some(Slot::BitsLike(_)) => PoisonUse::Propagates,
                _ => PoisonUse::MayPropagate,
            }
        }
        (Call, _)
            if has(Property::Total) || has(Property::IntExponent) || has(Property::PoisonFlag) =>
        {
            PoisonUse::Propagates
        }
        (opcode, _) if !matches!(opcode.form(), Form::Call | Form::Own) => PoisonUse::Propagates,
        _ => PoisonUse::Faults,
    }
}

/// Whether poison in the result of the instruction at a position soon faults on every path, by what
/// `classify` says of each use. A guard may then panic at once, rather than track it.
pub fn is_sure_to_fault(
    program: &Program,
    pointers: &PointerAnalysis,
    (block, index): Position,
    classify: &dyn Fn(&Instruction, usize) -> PoisonUse,
) -> bool {
    let body = pointers.body;
    let source = Vec::from_iter(body.blocks[block].instructions[index].head.result);
    let (mut paths, mut steps) = (vec![(block, index + 1, source)], 0);
    let is_in = |locals: &[LocalId], operand: &Operand| {
        operand.local().is_some_and(|local| locals.contains(&local))
    };
    'paths: while let Some((block, start, mut poisoned)) = paths.pop() {
        let code = body.blocks[block].instructions[start..].iter();
        for instruction in code.filter(|instruction| instruction.opcode != Opcode::Phi) {
            let operands = instruction.operands.iter().enumerate();
            let uses: Vec<_> = (operands.filter(|(_, operand)| is_in(&poisoned, operand)))
                .map(|(index, _)| classify(instruction, index))
                .collect();
            if uses.contains(&PoisonUse::Faults) {
                continue 'paths;
            }
            // A function that is called may never return.
            steps += 1;
            if steps > MAX_STEPS
                || instruction.opcode.form() == Form::Call
                    && program.intrinsic(instruction).is_none()
            {
                return false;
            }
            poisoned.retain(|&local| Some(local) != instruction.head.result);
            if uses.contains(&PoisonUse::Propagates) {
                poisoned.extend(instruction.head.result);
            }
        }
        let successors = &pointers.flow.cfg.successors[block];
        if !(1..=2).contains(&successors.len()) {
            return false;
        }
        for &next in successors {
            let mut arriving = poisoned.clone();
            let code = body.blocks[next].instructions.iter();
            for phi in code
                .take_while(|phi| phi.opcode == Opcode::Phi)
                .take(MAX_STEPS + 1)
            {
                // A phi after a large `switch` has an input for each case, and each may lead here.
                let mut inputs = phi.operands.chunks_exact(2).take(MAX_STEPS);
                let input = inputs.find(|input| label(body, &input[1]) == Some(block));
                arriving.retain(|&local| Some(local) != phi.head.result);
                if input.is_some_and(|input| is_in(&poisoned, &input[0])) {
                    arriving.extend(phi.head.result);
                }
                steps += 1;
            }
            if steps > MAX_STEPS {
                return false;
            }
            paths.push((next, 0, arriving));
        }
    }
    true
}
