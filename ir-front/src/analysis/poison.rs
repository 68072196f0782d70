//! Where poison goes: which instructions pass it on, and at which it is a fault.

use ir_model::intrinsic::{Lanes, Property};
use ir_model::opcode::{Form, Opcode};
use ir_model::{Instruction, LocalId, Operand, TypeId, Value};

use super::cfg::label;
use super::{MaskedAccess, Pointers, Position, Program};

/// How many instructions [`is_sure_to_fault`] looks at.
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
    Discards,
}

/// What an instruction does with poison in the operand at `index`.
pub fn poison_use(
    program: &Program,
    pointers: &Pointers,
    instruction: &Instruction,
    index: usize,
) -> PoisonUse {
    use Opcode::*;
    let result = (instruction.head.result).map(|result| pointers.body.locals[result].ty);
    let is_tracked = result
        .is_some_and(|ty| program.is_value_type(ty) || program.measures.lane(ty) == TypeId::PTR);
    let intrinsic = program.intrinsic(instruction);
    let is_pure = [Property::Total, Property::IntExponent, Property::PoisonFlag]
        .map(|property| intrinsic.is_some_and(|intrinsic| intrinsic.has(property)));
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
        (Phi | ShuffleVector, _)
        | (Select, 1..)
        | (ExtractElement | InsertElement | ExtractValue | InsertValue, 0) => {
            PoisonUse::MayPropagate
        }
        (Select | ExtractElement | InsertElement | InsertValue | GetElementPtr, _) => {
            PoisonUse::Propagates
        }
        (Call, _) if is_pure.contains(&true) => PoisonUse::Propagates,
        (opcode, _) if !matches!(opcode.form(), Form::Call | Form::Own) => PoisonUse::Propagates,
        _ => PoisonUse::Faults,
    }
}

/// Whether poison in the result of the instruction at a position soon faults on every path, by what
/// `classify` says of each use. A guard may then panic at once, rather than track it.
pub fn is_sure_to_fault(
    program: &Program,
    pointers: &Pointers,
    (block, index): Position,
    classify: impl Fn(&Instruction, usize) -> PoisonUse,
) -> bool {
    let body = pointers.body;
    let source = Vec::from_iter(body.blocks[block].instructions[index].head.result);
    let (mut paths, mut steps) = (vec![(block, index + 1, source)], 0);
    let is_in = |locals: &[LocalId], operand: &Operand| matches!(operand.value, Value::Local(local) if locals.contains(&local));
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
            poisoned.extend(
                (instruction.head.result).filter(|_| uses.contains(&PoisonUse::Propagates)),
            );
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
                let mut inputs = phi.operands.chunks_exact(2);
                let input = inputs.find(|input| label(body, &input[1]) == Some(block));
                arriving.retain(|&local| Some(local) != phi.head.result);
                arriving.extend(
                    phi.head
                        .result
                        .filter(|_| input.is_some_and(|input| is_in(&poisoned, &input[0]))),
                );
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
