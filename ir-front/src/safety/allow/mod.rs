//! The allow-list. Whatever these files do not name is refused.
//!
//! The rules keep three invariants in proved code, which `docs/soundness.md` argues from:
//!
//! 1. No value is `undef` or poison.
//! 2. Memory is reached only through a pointer whose object is known, within that object.
//! 3. Control reaches only proved functions, harmless intrinsics and library functions, and safe Rust
//!    functions.

mod arithmetic;
mod call;
mod guarded_access;
mod header;
mod instruction;
mod memory;
mod module;
mod target;

use std::cell::OnceCell;

pub(super) use header::{function_obstacles, proved_name};
use ir_model::hash::Map;
use ir_model::{GlobalId, Instruction, Operand, Table};

pub use memory::UNKNOWN_POINTER;
pub(super) use module::module_obstacles;

use super::alias_sets::{AliasSet, AliasSets};
use super::hazard::{Finding, Hazard};
use super::undef::used_undef;
use super::uninitialised::uninitialised_loads;
use super::versions::Version;
use crate::analysis::global::address_obstacle;
use crate::analysis::{
    Dereference, Offsets, PointerAnalysis, Position, Program, Provenance, ValueRanges,
};

/// Applies the rules to the instructions of one version of a function.
struct AllowList<'a> {
    program: &'a Program<'a>,
    alias_sets: &'a AliasSets,
    version: &'a Version<'a>,
    pointers: &'a PointerAnalysis<'a>,
    /// Why proved code may not use each global, if it may not.
    global_problems: &'a Table<GlobalId, Option<&'static str>>,
    /// Computed when a rule first needs them.
    ranges: OnceCell<ValueRanges<'a>>,
    /// The bytes of stack slots so far.
    frame: u64,
    /// The instruction that is being checked.
    position: Position,
    findings: Map<Position, Vec<Finding>>,
}

/// For each version, all that keeps each instruction from being allowed, in the order in which to guard it.
pub(super) fn findings(
    program: &Program,
    versions: &[Version],
    alias_sets: &AliasSets,
) -> Vec<Map<Position, Vec<Finding>>> {
    let globals = program.tables.globals.iter();
    let global_problems = &globals
        .map(|(id, _)| address_obstacle(program, id))
        .collect();
    let of_version = |version: &Version| {
        let mut list = AllowList {
            program,
            alias_sets,
            version,
            pointers: &version.pointers,
            global_problems,
            ranges: OnceCell::new(),
            frame: 0,
            position: (0, 0),
            findings: Map::default(),
        };
        for (position, instruction) in version.pointers.instructions() {
            list.position = position;
            list.instruction(instruction);
        }
        if !program.is_checked() {
            let offsets = |pointer, block| list.offsets(pointer, block);
            for load in uninitialised_loads(program, &version.pointers, offsets) {
                list.position = load;
                list.hazard(true, Hazard::Uninitialised);
            }
            for source in used_undef(program, &version.pointers) {
                list.position = source;
                list.hazard(true, Hazard::Undef);
            }
        }
        list.findings
    };
    versions.iter().map(of_version).collect()
}

impl<'a> AllowList<'a> {
    fn instruction(&mut self, instruction: &'a Instruction) {
        let intrinsic = self.program.intrinsic(instruction);
        if intrinsic.is_some_and(|intrinsic| intrinsic.name == call::DECLARE_ALIAS_SCOPE) {
            self.call(instruction, None);
        } else if self.has_supported_types(instruction) {
            let copy = self.version.calls.get(&self.position).copied();
            self.operands(instruction);
            self.operation(instruction, copy);
            self.escapes(instruction, copy);
            self.shared_atomics(instruction);
        }
    }

    fn ranges(&self) -> &ValueRanges<'a> {
        (self.ranges).get_or_init(|| ValueRanges::new(self.program, self.pointers))
    }

    /// The offsets that a pointer may have in a block, if all are inside its object.
    fn offsets(&self, pointer: &'a Operand, block: usize) -> Option<Offsets> {
        match self.pointers.of(pointer) {
            Provenance::Within(_) => self.ranges().offsets(pointer, block),
            other => Offsets::fixed(self.pointers, other),
        }
    }

    fn dereferences(&self, instruction: &'a Instruction) -> Vec<Dereference<'a>> {
        self.program.dereferences(self.pointers.body, instruction)
    }

    fn alias_set(&self, pointer: &Operand) -> AliasSet {
        self.alias_sets.of(self.version, pointer)
    }

    fn hazard(&mut self, applies: bool, hazard: Hazard) {
        if applies {
            let findings = self.findings.entry(self.position).or_default();
            findings.push(Finding::Hazard(hazard));
        }
    }

    fn refuse(&mut self, reason: impl Into<String>) {
        let findings = self.findings.entry(self.position).or_default();
        findings.push(Finding::Refusal(reason.into()));
    }
}
