//! Rebuilds a body's blocks from its instructions and its markers.

use std::mem;

use ir_model::hash::{Map, Set};
use ir_model::opcode::Opcode;
use ir_model::{
    Block, Body, Definition, Instruction, Local, LocalId, Operand, Table, TypeId, Types, Value,
};

use super::conditional::OpenIf;
use super::loops::OpenLoop;
use super::{Marker, Statement, Sugar, Variable};
use crate::analysis::cfg::members;
use crate::diagnostic::Diagnostics;

use crate::source::Span;

pub(super) struct Lowering<'a> {
    pub body: &'a mut Body,
    pub types: &'a Types,
    pub diagnostics: &'a mut Diagnostics,
    pub has_guards: bool,
    pub variables: Map<LocalId, Variable>,
    pub assignments: Map<LocalId, LocalId>,
    /// The stores of assigned results, which wait for the last `phi` of a block.
    pub pending_stores: Vec<Instruction>,
    pub ifs: Vec<OpenIf>,
    pub loops: Vec<OpenLoop>,
    /// For each block, the block of the written label whose code it is part of. A `phi` that names that label
    /// means this block too.
    pub parents: Vec<Option<usize>>,
    /// The block of the written label whose code is being lowered.
    owner: usize,
    /// The owner outside each open `{`.
    outer_owners: Vec<usize>,
    /// The locals that some instruction names.
    mentioned: Set<LocalId>,
    /// How many locals the text has. The others are generated.
    written_locals: usize,
    /// Whether the last block is a generated one.
    is_generated: bool,
    /// Whether control falls into the next written label, as it does into a loop's.
    falls_through: bool,
    /// Generated labels that a written label has taken the place of.
    replaced: Map<LocalId, LocalId>,
    /// The real name of each generated local.
    names: Vec<(LocalId, String)>,
    /// How many constructs of each kind there have been.
    counts: Map<String, u32>,
    /// The first token and all the tokens of the statement that is being lowered.
    pub span: Span,
    pub whole: Span,
}

/// Lowers one body, and gives the names that its generated locals are to have.
pub(super) fn lower(
    body: &mut Body,
    sugar: Sugar,
    types: &Types,
    has_guards: bool,
    diagnostics: &mut Diagnostics,
) -> Vec<(LocalId, String)> {
    let blocks = mem::take(&mut body.blocks);
    let mut lowering = Lowering {
        mentioned: mentioned_locals(&blocks),
        written_locals: body.locals.len(),
        body,
        types,
        diagnostics,
        has_guards,
        variables: sugar.variables,
        assignments: sugar.assignments,
        pending_stores: Vec::new(),
        ifs: Vec::new(),
        loops: Vec::new(),
        parents: Vec::new(),
        owner: 0,
        outer_owners: Vec::new(),
        is_generated: false,
        falls_through: false,
        replaced: Map::default(),
        names: Vec::new(),
        counts: Map::default(),
        span: Span::default(),
        whole: Span::default(),
    };
    let mut markers = sugar.markers.into_iter().peekable();
    for (block, code) in blocks.into_iter().enumerate() {
        lowering.written_label(code.label);
        let mut instructions = code.instructions.into_iter();
        for index in 0.. {
            while let Some((_, marker)) = markers.next_if(|(at, _)| *at == (block, index)) {
                lowering.marker(marker);
            }
            match instructions.next() {
                Some(instruction) => lowering.instruction(instruction),
                None => break,
            }
        }
        lowering.flush_stores();
    }
    lowering.end_body();
    lowering.names
}

fn mentioned_locals(blocks: &[Block]) -> Set<LocalId> {
    let instructions = blocks.iter().flat_map(|block| &block.instructions);
    let operands = instructions.flat_map(|instruction| members(&instruction.operands));
    operands.filter_map(Operand::local).collect()
}

/// Adds a local with the name and the place of another. Its definition is filled in at the end.
pub(super) fn copy_local(locals: &mut Table<LocalId, Local>, of: LocalId, ty: TypeId) -> LocalId {
    locals.push(Local {
        ty,
        definition: Definition::Label(0),
        ..locals[of].clone()
    })
}

impl Lowering<'_> {
    fn marker(&mut self, marker: Marker) {
        self.flush_stores();
        (self.span, self.whole) = (marker.span, marker.whole);
        match marker.statement {
            Statement::Declare(variable, value) => self.declare(variable, value),
            Statement::Assign(variable, value) => self.assign(variable, value),
            Statement::If {
                condition,
                has_else,
                is_chained,
            } => self.start_if(condition, has_else, is_chained),
            Statement::Else => self.start_else(),
            Statement::EndIf => self.end_if(),
            Statement::Loop(head) => self.start_loop(*head),
            Statement::EndLoop => self.end_loop(),
            Statement::Break => self.jump_in_loop(|open| open.exit),
            Statement::Continue => self.jump_in_loop(|open| open.latch),
            Statement::FallThrough => self.falls_through = true,
        }
    }

    /// Starts the block of a label in the text. Right after a brace, the label names the block that starts there.
    fn written_label(&mut self, label: LocalId) {
        let (falls_through, is_empty_generated) = (
            mem::take(&mut self.falls_through),
            self.is_empty_generated(),
        );
        if is_empty_generated && self.current_label().0 as usize >= self.written_locals {
            self.replaced.insert(self.current_label(), label);
            self.body.blocks.pop();
            self.parents.pop();
        } else if is_empty_generated || falls_through {
            self.jump_if_open(label);
        }
        let outer = self.outer_owners.last().copied();
        let parent = falls_through.then_some(self.owner).or(outer);
        self.owner = self.body.blocks.len();
        self.push_block(label, parent);
        self.is_generated = false;
    }

    fn end_body(&mut self) {
        if self.body.function.is_some() && self.is_empty_generated() {
            if !self.body.damaged {
                let message = "control can get past this `}`, but nothing follows it; add `ret` or `unreachable`";
                self.diagnostics.error(self.span, message);
            }
            self.push(self.generated(Opcode::Unreachable, Vec::new()));
        }
        self.body.for_each_instruction(&mut |instruction| {
            for operand in &mut instruction.operands {
                if let Some(&label) = operand.local().and_then(|label| self.replaced.get(&label)) {
                    operand.value = Value::Local(label);
                }
            }
        });
        self.body.locate_definitions();
        self.complete_phis();
        self.body.locate_definitions();
    }

    /// Whether the last block is a generated one with nothing in it yet.
    fn is_empty_generated(&self) -> bool {
        let last = self.body.blocks.last();
        self.is_generated && last.is_some_and(|block| block.instructions.is_empty())
    }

    /// Whether the last block has no terminator yet.
    pub fn is_open(&self) -> bool {
        let last = self.body.blocks.last();
        let last = last.and_then(|block| block.instructions.last());
        last.is_none_or(|instruction| !instruction.opcode.is_terminator())
    }

    pub fn current_label(&self) -> LocalId {
        self.body.blocks[self.body.blocks.len() - 1].label
    }

    /// The instruction that has just been appended.
    pub fn last_instruction(&mut self) -> &mut Instruction {
        let last = self
            .body
            .blocks
            .last_mut()
            .and_then(|block| block.instructions.last_mut());
        last.expect("an instruction has been appended")
    }

    pub fn open_braces(&mut self) {
        self.outer_owners.push(self.owner);
    }

    pub fn close_braces(&mut self) {
        self.owner = self.outer_owners.pop().expect("the parser pairs braces");
    }

    /// The start of the names for one construct: `if`, then `if2` and so on.
    pub fn prefix(&mut self, kind: &str) -> String {
        let count = self.counts.entry(kind.to_owned()).or_default();
        *count += 1;
        match *count {
            1 => kind.to_owned(),
            count => format!("{kind}{count}"),
        }
    }

    /// A label for a block that is yet to start.
    pub fn new_label(&mut self, name: String) -> LocalId {
        let owner = self.body.blocks[self.owner].label;
        self.new_local(owner, TypeId::LABEL, name)
    }

    /// A local that messages call by the name of `shown`.
    pub fn new_local(&mut self, shown: LocalId, ty: TypeId, name: String) -> LocalId {
        let local = copy_local(&mut self.body.locals, shown, ty);
        self.names.push((local, name));
        local
    }

    fn push_block(&mut self, label: LocalId, parent: Option<usize>) {
        self.parents.push(parent);
        self.body.blocks.push(Block {
            label,
            instructions: Vec::new(),
        });
    }

    pub fn start_block(&mut self, label: LocalId) {
        self.push_block(label, Some(self.owner));
        self.is_generated = true;
    }

    /// Whether anything may branch to a label.
    pub fn is_used(&self, label: LocalId) -> bool {
        self.mentioned.contains(&label)
    }

    pub fn start_block_if_used(&mut self, label: LocalId) {
        if self.is_used(label) {
            self.start_block(label);
        }
    }

    /// Appends an instruction. After a construct that never comes back, it gets a block of its own.
    pub fn push(&mut self, instruction: Instruction) {
        if !self.is_open() {
            let name = self.prefix("unreached");
            let label = self.new_label(name);
            self.start_block(label);
        }
        let last = self.body.blocks.len() - 1;
        self.body.blocks[last].instructions.push(instruction);
    }

    /// An instruction for the current statement.
    pub fn generated(&self, opcode: Opcode, operands: Vec<Operand>) -> Instruction {
        Instruction {
            whole: self.whole,
            ..Instruction::new(opcode, operands, self.span)
        }
    }

    /// A label as an operand. From now on the label counts as used.
    pub fn target(&mut self, label: LocalId) -> Operand {
        self.mentioned.insert(label);
        Operand::new(TypeId::LABEL, Value::Local(label), self.span)
    }

    pub fn jump(&mut self, label: LocalId) {
        let operands = vec![self.target(label)];
        self.push(self.generated(Opcode::Br, operands));
    }

    pub fn jump_if_open(&mut self, label: LocalId) {
        if self.is_open() {
            self.jump(label);
        }
    }

    pub fn branch(&mut self, condition: Operand, yes: LocalId, no: LocalId) {
        let operands = vec![condition, self.target(yes), self.target(no)];
        self.push(self.generated(Opcode::Br, operands));
    }
}
