//! A module as the proof sees it: its objects in memory, and its instructions by what they do.

use ir_model::hash::{Map, Set};
use ir_model::intrinsic::{self, Intrinsic};
use ir_model::layout::Layout;
use ir_model::opcode::Opcode;
use ir_model::typing::call_type;
use ir_model::*;

use super::interface::{Borrow, Mode, RustSide};
use super::measure::Measures;
use crate::check::origin::signed;

/// A page, which is as far as the JIT and stack probes are sure to align.
pub(super) const MAX_ALIGN: u64 = 4096;

/// Stack probes catch an overflow, but code generators get frames of gigabytes wrong.
pub(super) const MAX_FRAME: u64 = 8 << 20;
/// Code reaches its module's variables by 32-bit offsets.
pub(super) const MAX_VARIABLE: u64 = 1 << 30;

/// What every part of the proof reads.
pub(super) struct Program<'a> {
    pub module: &'a Module,
    pub tables: &'a Tables,
    pub measures: Measures<'a>,
    pub rust: &'a RustSide,
    /// The declarations that have a Rust function behind them.
    pub hosts: Set<GlobalId>,
    pub mode: Mode,
    /// The index of each function's body.
    pub bodies: Map<GlobalId, usize>,
}

/// The memory of one object.
#[derive(Clone, Copy)]
pub(super) struct Room {
    /// What it is an array of; none for plain data from Rust.
    pub ty: Option<TypeId>,
    /// Its size in bytes, or that of each element if it has a `length`.
    pub size: u64,
    pub length: Option<Length>,
    pub align: u64,
    pub writable: bool,
}

/// A number of elements that the proof does not know, and guards do.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Length {
    Local(LocalId),
    Splice(SpliceId),
}

impl Room {
    /// The bytes that are there whatever the length.
    pub fn least_size(self) -> u64 {
        if self.length.is_some() { 0 } else { self.size }
    }
}

/// A `load`, `store`, `atomicrmw` or `cmpxchg`.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// The index of the address among the operands.
    pub pointer: usize,
    pub ty: TypeId,
    /// The bytes touched.
    pub size: u64,
    /// The alignment claimed.
    pub align: u64,
    pub reads: bool,
    pub writes: bool,
    pub atomic: bool,
    /// Whether it is atomic to other threads, which `syncscope` may deny.
    pub synchronises: bool,
}

/// The intrinsics that take pointers.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Bulk {
    /// `memcpy` and `memmove`: `[callee, to, from, length, volatile]`
    Copy,
    /// `memset`: `[callee, to, byte, length, volatile]`
    Fill,
    /// `lifetime.start` and `lifetime.end`, whose last operand is the slot.
    Lifetime,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Module, layout: &'a Layout, rust: &'a RustSide, mode: Mode) -> Self {
        let functions = module.bodies.iter().enumerate();
        Self {
            module,
            tables: &module.tables,
            measures: Measures::new(&module.tables.types, layout),
            rust,
            hosts: rust.hosts.iter().copied().collect(),
            mode,
            bodies: functions
                .filter_map(|(index, body)| Some((body.function?, index)))
                .collect(),
        }
    }

    pub fn is_checked(&self) -> bool {
        self.mode == Mode::Checked
    }

    pub fn function(&self, id: GlobalId) -> Option<&'a Function> {
        match &self.tables.globals[id].kind {
            GlobalKind::Function(function) => Some(function),
            _ => None,
        }
    }

    /// The room of a variable that this module alone defines.
    pub fn variable(&self, id: GlobalId) -> Option<Room> {
        let global = &self.tables.globals[id];
        let GlobalKind::Variable(variable) = &global.kind else {
            return None;
        };
        let (ty, length) = self.measures.unspliced(global.ty);
        let extent = self.measures.extent(ty)?;
        (variable.initializer.is_some()
            && is_final(global.symbol.linkage)
            && global.symbol.address_space == 0)
            .then(|| Room {
                ty: Some(ty),
                size: extent.size,
                length: length.map(Length::Splice),
                align: global.symbol.align.unwrap_or(extent.align),
                writable: !variable.constant,
            })
    }

    /// The room of an `alloca`.
    pub fn slot(&self, alloca: &Instruction) -> Option<Room> {
        let Detail::Alloca {
            align,
            address_space: 0,
        } = alloca.head.detail
        else {
            return None;
        };
        let (ty, spliced) = self.measures.unspliced(alloca.head.ty);
        let extent = (self.measures.extent(ty)).filter(|_| alloca.head.flags.is_empty())?;
        let (count, length) = match (alloca.operands.first(), spliced) {
            (None, _) => (1, spliced.map(Length::Splice)),
            (Some(count), None) if self.measures.bits(count.ty)? <= 64 => match count.value {
                Value::Local(local) => (1, Some(Length::Local(local))),
                Value::Splice(splice) => (1, Some(Length::Splice(splice))),
                _ => (signed(self.measures.types, count)?, None),
            },
            _ => return None,
        };
        Some(Room {
            ty: Some(ty),
            size: u64::try_from(count)
                .ok()?
                .checked_mul(extent.size)
                .filter(|&size| size < 1 << 61)?,
            length,
            align: alignment(align, extent.align)?,
            writable: true,
        })
    }

    /// The parameters that a function's wrapper borrows, with their rooms.
    pub fn borrows(&self, body: &Body) -> Vec<(LocalId, Room)> {
        let param = |index: usize, ty: &Type| {
            let param = *body.params.get(index)?;
            (self.tables.types[body.locals[param].ty] == *ty).then_some(param)
        };
        let room = |borrow: &Borrow| {
            let length = if borrow.slice {
                Some(Length::Local(param(borrow.param + 1, &Type::Int(64))?))
            } else {
                None
            };
            let room = Room {
                ty: None,
                size: borrow.size,
                length,
                align: borrow.align,
                writable: borrow.mutable,
            };
            Some((param(borrow.param, &Type::Pointer(0))?, room))
        };
        let borrows = body
            .function
            .and_then(|function| self.rust.borrows.get(&function));
        borrows.into_iter().flatten().filter_map(room).collect()
    }

    /// What an instruction does to memory, if it touches one value of an ordinary type.
    pub fn touch(&self, instruction: &Instruction) -> Option<Touch> {
        let Detail::Access(access) = &instruction.head.detail else {
            return None;
        };
        let (pointer, ty, reads, writes) = match instruction.opcode {
            Opcode::Load => (0, instruction.head.ty, true, false),
            Opcode::Store => (1, instruction.operands[0].ty, false, true),
            Opcode::AtomicRmw | Opcode::CmpXchg => (0, instruction.operands[1].ty, true, true),
            _ => return None,
        };
        let extent = self.measures.extent(ty)?;
        let align = alignment(
            access.align,
            if reads && writes {
                extent.stored
            } else {
                extent.align
            },
        )?;
        Some(Touch {
            pointer,
            ty,
            size: extent.stored,
            align,
            reads,
            writes,
            atomic: access.ordering.is_some(),
            synchronises: access.ordering.is_some() && access.scope.is_none(),
        })
    }

    /// The global that a `call` names.
    pub fn callee(&self, instruction: &Instruction) -> Option<GlobalId> {
        match (instruction.opcode, instruction.operands.first()?) {
            (
                Opcode::Call,
                Operand {
                    value: Value::Global(id),
                    ..
                },
            ) => Some(*id),
            _ => None,
        }
    }

    /// The callee of a call that guards may change and add to: one that has its type, and is not `musttail`.
    pub fn open_callee(&self, call: &Instruction) -> Option<GlobalId> {
        let types = &self.tables.types;
        self.callee(call).filter(|&callee| {
            !call.head.flags.contains(Flags::MUSTTAIL)
                && call_type(types, call) == types[self.tables.globals[callee].ty]
        })
    }

    /// The intrinsic that a `call` names.
    pub fn intrinsic(&self, instruction: &Instruction) -> Option<Intrinsic> {
        let name = self.tables.globals[self.callee(instruction)?].name.text()?;
        intrinsic::find(name)
    }

    pub fn bulk(&self, instruction: &Instruction) -> Option<Bulk> {
        match (
            self.intrinsic(instruction)?.name,
            instruction.operands.len(),
        ) {
            ("memcpy" | "memmove", 5) => Some(Bulk::Copy),
            ("memset", 5) => Some(Bulk::Fill),
            ("lifetime.start" | "lifetime.end", 2 | 3) => Some(Bulk::Lifetime),
            _ => None,
        }
    }

    /// The attributes in a list, with its groups spelled out.
    pub fn attributes(
        &self,
        list: &'a [Attribute],
    ) -> impl Iterator<Item = &'a Attribute> + use<'a> {
        let groups = &self.tables.groups;
        list.iter().flat_map(|attribute| match attribute.kind {
            AttributeKind::Group(group) => groups[group].attributes.as_deref().unwrap_or_default(),
            _ => std::slice::from_ref(attribute),
        })
    }
}

/// An attribute's name or key.
pub(super) fn attribute_name(attribute: &Attribute) -> &[u8] {
    match &attribute.kind {
        AttributeKind::Flag(name) | AttributeKind::Int(name, _) | AttributeKind::Type(name, _) => {
            name.as_bytes()
        }
        AttributeKind::Spelled(text) => text.split('(').next().unwrap_or_default().as_bytes(),
        AttributeKind::String(key, _) => key,
        AttributeKind::Group(_) => &[],
    }
}

/// Whether a definition with this linkage is the one that runs. The JIT links each module alone,
/// and the `_odr` kinds promise that any other definition would be the same.
pub(super) fn is_final(linkage: Linkage) -> bool {
    use Linkage::*;
    matches!(
        linkage,
        External | Private | Internal | LinkOnceOdr | WeakOdr
    )
}

fn alignment(written: Option<Count>, default: u64) -> Option<u64> {
    match written {
        None => Some(default),
        Some(Count::Known(align)) => Some(align),
        Some(Count::Splice(_)) => None,
    }
}
