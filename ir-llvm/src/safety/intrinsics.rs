//! The intrinsics that the proof allows on conditions which only LLVM can test or meet.

use std::ffi::CString;

use ir_model::hash::Set;
use ir_model::intrinsic::{self, Property};

use crate::codegen::Rewriter;
use crate::llvm::ir::{Build, Cursor, Slot, Unit, Val};
use crate::{Error, ErrorKind};

/// Refuses proved code that calls a target's intrinsic with effects, and freezes the results of the
/// intrinsics that may give poison.
pub(super) fn confine<'ctx>(
    rewriter: &Rewriter<'_, 'ctx>,
    proved: &Set<Val<'ctx>>,
) -> Result<(), Error> {
    for function in rewriter.unit.functions() {
        let name = function.name();
        let is_targets = intrinsic::family_has(&name, Property::EffectsFromLlvm);
        if !is_targets && !intrinsic::find(&name).is_some_and(|it| it.has(Property::Frozen)) {
            continue;
        }
        let calls = function.callers();
        let calls: Vec<_> = calls
            .filter(|call| proved.contains(&call.enclosing_function()))
            .collect();
        if let Some(call) = calls.first().filter(|_| is_targets && !is_pure(function)) {
            let (caller, name) = (call.enclosing_function().name_text(), function.name_text());
            let message = format!(
                "`@{caller}` is not safe: it calls `@{name}`, which LLVM does not know to be free of \
                 memory accesses and other effects"
            );
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        for call in calls {
            freeze(rewriter, call);
        }
    }
    Ok(())
}

/// Whether LLVM itself gives an intrinsic `memory(none)`, which it denies to any that has side effects.
/// The module's own declaration may claim anything, so a fresh one is asked.
fn is_pure(intrinsic: Val<'_>) -> bool {
    let ty = intrinsic.value_type();
    let module = ty.context().inkwell().create_module("");
    CString::new(&*intrinsic.name()).is_ok_and(|name| {
        let fresh = Unit::of(&module).add_function(&name, ty, None);
        (fresh.named_attribute(Slot::Function, "memory")).is_some_and(|it| it.int_value() == 0)
    })
}

fn freeze<'ctx>(rewriter: &Rewriter<'_, 'ctx>, call: Val<'ctx>) {
    if let Some(block) = call.block().filter(|_| call.is_used()) {
        let next = call.next();
        Cursor { block, next }.place(&rewriter.builder);
        let frozen = Build(&rewriter.builder).freeze(call);
        call.replace_uses(frozen);
        frozen.set_operand(0, call);
    }
}
