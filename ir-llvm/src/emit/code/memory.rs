//! Instructions that allocate, read, write or order memory.

use inkwell::{AtomicOrdering, AtomicRMWBinOp};
use ir_model::keyword::Keyword;
use ir_model::opcode::Opcode;
use ir_model::typing::Shape;
use ir_model::{Access, Detail, Flags, Head, Ordering, Update};

use super::BodyWriter;
use crate::emit::failure::{Failure, Result};
use crate::llvm::ir::{Build, Cursor, Ty, Val};

impl<'ctx> BodyWriter<'_, 'ctx> {
    pub(super) fn memory(
        &mut self,
        opcode: Opcode,
        head: &'static Head,
        ty: Ty<'ctx>,
        values: &[Val<'ctx>],
    ) -> Result<Val<'ctx>> {
        let align = match &head.detail {
            Detail::Alloca { align, .. } => *align,
            Detail::Access(access) => access.align,
            _ => None,
        };
        let align = align.map(|align| self.items.alignment(align)).transpose()?;
        let built = match &head.detail {
            &Detail::Alloca { address_space, .. } => {
                self.alloca(ty, values.first().copied(), head.flags, address_space)?
            }
            Detail::Access(access) => self.access(opcode, access, head.flags, ty, values)?,
            _ => return Err(Failure::unsupported_opcode(opcode)),
        };
        if let Some(bytes) = align {
            built.set_alignment(bytes);
        }
        Ok(built)
    }

    /// In a fragment, a slot of fixed size goes to the entry block, so that a loop does not grow the stack.
    #[inline(never)]
    fn alloca(
        &mut self,
        ty: Ty<'ctx>,
        count: Option<Val<'ctx>>,
        flags: Flags,
        space: u32,
    ) -> Result<Val<'ctx>> {
        let is_fixed = count.is_none_or(Val::is_constant) && !flags.contains(Flags::INALLOCA);
        let hoisted = (self.body.function.entry_block())
            .filter(|&entry| self.items.is_fragment && is_fixed && entry != self.body.block)
            .map(|entry| Cursor::at_start(entry).builder());
        let builder = hoisted.as_ref().unwrap_or(self.builder);
        let plain = match count {
            Some(count) => builder.build_array_alloca(ty, count.as_int(), "")?,
            None => builder.build_alloca(ty, "")?,
        };
        let plain = Val::of(&plain);
        // A fragment that names no address space means that of the user's layout.
        let result = if space == 0 && self.items.is_fragment {
            plain.ty()
        } else {
            self.items.context.pointer_type(space)
        };
        if flags.is_empty() && plain.ty() == result {
            return Ok(plain);
        }

        let words: String = flags.words().map(|word| word + " ").collect();
        let (align, count) = (plain.access_alignment(), plain.operand(0));
        let space = result.to_string().replace("ptr ", ", ").replace("ptr", "");
        // SAFETY: it was built above, only to learn its defaults.
        unsafe { plain.delete() };
        let text = format!("alloca {words}?0, align {align}{space}");
        let built = (self.items).instantiate(text, &[ty], result, count.as_slice())?;
        Build(builder).insert(built);
        Ok(built)
    }

    #[inline]
    fn access(
        &mut self,
        opcode: Opcode,
        access: &Access,
        flags: Flags,
        ty: Ty<'ctx>,
        values: &[Val<'ctx>],
    ) -> Result<Val<'ctx>> {
        let built = match (opcode, values) {
            (Opcode::Load, &[pointer]) => self.build().load(ty, pointer),
            (Opcode::Store, &[value, pointer]) => {
                Val::of(&self.builder.build_store(pointer.as_pointer(), value)?)
            }
            _ => self.atomic(opcode, access, flags, values)?,
        };
        if access.ordering.is_some() && matches!(opcode, Opcode::Load | Opcode::Store) {
            built.set_ordering(ordering(access.ordering));
        }
        match &access.scope {
            Some(scope) if !built.set_scope(scope) => Err(Failure::unsupported(format_args!(
                "`syncscope(\"{}\")`",
                scope.escape_ascii()
            ))),
            _ => Ok(built),
        }
    }

    /// `cmpxchg`, `atomicrmw` or `fence`.
    #[inline(never)]
    fn atomic(
        &mut self,
        opcode: Opcode,
        access: &Access,
        flags: Flags,
        values: &[Val<'ctx>],
    ) -> Result<Val<'ctx>> {
        let (success, failure) = (ordering(access.ordering), ordering(access.failure));
        Ok(match (opcode, access.update, values) {
            (Opcode::CmpXchg, _, &[pointer, expected, new]) => {
                self.build()
                    .cmpxchg([pointer, expected, new], success, failure)
            }
            (_, Some(kind), &[pointer, value]) if is_from_llvm_23(kind, flags, value.ty()) => {
                let built = self.update_from_text(kind, flags, pointer, value)?;
                built.set_ordering(success);
                built
            }
            (_, Some(kind), &[pointer, value]) => {
                self.build()
                    .atomic_rmw(update(kind)?, pointer, value, success)
            }
            _ => Val::of(&self.builder.build_fence(success, false, "")?),
        })
    }

    /// A `monotonic` `atomicrmw` that the bindings have no call for.
    fn update_from_text(
        &mut self,
        kind: Update,
        flags: Flags,
        pointer: Val<'ctx>,
        value: Val<'ctx>,
    ) -> Result<Val<'ctx>> {
        let elementwise = if flags.contains(Flags::ELEMENTWISE) {
            " elementwise"
        } else {
            ""
        };
        let (head, ty) = (
            format!("atomicrmw{elementwise} {}", kind.keyword()),
            value.ty(),
        );
        if cfg!(not(llvm_at_least = "23")) {
            return Err(Failure::unsupported(format_args!("`{head}` on `{ty}`")));
        }
        let text = format!("{head} ptr poison, ?0 poison monotonic");
        self.build_from_text(text, &[ty], ty, &[pointer, value])
    }
}

/// Whether an `atomicrmw` has a form that LLVM 23 introduced.
fn is_from_llvm_23(kind: Update, flags: Flags, ty: Ty<'_>) -> bool {
    matches!(kind, Update::FMaximumNum | Update::FMinimumNum)
        || flags.contains(Flags::ELEMENTWISE)
        || matches!(ty.shape(), Shape::Vector { element, .. } if element.shape().may_be_int())
}

fn ordering(ordering: Option<Ordering>) -> AtomicOrdering {
    match ordering {
        None => AtomicOrdering::NotAtomic,
        Some(Ordering::Unordered) => AtomicOrdering::Unordered,
        Some(Ordering::Monotonic) => AtomicOrdering::Monotonic,
        Some(Ordering::Acquire) => AtomicOrdering::Acquire,
        Some(Ordering::Release) => AtomicOrdering::Release,
        Some(Ordering::AcqRel) => AtomicOrdering::AcquireRelease,
        Some(Ordering::SeqCst) => AtomicOrdering::SequentiallyConsistent,
    }
}

fn update(update: Update) -> Result<AtomicRMWBinOp> {
    macro_rules! same_names {
        ($($(#[$only:meta])* $name:ident)*) => {
            match update {
                $($(#[$only])* Update::$name => Ok(AtomicRMWBinOp::$name),)*
                _ => Err(Failure::unsupported(format_args!("`atomicrmw {}`", update.keyword()))),
            }
        };
    }
    same_names! {
        Xchg Add Sub And Nand Or Xor Max Min UMax UMin FAdd FSub FMax FMin UIncWrap UDecWrap
        #[cfg(llvm_at_least = "20")] USubCond
        #[cfg(llvm_at_least = "20")] USubSat
        #[cfg(llvm_at_least = "21")] FMaximum
        #[cfg(llvm_at_least = "21")] FMinimum
    }
}
