//! A checked module, together with what its Rust side guarantees.

use ir_model::hash::{Map, Set};
use ir_model::intrinsic::{self, Intrinsic};
use ir_model::opcode::Opcode;
use ir_model::*;

use super::cfg::has_repetition;
use super::library::library_functions;
use super::pointer_table::pointer_tables;
use super::{
    Allocation, Checked, Length, LibraryFunction, MemoryAccess, MemoryIntrinsic, PointerTable,
    Term, TypeInfo,
};
use crate::layout::Layout;
use crate::types::call_type;

/// One page: the largest alignment that the JIT and stack probes are sure to honour.
pub const MAX_ALIGN: u64 = 4096;

/// Stack probes catch an overflow, but code generators get frames of gigabytes wrong.
pub const MAX_FRAME: u64 = 8 << 20;
/// Code reaches its module's variables by 32-bit offsets.
pub const MAX_VARIABLE: u64 = 1 << 30;

/// Whether code gets run-time guards.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mode {
    /// The module stays as it is written.
    Plain,
    /// `#[checked]`
    Checked,
}

/// What the Rust side of a module guarantees.
#[derive(Clone, Debug, Default)]
pub struct RustSide {
    /// The references and slices of plain data that each function's wrapper takes.
    pub borrows: Map<GlobalId, Vec<Borrow>>,
    /// The declarations that have a Rust function behind them. The proof takes them to be safe `fn`s
    /// of plain values.
    pub hosts: Vec<GlobalId>,
}

/// A reference or a slice of plain data: no padding, no pointers, and every bit pattern valid.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Borrow {
    /// The index of the `ptr` among the IR function's parameters.
    pub param: usize,
    /// Whether the next parameter is an `i64` that counts elements.
    pub slice: bool,
    /// Whether it is `&mut`.
    pub mutable: bool,
    /// Whether it is made of atomic integers of `align` bytes, which other threads may use too.
    pub atomic: bool,
    /// Whether the wrapper passes its whole size in bytes, after the function's own arguments. Only
    /// guards can use that.
    pub size_is_passed: bool,
    /// The referent, or one element, has at least this many bytes. It is 0 if the size is passed.
    pub size: u64,
    /// The alignment that Rust guarantees.
    pub align: u64,
}

/// The input to every part of the proof.
pub struct Program<'a> {
    pub module: &'a Checked,
    pub tables: &'a Tables,
    pub type_info: TypeInfo<'a>,
    pub rust: &'a RustSide,
    /// The declarations that have a Rust function behind them.
    pub hosts: Set<GlobalId>,
    pub mode: Mode,
    /// The index of each function's body.
    pub bodies: Map<GlobalId, usize>,
    /// The row of the table of intrinsics for each global that has one.
    intrinsics: Table<GlobalId, Option<Intrinsic>>,
    /// The declarations that stand for the plain part of the C library.
    pub library: Map<GlobalId, LibraryFunction>,
    /// Only guards can follow a pointer from one of these, so there are none without them.
    pub pointer_tables: Map<GlobalId, PointerTable>,
}

impl<'a> Program<'a> {
    pub fn new(module: &'a Checked, layout: &'a Layout, rust: &'a RustSide, mode: Mode) -> Self {
        let functions = module.bodies.iter().enumerate();
        let mut program = Self {
            module,
            tables: &module.tables,
            type_info: TypeInfo::new(&module.tables.types, layout),
            rust,
            hosts: rust.hosts.iter().copied().collect(),
            mode,
            bodies: functions
                .filter_map(|(index, body)| Some((body.function?, index)))
                .collect(),
            intrinsics: (module.tables.globals).map(|global| intrinsic::find(global.name.text()?)),
            library: Map::default(),
            pointer_tables: Map::default(),
        };
        program.library = library_functions(&program);
        if program.is_checked() {
            program.pointer_tables = pointer_tables(&program);
        }
        program
    }

    /// Whether proved code may have values of this type.
    pub fn is_value_type(&self, ty: TypeId) -> bool {
        self.type_info.fits_a_value(ty) || self.is_checked() && self.type_info.is_spliced_vector(ty)
    }

    pub fn is_checked(&self) -> bool {
        self.mode == Mode::Checked
    }

    pub fn function(&self, id: GlobalId) -> Option<&'a Function> {
        self.tables.globals[id].function()
    }

    /// The allocation of a variable that this module alone defines, if the proof covers it.
    pub fn variable(&self, id: GlobalId) -> Option<Allocation> {
        let global = &self.tables.globals[id];
        let is_covered = is_final(global.symbol.linkage) && global.symbol.address_space == 0;
        Allocation::of_variable(&self.type_info, global)
            .filter(|_| is_covered && self.type_info.is_indexable(global.ty))
    }

    /// The allocation of an `alloca`, if the proof covers it.
    pub fn slot(&self, alloca: &Instruction) -> Option<Allocation> {
        let head = &alloca.head;
        let is_covered = matches!(
            head.detail,
            Detail::Alloca {
                align: None | Some(Count::Known(_)),
                address_space: 0
            }
        );
        Allocation::of_slot(&self.type_info, alloca)
            .filter(|_| is_covered && head.flags.is_empty() && self.type_info.is_indexable(head.ty))
    }

    /// The parameters that a function's wrapper borrows from Rust, with their allocations.
    pub fn borrows(&self, body: &Body) -> Map<LocalId, Allocation> {
        let param = |index: usize, ty: &Type| {
            let param = *body.params.get(index)?;
            (self.tables.types[body.locals[param].ty] == *ty).then_some(param)
        };
        let allocation = |borrow: &Borrow| {
            let length = match borrow.slice {
                _ if borrow.size_is_passed => Some(Length::Passed),
                true => Some(Length::Local(param(borrow.param + 1, &Type::Int(64))?)),
                false => None,
            };
            let allocation = Allocation {
                ty: None,
                size: borrow.size,
                length,
                align: borrow.align,
                writable: borrow.mutable || borrow.atomic,
            };
            Some((param(borrow.param, &Type::Pointer(0))?, allocation))
        };
        let borrows = body.function.and_then(|id| self.rust.borrows.get(&id));
        borrows
            .into_iter()
            .flatten()
            .filter_map(allocation)
            .collect()
    }

    /// What an instruction does to memory, if it loads or stores one value of a supported type.
    pub fn access(&self, instruction: &Instruction) -> Option<MemoryAccess> {
        MemoryAccess::of(&self.type_info, instruction)
    }

    /// What each index of a `getelementptr` adds, if the proof covers it.
    pub fn terms<'o>(&self, gep: &'o Instruction) -> Option<Vec<Term<'o>>> {
        let terms = self.type_info.terms(gep.head.ty, &gep.operands[1..]);
        terms.filter(|_| self.type_info.is_indexable(gep.head.ty))
    }

    /// Every instruction in the module.
    pub fn instructions(&self) -> impl Iterator<Item = &'a Instruction> + use<'a> {
        let blocks = self.module.bodies.iter().flat_map(|body| &body.blocks);
        blocks.flat_map(|block| &block.instructions)
    }

    /// The global that a `call` names.
    pub fn callee(&self, instruction: &Instruction) -> Option<GlobalId> {
        match instruction.opcode {
            Opcode::Call => instruction.operands[0].global(),
            _ => None,
        }
    }

    /// The callee of a call that guards may rewrite: the call has the callee's type, has its arguments written
    /// out, and is not `musttail`.
    pub fn rewritable_callee(&self, call: &Instruction) -> Option<GlobalId> {
        let types = &self.tables.types;
        self.callee(call).filter(|&callee| {
            !call.head.flags.contains(Flags::MUSTTAIL)
                && !has_repetition(&call.operands)
                && call_type(types, call) == types[self.tables.globals[callee].ty]
        })
    }

    /// The intrinsic that a `call` names, if its arguments are written out and so have one of its forms.
    pub fn intrinsic(&self, instruction: &Instruction) -> Option<Intrinsic> {
        self.intrinsics[self.callee(instruction)?]
            .filter(|_| !has_repetition(&instruction.operands))
    }

    /// The library function that a `call` names.
    pub fn library_function(&self, call: &Instruction) -> Option<LibraryFunction> {
        let function = self.library.get(&self.callee(call)?)?;
        self.rewritable_callee(call).map(|_| *function)
    }

    /// Whether an instruction calls `llvm.load.relative`: `[callee, table, position]`.
    pub fn is_relative_load(&self, call: &Instruction) -> bool {
        (self.intrinsic(call)).is_some_and(|intrinsic| intrinsic.name == "load.relative")
            && call.operands[1].ty == TypeId::PTR
            && self.type_info.bits(call.operands[2].ty) <= Some(64)
    }

    /// Whether an instruction copies, fills or marks memory through an intrinsic, and which.
    pub fn memory_intrinsic(&self, instruction: &Instruction) -> Option<MemoryIntrinsic> {
        MemoryIntrinsic::of(self.intrinsic(instruction)?, instruction)
    }
}

/// Whether a definition with this linkage is the one that runs. The JIT links each module alone,
/// and the `_odr` kinds promise that any other definition would be the same.
pub fn is_final(linkage: Linkage) -> bool {
    use Linkage::*;
    matches!(
        linkage,
        External | Private | Internal | LinkOnceOdr | WeakOdr
    )
}
