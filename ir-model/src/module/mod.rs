//! A module as data. Modules and fragments, checked or not, share it with the emitter.
//!
//! Names are interned as they are parsed, so every reference is an index from the start.

mod attribute;
mod global;
mod id;
mod instruction;
mod metadata;
mod module_flag;
mod number;
mod range;
mod spelling;
mod splice;
mod types;
mod value;

pub use attribute::*;
pub use global::*;
pub use id::*;
pub use instruction::*;
pub use metadata::*;
pub use module_flag::*;
use nanoserde::{DeBin, SerBin};
pub use number::*;
pub use range::*;
pub use spelling::*;
pub use splice::*;
pub use types::*;
pub use value::*;

use crate::Span;
use crate::hash::Set;
pub use crate::opcode::Flags;

/// Text that need not be UTF-8, with its escapes decoded.
pub type Bytes = Vec<u8>;

/// What one `ir!` call holds.
#[derive(Clone, Debug, Default)]
pub struct Module {
    /// All that instructions refer to.
    pub tables: Tables,
    /// The code, in the order of the text.
    pub bodies: Vec<Body>,
    /// What each splice stands for.
    pub splices: Table<SpliceId, Splice>,
    /// The spans of names that are undefined, and of instructions that have no name, only because of a
    /// mistake that has been reported.
    pub lost: Set<Span>,
}

/// All of a module but its code.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Tables {
    /// `source_filename`
    pub source_filename: Option<Text>,
    /// `target triple`
    pub triple: Option<Text>,
    /// `target datalayout`
    pub layout: Option<Text>,
    /// Each `module asm` line.
    pub assembly: Vec<Text>,
    /// Every type that is written or computed.
    pub types: Types,
    /// Every `@name`, in the order of first mention.
    pub globals: Table<GlobalId, Global>,
    /// The globals that the text defines or declares, in its order.
    pub order: Vec<GlobalId>,
    /// Every `$name`.
    pub comdats: Table<ComdatId, Comdat>,
    /// Every `#0`.
    pub groups: Table<GroupId, AttributeGroup>,
    /// Every metadata node, numbered or inline.
    pub nodes: Table<NodeId, Node>,
    /// Every `!name = !{…}`.
    pub named_metadata: Vec<NamedMetadata>,
    /// The kind of every attachment, in the order of first mention, in which LLVM prints them.
    pub attachment_kinds: Vec<Bytes>,
}

/// A string and its place.
#[derive(Clone, Debug, Default, SerBin, DeBin)]
pub struct Text {
    /// The contents.
    pub bytes: Bytes,
    /// The literal.
    pub span: Span,
}

/// What follows a sigil.
#[derive(Clone, Debug, PartialEq, Eq, Hash, SerBin, DeBin)]
pub enum Name {
    /// `%x` or `%"x y"`
    Text(Bytes),
    /// `%0`, written or implied. LLVM numbers these itself, so they are built without a name.
    Number(u32),
    /// `@#name`
    Splice(SpliceId),
}
