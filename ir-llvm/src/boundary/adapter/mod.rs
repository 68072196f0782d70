//! Functions that stand between an IR signature and the convention that Rust's side uses.
//!
//! That convention is C's, with each parameter as its form's register. A result that travels in memory is
//! written through an extra first parameter.

mod marshal;

use std::iter;
use std::sync::LazyLock;

use inkwell::module::{Linkage, Module};
use ir_model::attribute::{self, Property};
use ir_model::convention;
use ir_model::typing::Shape;
use marshal::{in_memory, packed_type, register_type};

use crate::codegen::{Backend, Rewriter};
use crate::llvm::ir::{Build, Class, Ctx, Key, Slot, Ty, Val};

/// The kinds of the attributes that change where or how a scalar is passed.
static PASSING: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let names = attribute::with(Property::Relocates).chain(attribute::with(Property::Extends));
    names.filter_map(Ctx::attribute_kind).collect()
});

/// Adds adapters to one module.
pub(super) struct Adapters<'a, 'ctx> {
    rewriter: Rewriter<'a, 'ctx>,
    /// Whether the target's C extends an `i32` to a whole register, which only an adapter knows to do.
    extends_i32: bool,
}

impl<'a, 'ctx> Adapters<'a, 'ctx> {
    pub(super) fn new(module: &'a Module<'ctx>, backend: &Backend) -> Self {
        let architecture = backend.triple.split('-').next();
        Self {
            rewriter: Rewriter::new(module),
            extends_i32: !matches!(architecture, Some("x86_64" | "aarch64" | "arm64")),
        }
    }

    /// What Rust calls to reach a function, an alias or an ifunc.
    pub(super) fn for_entry(&self, callee: Val<'ctx>, exclusive: &[u32]) -> Val<'ctx> {
        if exclusive.is_empty() && self.fits(callee) {
            return callee;
        }
        let (rewriter, ty) = (&self.rewriter, callee.value_type());
        // The prefix keeps the name from being an intrinsic's, or starting with `\01`.
        let adapter =
            self.declare_for_rust(callee, &format!("ir.from_rust.{}", callee.name_text()));
        let first = usize::from(in_memory(ty.result()));
        // The function's other callers make no such promise, so the adapter carries it.
        self.mark_exclusive(adapter, first, exclusive);
        self.begin(adapter);
        let params = (first..).zip(ty.params());
        let result = self.call(
            callee,
            params.map(|(index, ty)| rewriter.receive(adapter.param(index), ty)),
        );
        if let Some(result) = result.filter(|result| in_memory(result.ty())) {
            rewriter.store_packed(result, adapter.param(0));
            rewriter.ret(None);
        } else {
            rewriter.ret(result.map(|result| rewriter.send(result)));
        }
        adapter
    }

    /// The same, for a function that one wrapper names. If nothing else can call it either, it carries that
    /// wrapper's promises itself, which saves compiling and inlining an adapter.
    pub(super) fn for_sole_entry(&self, function: Val<'ctx>, exclusive: &[u32]) -> Val<'ctx> {
        let has_other_callers = function.is_used() || self.rewriter.unit.has_assembly();
        if has_other_callers || function.entry_block().is_none() || !self.fits(function) {
            return self.for_entry(function, exclusive);
        }
        self.mark_exclusive(function, 0, exclusive);
        function
    }

    /// The indices in `exclusive` count from the parameter `first`.
    fn mark_exclusive(&self, function: Val<'ctx>, first: usize, exclusive: &[u32]) {
        for &index in exclusive {
            (self.rewriter).mark(function, Slot::Param(first + index as usize), "noalias", 0);
        }
    }

    /// Makes calls to a declaration reach the thunk that is bound to its [`host_symbol`].
    pub(super) fn for_host(&self, declaration: Val<'ctx>) {
        let symbol = host_symbol(&declaration.name_text());
        if self.fits(declaration) {
            return declaration.set_name(symbol.as_bytes());
        }
        let (rewriter, ty) = (&self.rewriter, declaration.value_type());
        let thunk = self.declare_for_rust(declaration, &symbol);
        // Under its own name, the definition would catch calls that LLVM makes to the C library.
        declaration.set_name(&[&*declaration.name(), b".to_rust"].concat());
        declaration.as_global().set_linkage(Linkage::Internal);
        self.begin(declaration);
        let out = in_memory(ty.result()).then(|| rewriter.alloca(packed_type(ty.result())));
        let arguments = (0..ty.params().len()).map(|index| rewriter.send(declaration.param(index)));
        let register = self.call(thunk, out.into_iter().chain(arguments)).or(out);
        rewriter.ret(register.map(|register| rewriter.receive(register, ty.result())));
    }

    /// Whether the callee has Rust's convention already.
    fn fits(&self, callee: Val<'ctx>) -> bool {
        let ty = callee.value_type();
        let is_register = |ty: Ty<'ctx>| {
            register_type(ty) == ty && !(self.extends_i32 && ty.shape() == Shape::Int(32))
        };
        let is_plain = |function: Val<'ctx>| {
            let has = |(slot, _)| {
                PASSING
                    .iter()
                    .any(|&kind| function.attribute(slot, kind).is_some())
            };
            function.function_convention() == convention::C && !slots(ty).any(has)
        };
        matches!(
            ty.shape(),
            Shape::Function {
                variadic: false,
                ..
            }
        ) && ty.parts().into_iter().all(is_register)
            && function_behind(callee).is_none_or(is_plain)
    }

    /// Declares a function that takes and gives the callee's values in Rust's convention.
    fn declare_for_rust(&self, callee: Val<'ctx>, name: &str) -> Val<'ctx> {
        let Rewriter { unit, context, .. } = self.rewriter;
        let parts: Vec<_> = (callee.value_type().parts().into_iter())
            .map(register_type)
            .collect();
        let ty = match in_memory(callee.value_type().result()) {
            true => context.void_type().function(&parts, false),
            false => parts[0].function(&parts[1..], false),
        };
        let function = unit.add_function(c"", ty, None);
        function.set_name(name.as_bytes());
        for (slot, _) in slots(ty).filter(|(_, ty)| ty.shape() == Shape::Int(32)) {
            self.rewriter.mark(function, slot, "signext", 0);
        }
        // On x86 this decides which registers carry wide vectors.
        let attributes = function_behind(callee)
            .into_iter()
            .flat_map(|it| it.attributes_at(Slot::Function));
        for width in attributes.filter(|it| it.key() == Key::String(b"min-legal-vector-width")) {
            function.add_attribute(Slot::Function, width);
        }
        function
    }

    fn begin(&self, adapter: Val<'ctx>) {
        // Packed values can make a frame larger than the stack's guard page.
        self.rewriter.probe_stack(adapter);
        self.rewriter.begin_block(adapter);
    }

    /// Gives the result, if there is one.
    fn call(
        &self,
        callee: Val<'ctx>,
        arguments: impl Iterator<Item = Val<'ctx>>,
    ) -> Option<Val<'ctx>> {
        let arguments: Vec<_> = arguments.collect();
        let call = Build(&self.rewriter.builder).call(callee.value_type(), callee, &arguments);
        if let Some(function) = function_behind(callee).and_then(Val::as_function) {
            call.call_as_declared(function);
        }
        (call.ty().shape() != Shape::Void).then_some(call)
    }
}

/// The name under which a module declares the Rust function or static behind its `@name`.
pub(crate) fn host_symbol(name: &str) -> String {
    format!("ir.in_rust.{name}")
}

/// The function itself, or the one of the same type that an alias leads to.
pub(crate) fn function_behind<'ctx>(callee: Val<'ctx>) -> Option<Val<'ctx>> {
    /// The module is not verified yet, so aliases may form a cycle.
    const LONGEST_CHAIN: usize = 256;
    let aliasee = |alias: &Val<'ctx>| (alias.class() == Class::Alias).then(|| alias.operand(0))?;
    let mut chain = iter::successors(Some(callee), aliasee).take(LONGEST_CHAIN);
    chain.find(|it| it.is_function() && it.value_type() == callee.value_type())
}

/// The result and each parameter of a function type.
pub(crate) fn slots(ty: Ty<'_>) -> impl Iterator<Item = (Slot, Ty<'_>)> {
    (iter::once(Slot::Result).chain((0..).map(Slot::Param))).zip(ty.parts())
}
