//! A checked module, split into what the expansion says in calls and what those calls refer to.
//!
//! rustc is slow on data that is spelled as expressions, so the tables travel as one byte string.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use nanoserde::{DeBin, SerBin};

use crate::check::Checked;
use crate::model::{
    Block, Body, Count, GlobalId, Head, Id, Instruction, Local, LocalId, Operand, SpliceId, Table,
    Tables, Type, TypeId, Types, Value,
};
use crate::opcode::{Form, Opcode};
use crate::source::{Sources, Span};

/// The tables that the calls of one expansion index.
#[derive(Debug, Default, SerBin, DeBin)]
pub struct Plan {
    /// Types, globals, attributes and metadata.
    pub tables: Tables,
    /// The names in each body.
    pub scopes: Vec<Scope>,
    /// What each instruction says besides its opcode and operands.
    pub sites: Vec<Site>,
    /// The operands that are more than a local.
    pub operands: Vec<Operand>,
    /// The file of each source.
    pub files: Vec<String>,
    /// The folder that each file's name starts from, for a debugger. It may be left empty.
    pub folders: Vec<String>,
    /// Each splice as it is written, for messages.
    pub splices: Table<SpliceId, String>,
    /// Where each global is written.
    pub global_lines: Vec<Line>,
    /// Where the IR starts.
    pub line: Line,
    /// A hash of the steps, with which the plan identifies its module.
    pub digest: u64,
}

/// A body without its instructions.
#[derive(Debug, SerBin, DeBin)]
pub struct Scope {
    /// The function; none for a fragment that emits where the builder stands.
    pub function: Option<GlobalId>,
    /// Its parameters, results and labels.
    pub locals: Table<LocalId, Local>,
    /// The parameters, one for each entry of the function type's list.
    pub params: Vec<LocalId>,
    /// The label of each block.
    pub labels: Vec<LocalId>,
    /// Whether its last block has no terminator.
    pub open: bool,
    /// Where it starts.
    pub line: Line,
}

/// One instruction's entry.
#[derive(Debug, SerBin, DeBin)]
pub struct Site {
    /// Its result, flags, type and details.
    pub head: Head,
    /// Whether the checker's run of the type rule saw all that the rule looks at, so that the emitter need not run it.
    pub is_settled: bool,
    /// Where it is written.
    pub line: Line,
}

/// A line of one of the plan's files.
#[derive(Clone, Copy, Debug, Default, SerBin, DeBin)]
pub struct Line {
    /// The index of the file.
    pub file: u32,
    /// The line, from 1.
    pub number: u32,
}

/// One call of the expansion.
#[derive(Debug, Hash)]
pub enum Step {
    /// Start the body with this index, in its first block.
    Body(u32),
    /// Start the block with this label.
    Block(LocalId),
    /// Emit an instruction.
    Instruction {
        /// What it does.
        opcode: Opcode,
        /// Its index in [`Plan::sites`].
        site: u32,
        /// Each is a local's index, or else the complement of an index into [`Plan::operands`].
        operands: Vec<i32>,
    },
}

impl Plan {
    /// Splits a module into its plan and the steps that build its code.
    pub fn new(module: Checked, sources: &Sources) -> (Self, Vec<Step>) {
        let module = module.into_module();
        let globals = module.tables.globals.iter();
        let mut plan = Plan {
            global_lines: globals
                .map(|(_, global)| Line::of(global.span, sources))
                .collect(),
            tables: module.tables,
            files: sources
                .iter()
                .map(|(_, source)| source.file.clone())
                .collect(),
            splices: module
                .splices
                .map(|splice| String::from_utf8_lossy(sources.text(splice.span)).into_owned()),
            line: Line {
                file: 0,
                number: sources.iter().next().map_or(0, |(_, source)| source.line),
            },
            ..Plan::default()
        };
        let mut steps = Vec::new();
        for body in module.bodies {
            plan.add_body(body, sources, &mut steps);
        }
        plan.digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(&steps);
        (plan, steps)
    }

    fn add_body(&mut self, body: Body, sources: &Sources, steps: &mut Vec<Step>) {
        let ends = |block: &Block| {
            block
                .instructions
                .last()
                .is_some_and(|last| last.opcode.is_terminator())
        };
        let labels = body.blocks.iter().map(|block| block.label).collect();
        let open = !body.blocks.last().is_some_and(ends);
        let start = match body.function {
            Some(function) => self.tables.globals[function].span,
            None => body.locals[body.blocks[0].label].span,
        };

        steps.push(Step::Body(self.scopes.len() as u32));
        for (index, block) in body.blocks.into_iter().enumerate() {
            if index > 0 {
                steps.push(Step::Block(block.label));
            }
            for instruction in block.instructions {
                let (opcode, is_settled) = (
                    instruction.opcode,
                    is_settled(&self.tables.types, &instruction),
                );
                let operands = instruction
                    .operands
                    .into_iter()
                    .map(|operand| self.refer_to(operand, &body.locals));
                let operands = operands.collect();
                steps.push(Step::Instruction {
                    opcode,
                    site: self.sites.len() as u32,
                    operands,
                });
                self.sites.push(Site {
                    head: instruction.head,
                    is_settled,
                    line: Line::of(instruction.span, sources),
                });
            }
        }

        let Body {
            function,
            locals,
            params,
            ..
        } = body;
        self.scopes.push(Scope {
            function,
            locals,
            params,
            labels,
            open,
            line: Line::of(start, sources),
        });
    }

    /// A local stands for itself if its uses agree on a plain type, which the emitter checks where it is defined.
    fn refer_to(&mut self, operand: Operand, locals: &Table<LocalId, Local>) -> i32 {
        match operand.value {
            Value::Local(local)
                if locals[local].ty == operand.ty && is_plain(&self.tables.types, operand.ty) =>
            {
                local.index() as i32
            }
            _ => {
                self.operands.push(operand);
                !(self.operands.len() as i32 - 1)
            }
        }
    }

    /// The byte string that the expansion carries.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.serialize_bin()
    }

    /// The inverse of [`to_bytes`](Self::to_bytes).
    ///
    /// # Panics
    ///
    /// If the bytes come from elsewhere.
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self::deserialize_bin(bytes).expect("a plan is written and read by one version of ir-core")
    }
}

/// Whether an instruction's rule depends on types alone, and those are plain.
fn is_settled(types: &Types, instruction: &Instruction) -> bool {
    let (head, operands) = (&instruction.head, &instruction.operands);
    let needs_types_alone = match (instruction.opcode.form(), instruction.opcode) {
        (_, Opcode::SplicedBinary | Opcode::SplicedCast | Opcode::Resume) => false,
        (Form::Cast, _) => operands[0].ty != head.ty,
        (Form::Unary | Form::Binary | Form::Compare, _) => true,
        (_, opcode) => matches!(
            opcode,
            Opcode::Br | Opcode::Select | Opcode::Load | Opcode::Store | Opcode::GetElementPtr
        ),
    };
    needs_types_alone
        && is_plain(types, head.ty)
        && operands.iter().all(|operand| is_plain(types, operand.ty))
}

/// Whether a type is a number, a pointer, a label, `void`, or a vector, with no splice in it.
pub fn is_plain(types: &Types, ty: TypeId) -> bool {
    match types[ty] {
        Type::Vector {
            len: Count::Known(_),
            element,
            ..
        } => is_plain(types, element),
        Type::Int(_)
        | Type::Byte(_)
        | Type::Float(_)
        | Type::Pointer(_)
        | Type::Label
        | Type::Void => true,
        _ => false,
    }
}

impl Line {
    fn of(span: Span, sources: &Sources) -> Self {
        let position = sources.locate(span);
        Line {
            file: position.source as u32,
            number: position.line,
        }
    }
}
