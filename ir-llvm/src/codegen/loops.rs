//! Unrolls and aligns the few loops that repay it.
//!
//! Left to itself LLVM unrolls nearly every loop eight times, which can double the time to compile.
//! That pays only where the branch is much of the work.

use inkwell::module::Module;
use inkwell::values::InstructionOpcode;

use crate::llvm::ir::{Class, Meta, Unit, Val};

/// The most operations in a loop that is worth unrolling, its counter and branch included.
const MOST_UNROLLED: usize = 7;
/// The most operations in a loop that may fit in a cache line.
const MOST_ALIGNED: usize = 12;
const CACHE_LINE: u32 = 64;

/// Unrolls the loops that [`mark_for_unrolling`] has marked, and no others.
pub(super) const UNROLL: &str = "function(loop-unroll<O2;no-runtime;no-partial;no-peeling;no-upperbound>,instcombine<no-verify-fixpoint>)";

/// Gives whether it marked any.
pub(super) fn mark_for_unrolling(module: &Module<'_>) -> bool {
    let unit = Unit::of(module);
    let name = unit.context().metadata_string(b"llvm.loop.unroll.enable");
    mark(unit, &[Some(name)], |block| {
        leads_to(block, block)
            && operations(block) <= MOST_UNROLLED
            && (!is_latency_bound(block) || is_nested(block))
    })
}

/// Starts functions and short loops on a cache line. A short loop that straddles two can lose a
/// third of its speed.
pub(crate) fn align(module: &Module<'_>) {
    let unit = Unit::of(module);
    for function in definitions(unit) {
        let global = function.as_global();
        if global.get_alignment() == 0 && function.section().is_none() {
            global.set_alignment(CACHE_LINE);
        }
    }
    let name = unit.context().metadata_string(b"llvm.loop.align");
    let bytes = unit.context().int_type(32).int(CACHE_LINE.into());
    mark(
        unit,
        &[Some(name), Some(bytes.as_metadata())],
        is_short_loop,
    );
}

/// Gives `property` to the loops that end in a `wanted` block, and tells whether there were any.
fn mark<'ctx>(
    unit: Unit<'ctx>,
    property: &[Option<Meta<'ctx>>],
    wanted: impl Fn(Val<'ctx>) -> bool,
) -> bool {
    let kind = unit.context().metadata_kind(b"llvm.loop");
    let blocks = definitions(unit)
        .flat_map(Val::blocks)
        .filter(|&block| wanted(block));
    let mut marked = false;
    for branch in blocks.filter_map(Val::terminator) {
        if !has_loop_hints(branch, kind) {
            annotate(branch, property);
            marked = true;
        }
    }
    marked
}

/// Makes `property` the one hint of the loop that a branch closes.
pub(super) fn annotate<'ctx>(branch: Val<'ctx>, property: &[Option<Meta<'ctx>>]) {
    let context = branch.ty().context();
    let id = context.distinct_node(2);
    context.set_node_operand(id, 1, Some(context.node(property)));
    branch.attach(context.metadata_kind(b"llvm.loop"), id, false);
}

pub(super) fn definitions(unit: Unit<'_>) -> impl Iterator<Item = Val<'_>> {
    unit.functions()
        .filter(|function| function.entry_block().is_some())
}

/// Whether the block is in a short loop of one or two blocks.
fn is_short_loop(block: Val<'_>) -> bool {
    block.targets().take(2).any(|other| {
        let rest = || if other == block { 0 } else { operations(other) };
        leads_to(other, block) && operations(block) + rest() <= MOST_ALIGNED
    })
}

/// A `switch` does not count, as it may have any number of targets.
fn leads_to<'ctx>(block: Val<'ctx>, target: Val<'ctx>) -> bool {
    block.terminator().is_some_and(Val::is_branch) && block.targets().any(|own| own == target)
}

/// The instructions of a block that are likely to cost machine code.
fn operations(block: Val<'_>) -> usize {
    use InstructionOpcode::*;
    let classes = block.instructions().map(Val::class);
    classes
        .filter(|class| {
            !matches!(
                class,
                Class::Instruction(Phi | GetElementPtr | BitCast | ZExt | SExt | Trunc)
            )
        })
        .count()
}

/// Whether each iteration may wait several cycles for the previous one, which hides the cost of the branch.
fn is_latency_bound<'ctx>(block: Val<'ctx>) -> bool {
    use InstructionOpcode::*;
    let uncast = |value: Val<'ctx>| match value.class() {
        Class::Instruction(ZExt | SExt | Trunc) => value.operand(0),
        _ => Some(value),
    };
    let is_slow = |value: Val<'ctx>| {
        matches!(
            value.class(),
            Class::Instruction(
                Load | Mul | UDiv | SDiv | URem | SRem | FAdd | FSub | FMul | FDiv | Call
            )
        ) && value.block() == Some(block)
    };
    let phis = block
        .instructions()
        .take_while(|instruction| instruction.is_phi());
    phis.flat_map(Val::operands).filter_map(uncast).any(is_slow)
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

/// Whether the loop is vectorised or unrolled, or its author has said how to unroll or align it.
fn has_loop_hints(branch: Val<'_>, kind: u32) -> bool {
    let id = branch.as_instruction().get_metadata(kind);
    let properties = id
        .into_iter()
        .flat_map(|id| Val::of(&id).operands().skip(1));
    let mut names = properties.filter_map(Val::metadata_label);
    let decided = [
        "llvm.loop.isvectorized",
        "llvm.loop.unroll.",
        "llvm.loop.align",
    ];
    names.any(|name| {
        decided
            .iter()
            .any(|start| name.starts_with(start.as_bytes()))
    })
}
