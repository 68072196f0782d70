//! Runs the allow-list over every version of every function.

use ir_model::hash::Map;

use super::alias_sets::AliasSets;
use super::allow;
use super::hazard::{Finding, Hazard};
use super::versions::{Version, versions};
use crate::analysis::{Position, Program};

/// All that verdicts and guards are made from.
pub(super) struct Findings<'a> {
    pub program: &'a Program<'a>,
    pub versions: Vec<Version<'a>>,
    pub alias_sets: AliasSets,
    /// For each version, the findings of each instruction that has any.
    pub by_version: Vec<Map<Position, Vec<Finding>>>,
}

impl<'a> Findings<'a> {
    pub fn new(program: &'a Program<'a>) -> Self {
        let versions = versions(program);
        let alias_sets = AliasSets::new(program, &versions);
        let by_version = allow::findings(program, &versions, &alias_sets);
        Self {
            program,
            versions,
            alias_sets,
            by_version,
        }
    }

    /// The hazards of an instruction, in the order in which to guard them.
    pub fn hazards(&self, version: &Version, position: Position) -> Vec<Hazard> {
        let mut hazards = Vec::new();
        for finding in self.by_version[version.index]
            .get(&position)
            .map_or(&[][..], Vec::as_slice)
        {
            if let Finding::Hazard(hazard) = finding {
                hazards.push(*hazard);
            }
        }
        hazards
    }
}
