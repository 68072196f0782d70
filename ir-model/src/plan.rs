//! A checked module as a plan: the steps that build its code, and the tables that they index.
//!
//! rustc is slow on data that is spelled as expressions, so a plan travels as one byte string. The macro
//! takes the steps out and spells them as builder calls, unless there are too many.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use nanoserde::{DeBin, SerBin};

use crate::opcode::Opcode;
use crate::{
    Count, GlobalId, Head, Local, LocalId, Operand, SpliceId, Table, Tables, Type, TypeId, Types,
};

/// The function that a failed guard calls, with the address and length of its message. It traps,
/// unless `compile` or a namespace puts a panic in its place.
pub const FAULT: &str = "ir.checked.fault";

/// All that one expansion builds.
#[derive(Debug, Default, SerBin, DeBin)]
pub struct Plan {
    /// Types, globals, attributes and metadata.
    pub tables: Tables,
    /// The names in each body.
    pub scopes: Vec<Scope>,
    /// What each instruction says besides its opcode and operands.
    pub sites: Vec<Site>,
    /// The operands that a step cannot give as the index of a local.
    pub operands: Vec<Operand>,
    /// The steps of each body in turn, for the emitter to replay. Empty if the expansion has a call for each.
    pub steps: Vec<Step>,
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
    /// A hash of the steps that were taken out, so that the plan still identifies its module.
    pub digest: u64,
}

/// A body without its instructions.
#[derive(Debug, SerBin, DeBin)]
pub struct Scope {
    /// The function; none for a fragment that is emitted at the builder's position.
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
    /// Whether the checker has applied the type rule in full, so that the emitter need not apply it again.
    pub is_fully_checked: bool,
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

/// One call of the emitter.
#[derive(Clone, Debug, Hash, SerBin, DeBin)]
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
    /// Takes the steps out, and leaves their hash.
    pub fn take_steps(&mut self) -> Vec<Step> {
        self.digest = BuildHasherDefault::<DefaultHasher>::new().hash_one(&self.steps);
        std::mem::take(&mut self.steps)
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
        Self::deserialize_bin(bytes).expect("a plan is written and read by one version of ir-model")
    }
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
