//! Picks the few loops that repay unrolling.
//!
//! Left to itself LLVM unrolls nearly every loop eight times, which can double the time to compile.
//! That pays only where the branch is much of the work.

use inkwell::module::Module;
use inkwell::values::InstructionOpcode;

use crate::llvm::ir::{Class, Unit, Val};

/// The most operations in a loop that is worth unrolling, its counter and branch included.
const MOST_OPERATIONS: usize = 7;

/// Unrolls the loops that [`mark_tiny_loops`] has marked, and no others.
pub(super) const PASSES: &str = "function(loop-unroll<O2;no-runtime;no-partial;no-peeling;no-upperbound>,instcombine<no-verify-fixpoint>)";

/// Gives whether it marked any.
pub(super) fn mark_tiny_loops(module: &Module<'_>) -> bool {
    let unit = Unit::of(module);
    let context = unit.context();
    let kind = context.metadata_kind(b"llvm.loop");
    let mut marked = false;
    for function in unit
        .globals()
        .into_iter()
        .filter(|global| global.is_function())
    {
        let tiny = function.blocks().filter(|&block| is_tiny_loop(block));
        for branch in tiny
            .filter_map(Val::terminator)
            .filter(|&branch| !is_spoken_for(branch, kind))
        {
            let name = context.metadata_string(b"llvm.loop.unroll.enable");
            let id = context.node(&[Some(name), Some(context.node(&[Some(name)]))]);
            // A loop's node starts with itself.
            context.set_node_operand(id, 0, Some(id));
            branch.attach(kind, id, false);
            marked = true;
        }
    }
    marked
}

fn is_tiny_loop(block: Val<'_>) -> bool {
    use InstructionOpcode::*;
    if !block.targets().any(|target| target == block) {
        return false;
    }
    let is_free = |class| {
        matches!(
            class,
            Class::Instruction(Phi | GetElementPtr | ZExt | SExt | Trunc)
        )
    };
    let operations = block
        .instructions()
        .filter(|instruction| !is_free(instruction.class()));
    operations.count() <= MOST_OPERATIONS && (!waits(block) || is_nested(block))
}

/// Whether each turn may wait several cycles for the last, which hides the cost of the branch.
fn waits(block: Val<'_>) -> bool {
    use InstructionOpcode::*;
    if block
        .instructions()
        .any(|instruction| instruction.class() == Class::Instruction(Store))
    {
        return true;
    }
    let carried = block
        .instructions()
        .take_while(|instruction| instruction.is_phi())
        .flat_map(Val::operands);
    let mut own = carried.filter(|value| value.is_instruction() && value.block() == Some(block));
    own.any(|value| match value.class() {
        Class::Instruction(opcode) => matches!(
            opcode,
            Mul | UDiv | SDiv | URem | SRem | FAdd | FSub | FMul | FDiv | Call
        ),
        _ => false,
    })
}

/// Whether an outer loop comes back here soon. The CPU can then overlap whole runs of this one.
fn is_nested(block: Val<'_>) -> bool {
    const FARTHEST: usize = 32;
    let mut reached: Vec<_> = block.targets().filter(|&target| target != block).collect();
    for index in 0..FARTHEST {
        let Some(&next) = reached.get(index) else {
            break;
        };
        for target in next.targets().take(FARTHEST) {
            if !reached.contains(&target) {
                reached.push(target);
            }
        }
    }
    reached.contains(&block)
}

/// Whether the vectoriser has made this loop, or its author has said how to unroll it.
fn is_spoken_for(branch: Val<'_>, kind: u32) -> bool {
    let id = branch.as_instruction().get_metadata(kind);
    let properties = id
        .into_iter()
        .flat_map(|id| Val::of(&id).operands().skip(1));
    let mut names = properties.filter_map(Val::metadata_label);
    names.any(|name| name == b"llvm.loop.isvectorized" || name.starts_with(b"llvm.loop.unroll."))
}
