//! Functions that need a feature which this CPU lacks. Each becomes a panic, so that the rest of its
//! module still runs.

use std::ffi::CStr;

use inkwell::attributes::AttributeLoc;
use inkwell::module::{Linkage, Module};
use inkwell::values::InstructionOpcode;
use ir_model::feature;
use ir_model::hash::{Map, Set};

use super::{Backend, Rewriter};
use crate::boundary::let_panics_through;
use crate::codegen::built;
use crate::llvm::ir::{Class, Slot, Val};

/// `void (ptr message, iN length)`: what such a function calls. It is bound to what failed guards call.
pub(crate) const MISSING_FEATURE: &CStr = c"ir.missing_feature";

/// The functions that ask for CPU features or call intrinsics that need them, in the module's order, each
/// with LLVM's names for those features. Only the features that `is_wanted` count.
pub(crate) fn needs<'ctx>(
    module: &Module<'ctx>,
    is_wanted: &dyn Fn(&str) -> bool,
) -> Vec<(Val<'ctx>, Vec<String>)> {
    let mut needs: Map<Val<'ctx>, Vec<String>> = Map::default();
    let mut note = |function, feature: &str| {
        if !is_wanted(feature) {
            return;
        }
        let features = needs.entry(function).or_default();
        if !features.iter().any(|known| known == feature) {
            features.push(feature.to_owned());
        }
    };
    for function in module.get_functions() {
        let value = Val::of(&function);
        if value.entry_block().is_none() {
            for feature in feature::of_intrinsic(&function.get_name().to_string_lossy()) {
                (value.callers()).for_each(|call| note(call.enclosing_function(), feature));
            }
        } else if let Some(list) =
            function.get_string_attribute(AttributeLoc::Function, "target-features")
        {
            (list.get_string_value().to_string_lossy().split(','))
                .filter_map(|feature| feature.strip_prefix('+'))
                .for_each(|feature| note(value, feature));
        }
    }
    let functions = module.get_functions().map(|function| Val::of(&function));
    functions
        .filter_map(|function| needs.remove_entry(&function))
        .collect()
}

/// The functions that this CPU cannot run, each with the reason.
fn lacking<'ctx>(module: &Module<'ctx>, backend: &Backend) -> Vec<(Val<'ctx>, String)> {
    let explain = |(function, features): (Val<'ctx>, Vec<String>)| {
        let (features, name, cpu) = (features.join(", "), function.name_text(), &backend.cpu);
        let reason = format!("`@{name}` needs {features}, which this CPU ({cpu}) lacks");
        (function, reason)
    };
    needs(module, &|feature| backend.absent.contains(feature))
        .into_iter()
        .map(explain)
        .collect()
}

/// The functions that can never return on this CPU, each with the reason. One that chooses at run
/// time whether to call such a function is not among them.
pub(crate) fn unrunnable<'ctx>(module: &Module<'ctx>, backend: &Backend) -> Map<Val<'ctx>, String> {
    let mut reasons: Map<_, _> = Map::default();
    let mut pending = Vec::new();
    for (function, reason) in lacking(module, backend) {
        reasons.insert(function, reason);
        pending.push(function);
    }
    while let Some(callee) = pending.pop() {
        let aliases = callee.users().filter(|user| user.class() == Class::Alias);
        let callers: Set<_> = callee.callers().map(Val::enclosing_function).collect();
        for user in aliases.chain(callers) {
            let is_runnable = || user.is_function() && can_return(user, &reasons);
            if !(reasons.contains_key(&user) || is_runnable()) {
                reasons.insert(user, reasons[&callee].clone());
                pending.push(user);
            }
        }
    }
    reasons
}

/// Whether a path leads from the entry to a `ret` without a call of one of `unrunnable`.
fn can_return<'ctx>(function: Val<'ctx>, unrunnable: &Map<Val<'ctx>, String>) -> bool {
    let mut pending: Vec<_> = function.entry_block().into_iter().collect();
    let mut seen = Set::default();
    while let Some(block) = pending.pop() {
        let mut callees = block.instructions().filter_map(Val::called);
        if callees.any(|callee| unrunnable.contains_key(&callee)) {
            continue;
        }
        if block.terminator().map(Val::class) == Some(Class::Instruction(InstructionOpcode::Return))
        {
            return true;
        }
        pending.extend(block.targets().filter(|&target| seen.insert(target)));
    }
    false
}

impl<'ctx> Rewriter<'_, 'ctx> {
    /// Replaces each function that this CPU cannot run by one that panics.
    pub(super) fn replace_unrunnable(&self, backend: &Backend) {
        let functions = lacking(self.module, backend);
        for (function, reason) in &functions {
            self.replace_by_panic(*function, reason);
        }
        if !functions.is_empty() {
            let_panics_through(self.module);
        }
    }

    fn replace_by_panic(&self, function: Val<'ctx>, reason: &str) {
        let linkage = match function.as_global().get_linkage() {
            // Its body was only for inlining, but it must not be looked for in the process.
            Linkage::AvailableExternally => Linkage::Internal,
            linkage => linkage,
        };
        // SAFETY: the caller is done with this function and its instructions.
        let stub = unsafe { function.redeclare() };
        stub.as_global().set_linkage(linkage);
        stub.clear_attributes(Slot::Function);
        self.mark(stub, Slot::Function, "cold", 0);
        self.begin_block(stub);
        self.panic_for_feature(reason);
    }

    /// Ends the builder's block with a panic.
    pub(crate) fn panic_for_feature(&self, reason: &str) {
        let text = self
            .context
            .inkwell()
            .const_string(reason.as_bytes(), false);
        let message = self.add_variable(c"ir.message", Val::of(&text), true);
        let len = self.context.int_type(usize::BITS).int(reason.len() as u64);
        self.call_runtime(MISSING_FEATURE, self.context.void_type(), &[message, len]);
        built(self.builder.build_unreachable());
    }
}
