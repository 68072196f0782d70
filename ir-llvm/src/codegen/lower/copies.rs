//! Turns loads and stores of wide values into `memmove` and `memset`.
//!
//! The back end moves an aggregate scalar by scalar, which takes quadratic time.

use inkwell::builder::{Builder, BuilderError};
use inkwell::module::{Linkage, Module};
use inkwell::targets::TargetData;
use inkwell::values::{InstructionOpcode, IntValue};
use ir_model::Flags;
use ir_model::typing::Shape;
use ir_model::typing::width::MAX_WIDTH;

use crate::codegen::check::width::{NARROW, width};
use crate::llvm::ir::{Build, Class, Cursor, Ty, Unit, Val};

/// The most stack that a loaded value may take while it waits for its uses.
const MAX_TEMPORARY_BYTES: u64 = 1 << 20;

pub(super) fn lower_wide_copies(
    module: &Module<'_>,
    layout: &TargetData,
) -> Result<(), BuilderError> {
    let copies = Copies {
        builder: module.get_context().create_builder(),
        layout,
    };
    let accesses = |opcode| -> Vec<Val<'_>> {
        let instructions = Unit::of(module).instructions();
        instructions.filter(|&it| is_plain(it, opcode)).collect()
    };
    let mut loads = accesses(InstructionOpcode::Load);
    while let Some(load) = loads.pop() {
        copies.lower_load(load, &mut loads)?;
    }
    (accesses(InstructionOpcode::Store).into_iter()).try_for_each(|store| copies.lower_fill(store))
}

struct Copies<'a, 'ctx> {
    builder: Builder<'ctx>,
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
    fn lower_load(
        &self,
        load: Val<'ctx>,
        pending: &mut Vec<Val<'ctx>>,
    ) -> Result<(), BuilderError> {
        let ty = load.ty();
        let Some(size) = self.size_if_wide(ty) else {
            return Ok(());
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
                self.copy_to_stack(load, size)?
            }
            _ => return Ok(()),
        };
        for user in users {
            self.builder.position_before(&user.as_instruction());
            if is_store(user) {
                self.copy(Address::of(user), source, size)?;
            } else {
                let int = |index: u32| Val::of(&self.constant(32, index.into()));
                let path = [0].into_iter().chain(user.as_instruction().get_indices());
                let indices: Vec<_> = path.map(int).collect();
                let at = Build(&self.builder).gep(ty, source.0, &indices, Flags::INBOUNDS);
                let part = Val::of(&self.builder.build_load(user.ty(), at.as_pointer(), "")?);
                part.set_alignment(1);
                user.replace_uses(part);
                pending.push(part);
            }
            // SAFETY: it has no uses left, and has been taken off the list of users.
            unsafe { user.delete() };
        }
        // SAFETY: its users are gone, and the caller visits each load once.
        unsafe { load.delete() };
        Ok(())
    }

    fn copy_to_stack(&self, load: Val<'ctx>, size: u64) -> Result<Address<'ctx>, BuilderError> {
        let entry = load.enclosing_function().entry_block();
        let builder = Cursor::at_start(entry.expect("the function has a body")).builder();
        let slot = Val::of(&builder.build_alloca(load.ty(), "")?);
        // A wide vector would be aligned to its whole size.
        slot.set_alignment(16);
        let slot = Address(slot, 16);
        self.builder.position_before(&load.as_instruction());
        self.copy(slot, Address::of(load), size)?;
        Ok(slot)
    }

    /// Lowers a store of a constant.
    fn lower_fill(&self, store: Val<'ctx>) -> Result<(), BuilderError> {
        let value = store.operand(0).expect("a store has a value");
        let Some(size) = self
            .size_if_wide(value.ty())
            .filter(|_| value.is_constant())
        else {
            return Ok(());
        };
        let to = Address::of(store);
        self.builder.position_before(&store.as_instruction());
        if value.is_null() || value.is_undef_or_poison() {
            let (zero, size) = (self.constant(8, 0), self.constant(64, size));
            self.builder
                .build_memset(to.0.as_pointer(), to.1, zero, size)?;
        } else if width(value.ty()) > MAX_WIDTH {
            let unit = store.enclosing_function().unit();
            let data = unit.add_variable(c"ir.fill", value.ty(), 0);
            data.set_alignment(16);
            let global = data.as_global();
            global.set_initializer(&value);
            global.set_constant(true);
            global.set_linkage(Linkage::Private);
            self.copy(to, Address(data, 16), size)?;
        } else {
            return Ok(());
        }
        // SAFETY: nothing uses a store, and the caller does not visit this one again.
        unsafe { store.delete() };
        Ok(())
    }

    fn copy(&self, to: Address<'ctx>, from: Address<'ctx>, size: u64) -> Result<(), BuilderError> {
        let size = self.constant(64, size);
        self.builder
            .build_memmove(to.0.as_pointer(), to.1, from.0.as_pointer(), from.1, size)
            .map(drop)
    }

    fn constant(&self, bits: u32, value: u64) -> IntValue<'ctx> {
        let block = Build(&self.builder).block().expect("it has a position");
        let ty = block.ty().context().int_type(bits);
        ty.zero().as_int().get_type().const_int(value, false)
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
