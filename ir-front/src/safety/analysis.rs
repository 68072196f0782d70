//! Runs the allow-list over every version of every function.

use ir_model::hash::Map;
use ir_model::opcode::Opcode;
use ir_model::{Body, Flags, Instruction};

use super::allow::{self, Judge};
use super::hazard::{Finding, Hazard};
use super::program::Program;
use super::regions::Regions;
use super::versions::{Version, versions};
use super::written::unwritten_loads;

/// The findings of each instruction that has any, by its block and its index there.
pub(super) type Findings = Map<(usize, usize), Vec<Finding>>;

/// All that verdicts and guards are made from.
pub(super) struct Analysis<'a> {
    pub program: &'a Program<'a>,
    pub versions: Vec<Version<'a>>,
    pub regions: Regions,
    /// For each version.
    pub findings: Vec<Findings>,
}

impl<'a> Analysis<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let versions = versions(program, |body| may_copy(program, body));
        let regions = Regions::new(program, &versions);
        let flaws = allow::flaws(program);
        let judge = |(index, Version { pointers, .. }): (usize, &Version)| {
            let mut judge = Judge::new(program, &regions, &flaws, &versions, index);
            let all = versions[index]
                .pointers
                .instructions()
                .map(|(at, instruction)| (at, judge.findings(at, instruction)));
            let mut findings: Findings = all.filter(|(_, findings)| !findings.is_empty()).collect();
            if !program.is_checked() {
                for load in unwritten_loads(program, pointers) {
                    findings
                        .entry(load)
                        .or_default()
                        .push(Finding::Hazard(Hazard::Unwritten));
                }
            }
            findings
        };
        let findings = versions.iter().enumerate().map(judge).collect();
        Self {
            program,
            versions,
            regions,
            findings,
        }
    }
}

/// Whether a function means the same under another name and with more parameters.
fn may_copy(program: &Program, body: &Body) -> bool {
    let is_tied = |instruction: &Instruction| {
        matches!(instruction.opcode, Opcode::IndirectBr | Opcode::CallBr)
            || instruction.head.flags.contains(Flags::MUSTTAIL)
    };
    body.function
        .is_some_and(|function| allow::function_obstacles(program, function).is_empty())
        && !body
            .blocks
            .iter()
            .flat_map(|block| &block.instructions)
            .any(is_tied)
}
