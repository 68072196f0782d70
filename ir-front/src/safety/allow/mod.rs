//! The allow-list. Whatever these files do not name is refused.
//!
//! The rules keep three invariants in proved code, which `docs/safety.md` argues from:
//!
//! 1. No value is `undef` or poison.
//! 2. Memory is reached only through a pointer whose object is known, within that object.
//! 3. Control reaches only proved functions, harmless intrinsics and safe Rust functions.

mod call;
mod global;
mod instruction;
mod memory;
mod module;

pub(super) use global::{function_obstacles, proved_name};
use ir_model::{GlobalId, Instruction, Operand, Table};
pub use memory::UNKNOWN_POINTER;
pub(super) use module::module_obstacles;

use super::hazard::{Finding, Hazard};
use super::pointers::Pointers;
use super::program::Program;
use super::regions::{Region, Regions};
use super::versions::Version;

/// Judges the instructions of one version of a function.
pub(super) struct Judge<'a> {
    program: &'a Program<'a>,
    regions: &'a Regions,
    versions: &'a [Version<'a>],
    index: usize,
    pointers: &'a Pointers<'a>,
    /// Why each global may not be named, if it may not.
    flaws: &'a Table<GlobalId, Option<&'static str>>,
    /// The bytes of stack slots so far.
    frame: u64,
    findings: Vec<Finding>,
}

/// Why each global may not be named, if it may not.
pub(super) fn flaws(program: &Program) -> Table<GlobalId, Option<&'static str>> {
    program
        .tables
        .globals
        .iter()
        .map(|(id, _)| global::flaw(program, id))
        .collect()
}

impl<'a> Judge<'a> {
    pub fn new(
        program: &'a Program<'a>,
        regions: &'a Regions,
        flaws: &'a Table<GlobalId, Option<&'static str>>,
        versions: &'a [Version<'a>],
        index: usize,
    ) -> Self {
        let pointers = &versions[index].pointers;
        Self {
            program,
            regions,
            versions,
            index,
            pointers,
            flaws,
            frame: 0,
            findings: Vec::new(),
        }
    }

    /// All that keeps an instruction from being allowed as it is, in the order in which to guard it.
    pub fn findings(
        &mut self,
        position: (usize, usize),
        instruction: &'a Instruction,
    ) -> Vec<Finding> {
        let intrinsic = self.program.intrinsic(instruction);
        if intrinsic.is_some_and(|intrinsic| intrinsic.name == call::SCOPE) {
            self.call(instruction, None);
        } else if self.has_ordinary_types(instruction) {
            let copy = self.versions[self.index].calls.get(&position).copied();
            self.operands(instruction);
            self.operation(instruction, copy);
            self.escapes(instruction, copy);
        }
        std::mem::take(&mut self.findings)
    }

    fn region(&self, pointer: &Operand) -> Region {
        self.regions
            .of(self.index, &self.versions[self.index], pointer)
    }

    fn hazard(&mut self, applies: bool, hazard: Hazard) {
        if applies {
            self.findings.push(Finding::Hazard(hazard));
        }
    }

    fn refuse(&mut self, reason: impl Into<String>) {
        self.findings.push(Finding::Refusal(reason.into()));
    }
}
