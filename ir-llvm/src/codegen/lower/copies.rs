//! Turns loads and stores of wide values into `memmove` and `memset`.
//!
//! The back end moves an aggregate scalar by scalar, which takes quadratic time.

use inkwell::module::Module;
use inkwell::targets::TargetData;
use inkwell::values::{InstructionOpcode, IntValue};
use ir_model::Flags;
use ir_model::typing::Shape;
use ir_model::typing::width::MAX_WIDTH;

use crate::codegen::check::width::{NARROW, width};
use crate::codegen::{Rewriter, built};
use crate::llvm::ir::{Build, Class, Cursor, Ty, Unit, Val};

/// The most stack that a loaded value may take while it waits for its uses.
const MAX_TEMPORARY_BYTES: u64 = 1 << 20;

pub(super) fn lower_wide_copies(module: &Module<'_>, layout: &TargetData) {
    let copies = Copies {
        rewriter: Rewriter::new(module),
        layout,
    };
    let accesses = |opcode| -> Vec<Val<'_>> {
        let instructions = Unit::of(module).instructions();
        instructions.filter(|&it| is_plain(it, opcode)).collect()
    };
    let mut loads = accesses(InstructionOpcode::Load);
    while let Some(load) = loads.pop() {
        copies.lower_load(load, &mut loads);
    }
    for store in accesses(InstructionOpcode::Store) {
        copies.lower_fill(store);
    }
}

struct Copies<'a, 'ctx> {
    rewriter: Rewriter<'a, 'ctx>,
    layout: &'a TargetData,
}

/// A pointer and its alignment.
#[derive(Clone, Copy)]
struct Address<'ctx>(Val<'ctx>, u32);

impl<'ctx> Address<'ctx> {
    /// Of a load or a store.
    fn of(access: Val<'ctx>) -> Self {
        let pointer = access.operands().last().expect("an access has an address");
        Self(pointer, access.access_alignment())
    }
}

impl<'ctx> Copies<'_, 'ctx> {
    /// Adds to `pending` the loads that take this one's place.
    fn lower_load(&self, load: Val<'ctx>, pending: &mut Vec<Val<'ctx>>) {
        let ty = load.ty();
        let Some(size) = self.size_if_wide(ty) else {
            return;
        };
        let users: Vec<_> = load.users().collect();
        let is_store = |user| is_plain(user, InstructionOpcode::Store);
        let is_extract =
            |user: Val<'_>| user.class() == Class::Instruction(InstructionOpcode::ExtractValue);
        let source = match users[..] {
            [] => Address::of(load),
            [store] if is_store(store) && is_unchanged_until(load, store) => Address::of(load),
            _ if width(ty) > MAX_WIDTH
                && size <= MAX_TEMPORARY_BYTES
                && users.iter().all(|&it| is_store(it) || is_extract(it)) =>
            {
                self.copy_to_stack(load, size)
            }
            _ => return,
        };
        for user in users {
            self.rewriter
                .builder
                .position_before(&user.as_instruction());
            if is_store(user) {
                self.copy(Address::of(user), source, size);
            } else {
                let int = |index: u32| self.rewriter.context.int_type(32).int(index.into());
                let path = [0].into_iter().chain(user.as_instruction().get_indices());
                let indices: Vec<_> = path.map(int).collect();
                let at = Build(&self.rewriter.builder).gep(ty, source.0, &indices, Flags::INBOUNDS);
                let part = self.rewriter.load(user.ty(), at);
                part.set_alignment(1);
                user.replace_uses(part);
                pending.push(part);
            }
            // SAFETY: it has no uses left, and has been taken off the list of users.
            unsafe { user.delete() };
        }
        // SAFETY: its users are gone, and the caller visits each load once.
        unsafe { load.delete() };
    }

    fn copy_to_stack(&self, load: Val<'ctx>, size: u64) -> Address<'ctx> {
        let entry = load.enclosing_function().entry_block();
        Cursor::at_start(entry.expect("the function has a body")).place(&self.rewriter.builder);
        let slot = self.rewriter.alloca(load.ty());
        // A wide vector would be aligned to its whole size.
        slot.set_alignment(16);
        let slot = Address(slot, 16);
        self.rewriter
            .builder
            .position_before(&load.as_instruction());
        self.copy(slot, Address::of(load), size);
        slot
    }

    /// Lowers a store of a constant.
    fn lower_fill(&self, store: Val<'ctx>) {
        let value = store.operand(0).expect("a store has a value");
        let Some(size) = self
            .size_if_wide(value.ty())
            .filter(|_| value.is_constant())
        else {
            return;
        };
        let to = Address::of(store);
        self.rewriter
            .builder
            .position_before(&store.as_instruction());
        if value.is_null() || value.is_undef_or_poison() {
            let (zero, size) = (self.constant(8, 0), self.constant(64, size));
            built(
                self.rewriter
                    .builder
                    .build_memset(to.0.as_pointer(), to.1, zero, size),
            );
        } else if width(value.ty()) > MAX_WIDTH {
            let data = self.rewriter.add_variable(c"ir.fill", value, true);
            data.set_alignment(16);
            self.copy(to, Address(data, 16), size);
        } else {
            return;
        }
        // SAFETY: nothing uses a store, and the caller does not visit this one again.
        unsafe { store.delete() };
    }

    fn copy(&self, to: Address<'ctx>, from: Address<'ctx>, size: u64) {
        let size = self.constant(64, size);
        built(self.rewriter.builder.build_memmove(
            to.0.as_pointer(),
            to.1,
            from.0.as_pointer(),
            from.1,
            size,
        ));
    }

    fn constant(&self, bits: u32, value: u64) -> IntValue<'ctx> {
        self.rewriter.context.int_type(bits).int(value).as_int()
    }

    /// The bytes that a store writes, if the type is better copied than held in registers.
    fn size_if_wide(&self, ty: Ty<'ctx>) -> Option<u64> {
        let most = match ty.shape() {
            Shape::Array { .. } | Shape::Struct { .. } => NARROW,
            _ => MAX_WIDTH,
        };
        (width(ty) > most && ty.fixed_size(self.layout).is_some())
            .then(|| self.layout.get_store_size(&ty))
    }
}

/// Whether it is a load or a store, as `opcode` says, that is neither volatile nor atomic.
fn is_plain(instruction: Val<'_>, opcode: InstructionOpcode) -> bool {
    instruction.class() == Class::Instruction(opcode)
        && !instruction.is_atomic_access()
        && !instruction.is_volatile_access()
}

/// Whether `store` follows `load` in its block, and nothing between them can change memory.
fn is_unchanged_until(load: Val<'_>, store: Val<'_>) -> bool {
    use InstructionOpcode::{AtomicCmpXchg, AtomicRMW, Call, Fence, Load, Store, VAArg};
    let may_write = |it: &Val<'_>| match it.class() {
        Class::Instruction(Load) => it.is_atomic_access(),
        Class::Instruction(AtomicCmpXchg | AtomicRMW | Call | Fence | Store | VAArg) => true,
        _ => false,
    };
    std::iter::successors(load.next(), |it| it.next()).find(may_write) == Some(store)
}
