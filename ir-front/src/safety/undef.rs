//! Finds the `undef` and `poison` in vectors and aggregates that is not overwritten before their use.

use ir_model::hash::{Map, Set};
use ir_model::opcode::Opcode;
use ir_model::{Instruction, LocalId, Operand, Value};

use crate::analysis::{PointerAnalysis, Position, Program, signed};

/// Whether an instruction only rearranges the scalars of its operands, of which there is a known number. A field
/// must be known too, so its index cannot be spliced.
pub(super) fn rearranges(program: &Program, instruction: &Instruction) -> bool {
    let picks_known_parts = match instruction.opcode {
        Opcode::InsertElement | Opcode::ShuffleVector | Opcode::ExtractElement => true,
        _ => program.type_info.field_scalars(instruction).is_some(),
    };
    picks_known_parts
        && (instruction.operands.iter())
            .all(|operand| program.type_info.scalars(operand.ty).is_some())
}

/// The instructions with an `undef` or `poison` of which some part may reach an instruction that does more
/// than [rearrange](rearranges) it.
pub(super) fn used_undef(program: &Program, pointers: &PointerAnalysis) -> Set<Position> {
    // For each value that has undefined scalars, which they are and the instruction that brought one in.
    let mut partial = Map::<LocalId, (Vec<bool>, Position)>::default();
    for (position, instruction) in pointers.instructions() {
        let (Some(result), true) = (instruction.head.result, rearranges(program, instruction))
        else {
            continue;
        };
        let operands = &instruction.operands[..];
        let known = |operand: &Operand| partial.get(&operand.local()?);
        let of = |index: usize| match known(&operands[index]) {
            Some((scalars, _)) => scalars.clone(),
            None => undefined_scalars(program, &operands[index]),
        };
        let mut scalars = of(0);
        let lane = |index: &Operand| usize::try_from(signed(&program.tables.types, index)?).ok();
        match instruction.opcode {
            _ if let Some(field) = program.type_info.field_scalars(instruction) => {
                match instruction.opcode {
                    Opcode::InsertValue => _ = scalars.splice(field, of(1)),
                    _ => scalars = scalars[field].to_vec(),
                }
            }
            Opcode::InsertElement => {
                match lane(&operands[2]).and_then(|lane| scalars.get_mut(lane)) {
                    Some(scalar) => *scalar = of(1)[0],
                    None => scalars.iter_mut().for_each(|scalar| *scalar |= of(1)[0]),
                }
            }
            Opcode::ExtractElement => scalars = vec![is_undefined_at(&scalars, lane(&operands[1]))],
            _ => {
                scalars.extend(of(1));
                let picks = |(index, is_undefined)| {
                    let pick = match &operands[2].value {
                        Value::Aggregate(_, mask) => lane(&mask[index]),
                        Value::Splat(pick) => lane(pick),
                        Value::Zero => Some(0),
                        _ => None,
                    };
                    is_undefined || is_undefined_at(&scalars, pick)
                };
                scalars = of(2).into_iter().enumerate().map(picks).collect();
            }
        }
        if scalars.contains(&true) {
            let source = operands
                .iter()
                .find_map(known)
                .map_or(position, |known| known.1);
            partial.insert(result, (scalars, source));
        }
    }

    let mut used = Set::default();
    for (_, instruction) in pointers.instructions().filter(|_| !partial.is_empty()) {
        // An index is a real use, even in an instruction that rearranges.
        let is_rearranged = |index| match instruction.opcode {
            Opcode::ExtractElement => index == 0,
            _ => index < 2,
        } && rearranges(program, instruction);
        for (index, operand) in instruction.operands.iter().enumerate() {
            if let Some((_, source)) = operand.local().and_then(|local| partial.get(&local))
                && !is_rearranged(index)
            {
                used.insert(*source);
            }
        }
    }
    used
}

/// An index that is not known may be that of any lane.
fn is_undefined_at(lanes: &[bool], index: Option<usize>) -> bool {
    (index.and_then(|index| lanes.get(index).copied())).unwrap_or_else(|| lanes.contains(&true))
}

/// For each scalar in an operand, whether it is written as `undef` or `poison`.
fn undefined_scalars(program: &Program, operand: &Operand) -> Vec<bool> {
    if let Value::Aggregate(_, parts) = &operand.value {
        return (parts.iter())
            .flat_map(|part| undefined_scalars(program, part))
            .collect();
    }
    let mut is_undefined = false;
    operand.walk(&mut |part| is_undefined |= matches!(part.value, Value::Undef | Value::Poison));
    vec![is_undefined; program.type_info.scalars(operand.ty).unwrap_or(0)]
}
