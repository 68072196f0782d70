//! Shares a large module's functions out among cores.

use std::cmp::Reverse;
use std::num::NonZero;
use std::sync::LazyLock;
use std::thread;

use inkwell::module::{Linkage, Module};
use ir_model::hash::Map;

use super::Opt;
use super::contents::{Contents, effort};
use super::prelink::is_emitted;
use crate::llvm::ir::{Unit, Val};
use crate::sort;

/// Each part reads the whole module, so many parts gain little.
const MOST_PARTS: usize = 8;
/// Where each thread builds and verifies the whole module, that is nearly half of the work.
const MOST_UNOPTIMISED_PARTS: usize = 4;
const LEAST_EFFORT_PER_PART: usize = 100;
/// The same for code that is not optimised, in instructions.
const LEAST_SIZE_PER_PART: usize = 500;

/// One of the shares of a module's functions.
#[derive(Clone, Copy)]
pub(crate) struct Part {
    pub(crate) index: usize,
    pub(crate) count: usize,
}

impl Part {
    pub(crate) const WHOLE: Self = Self { index: 0, count: 1 };

    /// The parts that pay at `Opt::None`, if the thread of each can build the module for itself. `sizes` are
    /// roughly those of its functions.
    pub(crate) fn for_sizes(sizes: &[usize]) -> impl Iterator<Item = Self> + use<> {
        let total: usize = sizes.iter().sum();
        let largest = sizes.iter().copied().max().unwrap_or(0);
        let count = match is_worth_splitting(largest, total) {
            true => (total / LEAST_SIZE_PER_PART)
                .clamp(1, MOST_UNOPTIMISED_PARTS)
                .min(sizes.len())
                .min(cores()),
            false => 1,
        };
        (0..count).map(move |index| Self { index, count })
    }
}

/// The part that each function goes to. Variables stay in part 0.
pub(super) struct Split {
    parts: usize,
    owners: Map<Vec<u8>, usize>,
}

/// How many threads this process can run at once.
pub(crate) fn cores() -> usize {
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    *CORES
}

/// How many threads would earn back the cost of starting them, and of copying the module for each.
pub(super) fn useful_parts(contents: &Contents<'_>, opt: Opt) -> usize {
    let parts = contents.effort / LEAST_EFFORT_PER_PART;
    // Copying a module takes nearly as long as compiling it unoptimised.
    if parts < 2 || contents.functions < 2 || opt == Opt::None {
        return 1;
    }
    parts.min(contents.functions).min(cores()).min(MOST_PARTS)
}

/// No split can finish before its largest function does.
fn is_worth_splitting(largest: usize, total: usize) -> bool {
    total > 0 && largest * 5 <= total * 4
}

impl Split {
    /// Balances the functions over at most `parts`, and lets the parts refer to each other.
    pub(super) fn plan(module: &Module<'_>, parts: usize) -> Option<Self> {
        let definitions: Vec<_> = Unit::of(module)
            .globals()
            .into_iter()
            .filter(|&global| is_emitted(global))
            .collect();
        let functions = definitions.iter().filter(|global| global.is_function());
        let mut functions: Vec<_> = functions
            .map(|&function| (effort(function), function))
            .collect();
        sort::by_key(&mut functions, |&(effort, _)| Reverse(effort));
        let total: usize = functions.iter().map(|&(effort, _)| effort).sum();
        if !is_worth_splitting(functions.first()?.0, total) {
            return None;
        }
        definitions.into_iter().enumerate().for_each(expose);
        let mut loads = vec![0; parts.min(functions.len())];
        let mut owners = Map::default();
        for (effort, function) in functions {
            let part = (0..loads.len()).min_by_key(|&part| loads[part])?;
            loads[part] += effort;
            owners.insert(function.name(), part);
        }
        Some(Self {
            parts: loads.len(),
            owners,
        })
    }

    pub(super) fn parts(&self) -> usize {
        self.parts
    }

    /// Reduces a copy of the module to one part.
    pub(super) fn keep(&self, module: &Module<'_>, part: usize) {
        for global in Unit::of(module).globals() {
            let owner = self.owners.get(&global.name()).copied().unwrap_or(0);
            if owner == part || global.as_global().is_declaration() {
                continue;
            }
            match global.as_global().get_linkage() {
                Linkage::AvailableExternally => {}
                // SAFETY: the loop visits each global once, and keeps no other handle.
                Linkage::Appending => unsafe { global.replace_and_delete(global.ty().poison()) },
                // SAFETY: as above.
                _ => _ = unsafe { global.redeclare() },
            }
        }
    }
}

/// Makes a definition visible to the other parts. It is renamed if its name is empty, or one that the
/// assembler keeps out of the symbol table. Only the module's table is ever looked up by its name.
fn expose((number, global): (usize, Val<'_>)) {
    let name = global.name_text();
    let starts_plainly =
        name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if !starts_plainly || !name.is_ascii() {
        global.set_name(format!("ir.local.{number}").as_bytes());
    }
    global.as_global().set_linkage(Linkage::External);
}
