//! An ifunc becomes a jump through a slot that the constructor fills.

use ir_model::Flags;

use super::{Rewriter, module_error};
use crate::llvm::ir::{Build, Class, Slot, Val};
use crate::{Error, ErrorKind};

/// A function whose result goes in a slot.
pub(super) struct Resolver<'ctx> {
    pub(super) function: Val<'ctx>,
    pub(super) slot: Val<'ctx>,
}

impl<'ctx> Rewriter<'_, 'ctx> {
    pub(super) fn lower_ifuncs(&self) -> Result<Vec<Resolver<'ctx>>, Error> {
        let ifuncs = self
            .unit
            .globals()
            .into_iter()
            .filter(|global| global.class() == Class::IFunc);
        ifuncs.map(|ifunc| self.lower_ifunc(ifunc)).collect()
    }

    fn lower_ifunc(&self, ifunc: Val<'ctx>) -> Result<Resolver<'ctx>, Error> {
        if ifunc.ty() != self.pointer {
            let problem = format!(
                "the ifunc `@{}` is not in address space 0",
                ifunc.name_text()
            );
            return Err(module_error(ErrorKind::Unsupported, self.module, &problem));
        }
        let function = ifunc.operand(0).expect("an ifunc has a resolver");
        let slot = self.add_variable(c"ir.ifunc", self.pointer.zero(), false);
        // A variadic `musttail` call in a thunk passes on every argument, whatever the signature.
        let ty = self.context.void_type().function(&[], true);
        let thunk = self.begin_function(c"", ty);
        thunk.add_attribute(Slot::Function, self.context.string_attribute(b"thunk", b""));
        self.mark(thunk, Slot::Function, "noinline", 0);
        let target = self.load(self.pointer, slot);
        Build(&self.builder)
            .call(ty, target, &[])
            .set_flags(Flags::MUSTTAIL);
        self.ret(None);
        // SAFETY: the caller visits each ifunc once, and keeps only its resolver.
        unsafe { ifunc.supersede_with(thunk) };
        Ok(Resolver { function, slot })
    }
}
