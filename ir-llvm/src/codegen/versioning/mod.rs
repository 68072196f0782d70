//! Loop versioning: gives a guarded loop a copy without guards, which runs if a test before the loop
//! shows that none can fail.
//!
//! LLVM vectorises a loop that has guards, but then runs its last iterations, up to 64, one at a time.
//! Its own pass for this, `irce`, misses loops that end on `icmp eq` or that test for overflow.

mod precondition;

use inkwell::module::Module;
use inkwell::values::InstructionOpcode;
use ir_model::hash::{Map, Set};
use ir_model::typing::Shape;
use precondition::Precondition;

use super::loops::{annotate, definitions};
use super::rewriter::{Rewriter, built};
use crate::llvm::ir::{Build, Class, Cursor, Val};

/// The passes that must come just before: each loop then has a preheader, and its values leave it through phis.
pub(super) const PREPARE: &str = "loop-simplify,lcssa";

/// Larger loops gain little, and are left alone.
const MAX_BLOCKS: usize = 64;
const MAX_INSTRUCTIONS: usize = 1024;

/// A natural loop with one way in and one back edge.
struct Loop<'ctx> {
    preheader: Val<'ctx>,
    header: Val<'ctx>,
    latch: Val<'ctx>,
    /// The header is the first.
    blocks: Vec<Val<'ctx>>,
}

/// A branch in a loop, one of whose targets leads to a fault.
struct Guard<'ctx> {
    branch: Val<'ctx>,
    /// The value of its condition that stays in the loop.
    passes: bool,
}

/// What versioning has added to a function so far.
#[derive(Default)]
struct Added<'ctx> {
    /// The branches that choose between a copy and its original.
    choices: Set<Val<'ctx>>,
    freezes: Set<Val<'ctx>>,
}

/// Versions each innermost loop that has a guard whose outcome can be foreseen. Then it does the same for
/// the loops just outside those, to which the choice of version is one more guard.
pub(super) fn version_loops(module: &Module<'_>) {
    let rewriter = Rewriter::new(module);
    for function in definitions(rewriter.unit) {
        let loops: Vec<_> = function.blocks().filter_map(Loop::with_header).collect();
        let mut headers: Set<_> = loops.iter().map(|found| found.header).collect();
        let mut added = Added::default();
        for is_outer in [false, true] {
            let is_next =
                |found: &&Loop| (found.blocks[1..].iter()).all(|block| !headers.contains(block));
            let next: Vec<_> = (loops.iter().filter(|found| headers.contains(&found.header)))
                .filter(is_next)
                .map(|found| found.header)
                .collect();
            for header in next {
                headers.remove(&header);
                // An outer loop has gained blocks.
                if let Some(found) = Loop::with_header(header).filter(Loop::may_be_copied) {
                    found.version(&rewriter, &mut added, is_outer);
                }
            }
        }
    }
}

impl<'ctx> Loop<'ctx> {
    /// None if the block heads no such loop, or too large a one.
    fn with_header(header: Val<'ctx>) -> Option<Self> {
        let [first, second] = header.predecessors().take(3).collect::<Vec<_>>()[..] else {
            return None;
        };
        [(first, second), (second, first)]
            .into_iter()
            .find_map(|(preheader, latch)| {
                (preheader.terminator()?.is_branch() && preheader.targets().count() == 1)
                    .then_some(())?;
                // If every path back from the latch meets the header, those paths are the loop.
                let (mut blocks, mut pending) = (vec![header], vec![latch]);
                while let Some(block) = pending.pop() {
                    if !blocks.contains(&block) {
                        let is_entry = block.predecessors().next().is_none();
                        if is_entry || block == preheader || blocks.len() == MAX_BLOCKS {
                            return None;
                        }
                        blocks.push(block);
                        pending.extend(block.predecessors());
                    }
                }
                Some(Self {
                    preheader,
                    header,
                    latch,
                    blocks,
                })
            })
    }

    fn instructions(&self) -> impl Iterator<Item = Val<'ctx>> {
        self.blocks.iter().flat_map(|block| block.instructions())
    }

    fn defines(&self, value: Val<'ctx>) -> bool {
        matches!(value.class(), Class::Instruction(_))
            && (value.block()).is_some_and(|block| self.blocks.contains(&block))
    }

    /// A loop that calls a function does not vectorise, so a copy would gain it little.
    fn may_be_copied(&self) -> bool {
        self.instructions().nth(MAX_INSTRUCTIONS).is_none()
            && self.instructions().all(|instruction| {
                (instruction.is_branch() || !instruction.ends_block())
                    && !instruction.is_ordinary_call()
                    && instruction.ty().shape() != Shape::Token
            })
    }

    /// The branch that ends the block, if it is a guard.
    fn guard(&self, block: Val<'ctx>) -> Option<Guard<'ctx>> {
        let [yes, no] = block.targets().collect::<Vec<_>>()[..] else {
            return None;
        };
        let passes = self.blocks.contains(&yes);
        // The blocks that `PREPARE` adds may lie between the guard and its fault.
        let way_out = std::iter::successors(Some(if passes { no } else { yes }), |exit| {
            exit.targets()
                .next()
                .filter(|_| exit.targets().count() == 1)
        });
        let mut ends = way_out.take(4).filter_map(Val::terminator);
        ends.any(|end| end.class() == Class::Instruction(InstructionOpcode::Unreachable))
            .then_some(Guard {
                branch: block.terminator()?,
                passes,
            })
    }

    /// None if the loop stays as it is. An outer loop is versioned only to hoist a choice out of it.
    fn version(
        &self,
        rewriter: &Rewriter<'_, 'ctx>,
        added: &mut Added<'ctx>,
        is_outer: bool,
    ) -> Option<()> {
        let entry = self.preheader.terminator()?;
        let is_choice = |guard: &Guard<'ctx>| added.choices.contains(&guard.branch);
        let others = self.blocks.iter().filter(|&&block| block != self.latch);
        let guards = others.filter_map(|&block| {
            let choice = Guard {
                branch: block.terminator()?,
                passes: true,
            };
            Some(choice).filter(is_choice).or_else(|| self.guard(block))
        });
        let mut guards: Vec<_> = guards.collect();
        let is_worth_it =
            |guards: &[Guard<'ctx>]| guards.iter().any(|guard| !is_outer || is_choice(guard));
        is_worth_it(&guards).then_some(())?;
        rewriter.builder.position_before(&entry.as_instruction());
        // What is built for a test that is then given up is dead, and later passes remove it.
        let mut precondition = Precondition::new(self, rewriter, &mut added.freezes)?;
        guards.retain(|guard| precondition.require(guard.branch, guard.passes));
        is_worth_it(&guards).then_some(())?;
        let test = precondition.finish();

        let copies = self.copy(rewriter);
        for Guard { branch, passes } in &guards {
            copies[branch].set_operand(0, test.ty().int((*passes).into()));
        }
        // If every iteration meets every guard, the original runs only on its way to a panic, and need
        // not be fast.
        let forks = (self.blocks.iter())
            .filter(|&&block| block.targets().count() > 1 && self.guard(block).is_none());
        let choices: Vec<_> = guards.iter().filter(|guard| is_choice(guard)).collect();
        // Those that remain are this loop's latch, and each choice with the latches of its two loops.
        if forks.count() == 1 + 3 * choices.len() {
            (choices.iter()).for_each(|choice| choice.branch.set_operand(0, test.ty().zero()));
            let never = rewriter
                .context
                .metadata_string(b"llvm.loop.disable_nonforced");
            annotate(self.latch.terminator()?, &[Some(never)]);
        }
        rewriter.builder.position_before(&entry.as_instruction());
        let [fast, slow] = [copies[&self.header], self.header].map(Val::as_block);
        let choice = (rewriter.builder).build_conditional_branch(test.as_int(), fast, slow);
        added.choices.insert(built(choice));
        // SAFETY: nothing refers to the old branch, and `entry` is not used again.
        unsafe { entry.delete() };
        Some(())
    }

    /// Adds a copy that has the same preheader and exits. Gives the copy of each block and instruction.
    fn copy(&self, rewriter: &Rewriter<'_, 'ctx>) -> Map<Val<'ctx>, Val<'ctx>> {
        let (mut copies, builder) = (Map::default(), &rewriter.builder);
        let function = self.header.function().expect("a loop is in a function");
        builder.unset_current_debug_location();
        for &block in &self.blocks {
            let copy = rewriter.context.append_block(function);
            copies.insert(block, copy);
            Cursor::at_end(copy).place(builder);
            for instruction in block.instructions() {
                // The C API cannot change the blocks of a phi, so each is built anew.
                let copy = if instruction.is_phi() {
                    built(builder.build_phi(instruction.ty(), ""))
                } else {
                    let copy = instruction.duplicate();
                    Build(builder).insert(copy);
                    copy
                };
                copies.insert(instruction, copy);
            }
        }
        let copy_of = |value: Val<'ctx>| *copies.get(&value).unwrap_or(&value);
        let mut phis = Vec::new();
        for instruction in self.instructions() {
            if instruction.is_phi() {
                phis.push((instruction, copy_of(instruction)));
            } else {
                for (index, operand) in instruction.operands().enumerate() {
                    copy_of(instruction).set_operand(index, copy_of(operand));
                }
            }
        }
        // A phi in an exit is its own copy, and gains an edge for each that it has from the loop.
        for exit in self.blocks.iter().flat_map(|block| block.targets()) {
            for phi in exit.instructions().take_while(|phi| phi.is_phi()) {
                if !self.blocks.contains(&exit) && !phis.contains(&(phi, phi)) {
                    phis.push((phi, phi));
                }
            }
        }
        for (phi, copy) in phis {
            for (value, from) in phi.incoming().collect::<Vec<_>>() {
                if copy != phi || self.blocks.contains(&from) {
                    copy.add_edge(copy_of(value), copy_of(from));
                }
            }
        }
        copies
    }
}
