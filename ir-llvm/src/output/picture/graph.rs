//! Reads the blocks and edges of a module's functions.

use inkwell::module::Module;
use inkwell::values::{FunctionValue, InstructionOpcode};
use ir_model::hash::Map;

use super::listing::{self, BlockText, FunctionText};
use crate::error::{Error, ErrorKind};
use crate::llvm::ir::{Class, Val};

/// An edge's label lists at most this many cases.
const MAX_CASES: usize = 4;

/// One function. Its entry is block 0.
pub(super) struct Graph {
    pub(super) title: Vec<String>,
    pub(super) blocks: Vec<Block>,
    pub(super) edges: Vec<Edge>,
}

pub(super) struct Block {
    pub(super) label: Vec<String>,
    pub(super) lines: Vec<String>,
}

/// All the ways in which one block branches to another.
pub(super) struct Edge {
    pub(super) from: usize,
    pub(super) to: usize,
    pub(super) label: String,
}

impl Edge {
    /// The colour of the edge, unless it is a back edge.
    pub(super) fn colour(&self) -> &'static str {
        match self.label.as_str() {
            "true" => "#1a7f37",
            "false" => "#cf222e",
            "unwind" => "#9a6700",
            _ => PLAIN_COLOUR,
        }
    }
}

pub(super) const PLAIN_COLOUR: &str = "#57606a";
pub(super) const BACK_COLOUR: &str = "#0969da";

/// The graph of the `chosen` function, or of every defined one. The module must be valid.
pub(super) fn read(module: &Module<'_>, chosen: Option<&str>) -> Result<Vec<Graph>, Error> {
    let printout = module.print_to_string().to_string();
    let defined: Vec<_> = module
        .get_functions()
        .filter(|it| it.count_basic_blocks() > 0)
        .collect();
    let graphs: Vec<Graph> = (defined.iter().zip(listing::functions(&printout)))
        .filter(|(it, _)| chosen.is_none_or(|name| it.get_name().to_bytes() == name.as_bytes()))
        .map(|(&function, text)| graph(function, &text))
        .collect();
    match chosen {
        Some(name) if graphs.is_empty() => Err(not_defined(name, &defined)),
        _ => Ok(graphs),
    }
}

fn not_defined(name: &str, defined: &[FunctionValue<'_>]) -> Error {
    let names: Vec<_> = defined
        .iter()
        .map(|it| format!("`{}`", it.get_name().to_string_lossy()))
        .collect();
    let names = if names.is_empty() {
        "none".into()
    } else {
        abridge(&names, 20)
    };
    let message = format!("the module defines no function `{name}` to draw; it defines {names}");
    Error::new(ErrorKind::Link, message)
}

fn abridge(items: &[String], limit: usize) -> String {
    match items.split_at_checked(limit) {
        Some((shown, rest)) if rest.len() > 1 => {
            format!("{} and {} more", shown.join(", "), rest.len())
        }
        _ => items.join(", "),
    }
}

fn graph(function: FunctionValue<'_>, text: &FunctionText<'_>) -> Graph {
    let blocks: Vec<_> = Val::of(&function).blocks().collect();
    let index: Map<_, _> = blocks.iter().copied().zip(0..).collect();
    let mut edges = Vec::new();
    for (from, (&block, text)) in blocks.iter().zip(&text.blocks).enumerate() {
        let targets: Vec<usize> = block.targets().map(|target| index[&target]).collect();
        let mut labels: Map<usize, Vec<String>> = Map::default();
        for (&to, label) in targets.iter().zip(edge_labels(block, text, targets.len())) {
            labels.entry(to).or_default().extend(label);
        }
        edges.extend(targets.iter().filter_map(|&to| {
            Some(Edge {
                from,
                to,
                label: abridge(&labels.remove(&to)?, MAX_CASES),
            })
        }));
    }
    let blocks = text.blocks.iter().map(|block| Block {
        label: listing::display(block.label.unwrap_or("(entry)")),
        lines: block
            .lines
            .iter()
            .flat_map(|line| listing::display(line))
            .collect(),
    });
    Graph {
        title: listing::display(text.header),
        blocks: blocks.collect(),
        edges,
    }
}

/// The label of each of the block's `count` successors.
fn edge_labels(block: Val<'_>, text: &BlockText<'_>, count: usize) -> Vec<Option<String>> {
    #[cfg(not(feature = "llvm23-1"))]
    use InstructionOpcode::Br;
    #[cfg(feature = "llvm23-1")]
    use InstructionOpcode::CondBr as Br;
    use InstructionOpcode::{CallBr, CatchSwitch, CleanupRet, Invoke, Switch};
    let Some(Class::Instruction(opcode)) = block.terminator().map(Val::class) else {
        return Vec::new();
    };
    let labels = match opcode {
        Br if count == 2 => vec!["true", "false"],
        Switch => ["default"]
            .into_iter()
            .chain(text.case_values(count - 1))
            .collect(),
        Invoke => vec!["normal", "unwind"],
        CallBr => vec!["normal"],
        CleanupRet => vec!["unwind"],
        CatchSwitch if text.unwinds_to_label() => vec!["unwind"],
        _ => Vec::new(),
    };
    (0..count)
        .map(|index| labels.get(index).map(|&label| label.to_owned()))
        .collect()
}
