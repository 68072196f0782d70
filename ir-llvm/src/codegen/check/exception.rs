//! Makes sure that a function's exception handling, its personality and the target agree.

use inkwell::targets::TargetMachine;
use inkwell::values::InstructionOpcode::{CatchSwitch, CleanupPad, LandingPad, Resume};
use ir_model::typing::Shape;

use super::{Check, located, triple};
use crate::codegen::contents::Contents;
use crate::llvm::ir::{Class, Ty, Val};

/// The personalities that use funclets instead of landing pads, each with a part of its triples.
const FUNCLET_PERSONALITIES: &[(&str, &str)] = &[
    ("ProcessCLRException", "-windows"),
    ("__C_specific_handler", "-windows"),
    ("__CxxFrameHandler3", "-windows"),
    ("__gxx_wasm_personality_v0", "wasm"),
    ("_except_handler3", "-windows"),
    ("_except_handler4", "-windows"),
];

pub(super) fn check(contents: &Contents<'_>, machine: &TargetMachine) -> Check {
    (contents.functions_with_personality.iter())
        .try_for_each(|&function| check_function(function, &triple(machine)))
}

fn check_function(function: Val<'_>, triple: &str) -> Check {
    let name = function.name_text();
    let personality = (function.operand(0).filter(|it| it.is_function()))
        .ok_or_else(|| format!("the personality of `@{name}` is not a function"))?
        .name_text();
    let funclet_triple = FUNCLET_PERSONALITIES
        .iter()
        .find_map(|&(known, triple)| (known == personality).then_some(triple));
    for instruction in function.blocks().flat_map(Val::instructions) {
        let check = match (instruction.class(), funclet_triple) {
            (Class::Instruction(LandingPad | Resume), Some(_)) => Err(format!(
                "the personality `@{personality}` uses funclets, not `landingpad` and `resume`"
            )),
            (Class::Instruction(LandingPad), None) => check_exception(instruction.ty()),
            (Class::Instruction(Resume), None) => {
                (instruction.operands()).try_for_each(|exception| check_exception(exception.ty()))
            }
            (Class::Instruction(CatchSwitch | CleanupPad), None) => Err(format!(
                "the personality `@{personality}` uses `landingpad`, not funclets"
            )),
            _ => Ok(()),
        };
        check.map_err(|problem| located(instruction, &problem))?;
    }
    match funclet_triple {
        Some(part) if !triple.contains(part) => Err(format!(
            "`@{name}` has the personality `@{personality}`, whose funclets do not exist on {triple}"
        )),
        _ => Ok(()),
    }
}

fn check_exception(ty: Ty<'_>) -> Check {
    let is_register = |part: &Ty<'_>| matches!(part.shape(), Shape::Int(_) | Shape::Pointer(_));
    if matches!(ty.shape(), Shape::Token | Shape::Struct { fields: 2, .. })
        && ty.parts().iter().all(is_register)
    {
        return Ok(());
    }
    Err(format!(
        "an exception is a pointer and a selector such as `{{ ptr, i32 }}`, not `{ty}`"
    ))
}
