//! Lowers variables and structured control flow to plain IR.
//!
//! The parser reads the instructions of a body as usual, and records each other statement as a [`Marker`]
//! between them. This stage replaces the markers with blocks, branches, stack slots, loads and stores.
//!
//! While a module is checked, whatever is generated here has the name of something that the user wrote, so
//! that no message shows any other. [`finish`] then gives out the real names.

mod conditional;
mod loops;
mod lowering;
mod phi;
mod variable;

use ir_model::hash::{Map, Set};
use ir_model::{Body, LocalId, LoopRange, Module, Name, Operand, TypeId};

use crate::analysis::Position;
use crate::diagnostic::Diagnostics;
use crate::source::Span;

/// All that the parser found in one body besides plain IR.
#[derive(Default)]
pub(crate) struct Sugar {
    /// Each statement, with the position of the instruction that follows it. In the order of the text.
    pub markers: Vec<(Position, Marker)>,
    /// The variables. Each one's local becomes its stack slot.
    pub variables: Map<LocalId, Variable>,
    /// For each result that is assigned to a variable, that variable.
    pub assignments: Map<LocalId, LocalId>,
}

/// The type of a variable.
#[derive(Clone, Copy)]
pub(crate) struct Variable {
    pub ty: TypeId,
    pub type_span: Span,
}

/// A statement that is not an instruction.
pub(crate) struct Marker {
    pub statement: Statement,
    /// Its first token.
    pub span: Span,
    /// All its tokens, up to any `{`.
    pub whole: Span,
}

pub(crate) enum Statement {
    /// `var T %x = value`
    Declare(LocalId, Operand),
    /// `%x = T value`
    Assign(LocalId, Operand),
    /// `if i1 %c {`
    If {
        condition: Operand,
        has_else: bool,
        /// Whether it follows an `else`, and so ends where the `if` before it does.
        is_chained: bool,
    },
    /// `} else`
    Else,
    /// The last `}` of an `if`.
    EndIf,
    /// `loop {` or `for … {`
    Loop(Box<Loop>),
    /// The `}` of a loop.
    EndLoop,
    Break,
    Continue,
    /// The label that comes next is a loop's, so control falls into it.
    FallThrough,
}

pub(crate) struct Loop {
    pub label: Option<LoopLabel>,
    pub counter: Option<Counter>,
}

/// What `rows:` defines before a loop.
pub(crate) struct LoopLabel {
    pub name: Name,
    /// `%rows.break`
    pub exit: LocalId,
    /// `%rows.continue`
    pub latch: LocalId,
}

/// The head of a `for`.
pub(crate) struct Counter {
    pub local: LocalId,
    pub is_unsigned: bool,
    pub start: Operand,
    pub end: Operand,
    /// A negative literal is stored without its sign.
    pub step: Operand,
    pub counts_down: bool,
    /// The range again, if only the emitter can check it.
    pub spliced_range: Option<Box<LoopRange>>,
}

/// Where a `var`, a loop or one arm of an `if` is written, for the checker's messages.
#[derive(Clone, Copy)]
pub(crate) struct Construct {
    /// `var`, `if`, `for` or `loop`.
    pub keyword: &'static str,
    /// Its tokens, up to any `{`.
    pub head: Span,
    /// From its `{` to its `}`; empty if it has none.
    pub braces: Span,
}

/// What is left to do for one body once it has been checked.
pub(crate) struct Lowered {
    body: usize,
    names: Vec<(LocalId, String)>,
    slots: Set<LocalId>,
}

/// Lowers the bodies with these indices. `has_guards` says whether the module is `#[checked]`.
pub(crate) fn desugar(
    module: &mut Module,
    sugar: Vec<(usize, Sugar)>,
    has_guards: bool,
    diagnostics: &mut Diagnostics,
) -> Vec<Lowered> {
    let lower = |(index, sugar): (usize, Sugar)| {
        let (body, types) = (&mut module.bodies[index], &module.tables.types);
        let slots = sugar.variables.keys().copied().collect();
        Lowered {
            body: index,
            names: lowering::lower(body, sugar, types, has_guards, diagnostics),
            slots,
        }
    };
    sugar.into_iter().map(lower).collect()
}

/// Names what was generated, and moves each variable's slot to the entry block. Until now it stood at its `var`,
/// so that the checker would report a use that skips the declaration.
///
/// A fragment's slots stay there, after the splices that give their types. The emitter moves them.
pub(crate) fn finish(module: &mut Module, lowered: Vec<Lowered>, is_fragment: bool) {
    for Lowered { body, names, slots } in lowered {
        let body = &mut module.bodies[body];
        assign_names(body, names);
        if !is_fragment {
            variable::hoist_slots(body, &slots);
        }
    }
}

fn assign_names(body: &mut Body, names: Vec<(LocalId, String)>) {
    let written = body.locals.iter().map(|(_, local)| local.name.clone());
    let written: Set<Name> = written.collect();
    for (local, name) in names {
        let mut name = name.into_bytes();
        while written.contains(&Name::Text(name.clone())) {
            name.push(b'_');
        }
        body.locals[local].name = Name::Text(name);
    }
}
