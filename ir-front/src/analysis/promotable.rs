//! The stack slots that `mem2reg` could turn into SSA values.

use ir_model::{Body, Flags, LocalId, Table, Type, TypeId};

use super::{ControlFlow, MemoryIntrinsic, Program};

/// The type of each slot in the entry block that holds one value of a `wanted` type, and is used only to load
/// and store that value.
pub(super) fn promotable_slots(
    program: &Program,
    body: &Body,
    flow: &ControlFlow,
    wanted: fn(&Type) -> bool,
) -> Table<LocalId, Option<TypeId>> {
    let (mut slots, mut has_any) = (body.locals.map(|_| None), false);
    for alloca in &body.blocks[0].instructions {
        if let (Some(slot), []) = (alloca.head.result, &alloca.operands[..])
            && wanted(&program.tables.types[alloca.head.ty])
            && program.slot(alloca).is_some()
        {
            (slots[slot], has_any) = (Some(alloca.head.ty), true);
        }
    }
    if !has_any {
        return slots;
    }
    for (_, instruction) in flow.reachable(body) {
        for (index, operand) in instruction.operands.iter().enumerate() {
            let Some((slot, ty)) = operand.local().and_then(|slot| Some((slot, slots[slot]?)))
            else {
                continue;
            };
            // A `volatile` load may give any value. That spoils an integer's range, but not a pointer's bounds,
            // which guards keep in slots of their own.
            let is_volatile = instruction.head.flags.contains(Flags::VOLATILE) && ty != TypeId::PTR;
            let is_whole_access = program.access(instruction).is_some_and(|access| {
                !access.atomic && !is_volatile && (access.pointer, access.ty) == (index, ty)
            });
            if !is_whole_access
                && program.memory_intrinsic(instruction) != Some(MemoryIntrinsic::Lifetime)
            {
                slots[slot] = None;
            }
        }
    }
    slots
}
