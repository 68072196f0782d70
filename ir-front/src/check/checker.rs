//! The state that all rules share.

use ir_model::hash::Set;
use ir_model::{
    Body, Function, Global, GlobalId, GroupId, Instruction, Local, Metadata, Name, NodeId, Operand,
    Tables, Types,
};

use crate::analysis::{ControlFlow, Position, instructions};
use crate::desugar::Construct;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::layout::Layout;
use crate::parse::Grammar;
use crate::source::Span;
use crate::types::ModelTypes;

/// Checks one module. Each file of this folder adds the rules of one topic.
pub struct Checker<'a> {
    /// Its table of types is empty while the checker runs; use `types`.
    pub tables: &'a Tables,
    pub types: ModelTypes<'a>,
    pub layout: Layout,
    pub grammar: Grammar,
    pub constructs: &'a [Construct],
    /// Whether earlier stages found mistakes, so that parts of the module may be missing.
    pub recovering: bool,
    /// Each `blockaddress` so far, to be checked once all bodies have been.
    pub addresses: Vec<(Span, GlobalId, Name)>,
    /// The attribute groups that have been checked as the only function attributes of a call.
    pub checked_groups: Set<GroupId>,
    /// The nodes that have been checked as lists of scopes (`true`) or of access groups (`false`).
    pub checked_lists: Set<(NodeId, bool)>,
    reported: Set<Span>,
    diagnostics: &'a mut Diagnostics,
}

impl<'a> Checker<'a> {
    pub fn new(
        tables: &'a Tables,
        types: &'a mut Types,
        grammar: Grammar,
        constructs: &'a [Construct],
        diagnostics: &'a mut Diagnostics,
    ) -> Self {
        Self {
            tables,
            types: ModelTypes::new(types),
            layout: Layout::of(tables),
            grammar,
            constructs,
            recovering: !diagnostics.is_empty(),
            addresses: Vec::new(),
            checked_groups: Set::default(),
            checked_lists: Set::default(),
            reported: Set::default(),
            diagnostics,
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) -> &mut Diagnostic {
        self.reported.insert(span);
        self.diagnostics.error(span, message)
    }

    /// Reports a mistake unless its token already has one, as a shared node or attribute group may.
    pub fn error_once(&mut self, span: Span, message: impl Into<String>) {
        if !self.is_reported(span) {
            self.error(span, message);
        }
    }

    pub fn is_reported(&self, span: Span) -> bool {
        self.reported.contains(&span)
    }

    /// The `var`, `if` or `for` whose head holds a token.
    pub fn construct_at(&self, span: Span) -> Option<&'a Construct> {
        self.construct_before(span)
            .filter(|it| it.head.contains(span))
    }

    /// The last `var`, `if` or loop that starts at or before a token.
    pub fn construct_before(&self, span: Span) -> Option<&'a Construct> {
        let after = (self.constructs).partition_point(|it| it.head.start <= span.start);
        self.constructs[..after].last()
    }

    pub fn require(&mut self, holds: bool, span: Span, message: &str) {
        if !holds {
            self.error_once(span, message);
        }
    }

    /// Whether there are few enough errors to spend time on a better message, such as by finding a path.
    pub fn can_elaborate(&self) -> bool {
        self.reported.len() < 64
    }

    /// Whether the code goes into a module of the user's, of which nothing is known.
    pub fn is_fragment(&self) -> bool {
        self.grammar != Grammar::Module
    }

    /// The global that an operand names.
    pub fn global(&self, operand: &Operand) -> Option<&'a Global> {
        Some(&self.tables.globals[operand.global()?])
    }

    /// The operands of a node; none if it is spliced, or they may have been lost to a mistake.
    pub fn node(&self, id: NodeId) -> Option<&'a [Metadata]> {
        let node = &self.tables.nodes[id];
        let is_lost = self.recovering && node.operands.is_empty();
        (!is_lost && node.splice.is_none()).then_some(&node.operands)
    }
}

/// A body whose locals have their types, with its graph.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    pub body: &'a Body,
    pub flow: &'a ControlFlow,
    /// The function, unless this is a fragment for a builder or its header was lost to a mistake.
    pub function: Option<(&'a Global, &'a Function)>,
}

impl<'a> Code<'a> {
    pub fn new(tables: &'a Tables, body: &'a Body, flow: &'a ControlFlow) -> Self {
        let global = body.function.map(|id| &tables.globals[id]);
        let function = global.and_then(|global| Some((global, global.function()?)));
        Self {
            body,
            flow,
            function,
        }
    }

    pub fn instructions(self) -> impl Iterator<Item = (Position, &'a Instruction)> {
        instructions(self.body)
    }

    /// A block's label.
    pub fn label(self, block: usize) -> &'a Local {
        &self.body.locals[self.body.blocks[block].label]
    }
}

/// The instruction whose result an operand is.
pub fn producer<'a>(body: &'a Body, operand: &Operand) -> Option<&'a Instruction> {
    body.producer(operand.local()?)
}
