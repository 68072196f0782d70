//! Checks a module against a namespace, and rewrites it to reach the namespace's functions through their
//! slots. The namespace does not change.

use std::ptr;
use std::sync::Arc;

use inkwell::module::{Linkage, Module};
use ir_model::attribute::{self, Property};
use ir_model::convention;
use ir_model::plan::FAULT;
use ir_model::typing::Shape;

use super::signature::Signature;
use super::state::{Body, Function, State, Targets, Variable};
use super::{Mode, Shared};
use crate::boundary::{Kind, function_behind, is_exported, let_panics_through, slots};
use crate::codegen::{Rewriter, module_error, prelink, verify};
use crate::jit::forward::{copy_convention, is_address_taken, replace_address};
use crate::jit::slot::{Stub, compile_stubs};
use crate::jit::{Symbols, names};
use crate::llvm::ir::{Class, Ctx, Key, Slot, Val};
use crate::llvm::orc::lock;
use crate::safety::route_faults;
use crate::{Error, ErrorKind};

/// What a module takes from a namespace, and what it would add.
pub(super) struct Binding {
    pub(super) symbols: Symbols,
    pub(super) functions: Vec<BoundFunction>,
    /// The variables that it adds, and whether each is constant.
    pub(super) variables: Vec<(String, Signature, bool)>,
    /// Whether its code must wait for constructors: its own, or those of earlier modules.
    pub(super) awaits_constructors: bool,
}

/// A function of the namespace that the module declares or defines.
pub(super) struct BoundFunction {
    pub(super) name: String,
    pub(super) signature: Signature,
    pub(super) targets: Targets,
    pub(super) is_definition: bool,
    /// If the slot needs one and has none yet.
    pub(super) new_stub: Option<Stub>,
}

struct Binder<'a, 'ctx> {
    shared: &'a Arc<Shared>,
    rewriter: Rewriter<'a, 'ctx>,
    mode: Mode<'a>,
    binding: Binding,
    /// The functions that need a new stub, each with its index in the binding.
    unstubbed: Vec<(usize, Val<'ctx>)>,
    /// The indices of the functions whose addresses the module takes.
    addressed: Vec<usize>,
}

pub(super) fn bind(
    shared: &Arc<Shared>,
    module: &Module<'_>,
    mode: Mode<'_>,
) -> Result<Binding, Error> {
    verify(module)?;
    route_faults(module);
    let mut symbols = shared.engine.symbols(shared.on_fault);
    symbols.insert(FAULT.to_owned(), shared.on_fault);
    let rewriter = Rewriter::new(module);
    let globals = rewriter.unit.globals();
    let binding = Binding {
        symbols,
        functions: Vec::new(),
        variables: Vec::new(),
        awaits_constructors: shared.has_pending() || prelink::has_constructor(rewriter.unit),
    };
    let mut binder = Binder {
        shared,
        rewriter,
        mode,
        binding,
        unstubbed: Vec::new(),
        addressed: Vec::new(),
    };
    let state = lock(&shared.state);
    (globals.into_iter()).try_for_each(|global| binder.bind_global(global, &state))?;
    drop(state);
    // Any call through a slot may panic: a lazy function can fail, and a replacement can call Rust.
    let_panics_through(module);
    binder.finish()
}

impl<'ctx> Binder<'_, 'ctx> {
    fn bind_global(&mut self, mut global: Val<'ctx>, state: &State) -> Result<(), Error> {
        let name = global.name_text();
        let (function, variable) = (state.functions.get(&name), state.variables.get(&name));
        let is_shared = if is_import(global) {
            function.is_some() || variable.is_some()
        } else {
            self.mode != Mode::Private && is_exported(global)
        };
        let keeps_its_copy = is_inline(global)
            && function.is_some_and(|it| matches!(it.body, Body::Defined(_)))
            && self.mode != Mode::Replace;
        if !is_shared || keeps_its_copy || (variable.is_some() && is_copyable_constant(global)) {
            return Ok(());
        }
        let is_definition = (self.mode.defines(global, function, variable))
            .map_err(|problem| self.refuse(ErrorKind::Link, &name, problem))?;
        let (signature, is_constant) = (Signature::of(global), is_constant(global));
        if let Some(problem) = self.type_conflict(global, &signature, function, variable) {
            return Err(self.refuse(ErrorKind::Signature, &name, &problem));
        }
        if !is_definition && !global.as_global().is_declaration() {
            if is_constant {
                // Or else its own value would stay in view, and the namespace's may differ.
                global.as_global().set_constant(false);
            }
            // SAFETY: each global is visited once, and this one has not been noted anywhere.
            global = unsafe { global.redeclare() };
        }
        if has_function_type(global) {
            let targets =
                function.map_or_else(|| self.shared.new_targets(&name), |it| it.targets.clone());
            let is_lazy = function.is_some_and(|it| matches!(it.body, Body::Lazy(_)));
            let bound = BoundFunction {
                name,
                signature,
                targets,
                is_definition,
                new_stub: None,
            };
            self.bind_function(global, bound, is_lazy);
        } else if is_definition {
            self.binding.variables.push((name, signature, is_constant));
        } else {
            self.import_variable(global, name, state)?;
        }
        Ok(())
    }

    /// How a global's type differs from that of its namesake in the namespace, if it does.
    fn type_conflict(
        &self,
        global: Val<'ctx>,
        signature: &Signature,
        function: Option<&Function>,
        variable: Option<&Variable>,
    ) -> Option<String> {
        let known =
            (function.and_then(|it| it.signature.as_ref())).or(variable.map(|it| &it.signature));
        // C declares an array whose length it does not know, or a struct whose fields it does not.
        let is_incomplete = variable.is_some()
            && is_import(global)
            && !global.is_thread_local()
            && matches!(
                global.value_type().shape(),
                Shape::OpaqueStruct | Shape::Array { len: Some(0), .. }
            );
        match known {
            _ if global.ty() != self.rewriter.pointer => Some("is not in address space 0".into()),
            Some(known) if known != signature && !is_incomplete => {
                Some(format!("is {signature} here, but {known} in the namespace"))
            }
            None if function.is_some() && !has_function_type(global) => {
                Some("is a function in the namespace".into())
            }
            _ => None,
        }
    }

    fn import_variable(
        &mut self,
        declaration: Val<'ctx>,
        name: String,
        state: &State,
    ) -> Result<(), Error> {
        let variable = &state.variables[&name];
        let (member, global) = (&variable.member, declaration.as_global());
        let (address, export) = member.find(&name);
        if let Kind::Variable {
            align,
            is_thread_local,
            ..
        } = export.kind
        {
            if global.get_alignment() > align || is_thread_local != declaration.is_thread_local() {
                let known = &variable.signature;
                let problem = format!("is {known} in the namespace, and aligned to {align} bytes");
                return Err(self.refuse(ErrorKind::Signature, &name, &problem));
            }
            // The first module to use a thread-local on some thread allocates it.
            global.set_alignment(align);
        }
        global.set_constant(variable.is_constant);
        let symbols = &mut self.binding.symbols;
        if declaration.is_thread_local() {
            symbols.insert(
                format!("{}{name}", names::OWNER_PREFIX),
                member.image.handle(),
            );
        }
        symbols.insert(name, address);
        Ok(())
    }

    fn bind_function(&mut self, callee: Val<'ctx>, bound: BoundFunction, is_lazy: bool) {
        let (rewriter, function) = (&self.rewriter, function_behind(callee));
        // A function that calls itself finishes in the code that it started in.
        let calls: Vec<_> = (callee.callers())
            .filter(|call| call.enclosing_function() != callee && !is_inline(callee))
            .collect();
        if !calls.is_empty() {
            let (symbol, slot) = (
                format!("ir.slot.{}", bound.name),
                rewriter.unit.add_variable(c"", rewriter.pointer, 0),
            );
            slot.set_name(symbol.as_bytes());
            let address = ptr::from_ref(&*bound.targets.slot).expose_provenance();
            self.binding.symbols.insert(symbol, address);
            for &call in &calls {
                function.inspect(|&function| copy_convention(function, call));
                assume_no_extension(call, Slot::Result);
                rewriter.builder.position_before(&call.as_instruction());
                call.set_operand(call.operands().count() - 1, rewriter.load_slot(slot));
            }
        }
        if let Some(function) = function.filter(|_| bound.is_definition) {
            (slots(callee.value_type()).skip(1))
                .for_each(|(slot, _)| assume_no_extension(function, slot));
        }

        let index = self.binding.functions.len();
        // Before LLVM 21, the address of a block names its function, which must then stay as it is.
        let is_addressed = is_address_taken(callee)
            && callee
                .users()
                .all(|user| user.class() != Class::BlockAddress);
        if is_addressed {
            let stub = rewriter.declare_like(c"", callee);
            stub.set_name(stub_symbol(&bound.name).as_bytes());
            replace_address(callee, stub);
            self.addressed.push(index);
        }
        let may_be_empty = if bound.is_definition {
            self.binding.awaits_constructors
        } else {
            is_lazy && !calls.is_empty()
        };
        // The stub that `Function::address` would make later serves only C's registers.
        let has_own_registers = function.is_some_and(|function| {
            let is_nest = |(slot, _)| function.named_attribute(slot, "nest").is_some();
            function.function_convention() != convention::C
                || slots(function.value_type()).any(is_nest)
        });
        if bound.targets.slot.stub().is_none()
            && (is_addressed || may_be_empty || has_own_registers)
        {
            self.unstubbed.push((index, callee));
        }
        self.binding.functions.push(bound);
    }

    /// Compiles the new stubs. They have a module of their own, as they outlive the code that first needs them.
    fn finish(mut self) -> Result<Binding, Error> {
        let functions = &mut self.binding.functions;
        if !self.unstubbed.is_empty() {
            let slots = self.unstubbed.iter();
            let slots: Vec<_> = slots
                .map(|&(index, callee)| (&*functions[index].targets.slot, Some(callee)))
                .collect();
            let module = self.rewriter.module.get_context().create_module("stubs");
            for (stub, (index, _)) in compile_stubs(&module, &slots)?
                .into_iter()
                .zip(self.unstubbed)
            {
                functions[index].new_stub = Some(stub);
            }
        }
        for function in self.addressed.into_iter().map(|index| &functions[index]) {
            let new = function.new_stub.as_ref().map(|stub| stub.address);
            let address = new
                .or(function.targets.slot.stub())
                .expect("it has been given a stub");
            self.binding
                .symbols
                .insert(stub_symbol(&function.name), address);
        }
        Ok(self.binding)
    }

    fn refuse(&self, kind: ErrorKind, name: &str, problem: &str) -> Error {
        module_error(kind, self.rewriter.module, &format!("`@{name}` {problem}"))
    }
}

impl Mode<'_> {
    /// Whether a global becomes the namespace's definition of its name, given the function or the variable that
    /// has the name now. If not, the module uses that one.
    fn defines(
        self,
        global: Val<'_>,
        function: Option<&Function>,
        variable: Option<&Variable>,
    ) -> Result<bool, &'static str> {
        use Linkage::*;
        let can_be_dropped = matches!(global.class(), Class::Function | Class::Variable);
        let is_weak = matches!(
            global.as_global().get_linkage(),
            LinkOnceAny | LinkOnceODR | WeakAny | WeakODR | Common
        );
        match (self, function.map(|it| &it.body), variable) {
            _ if is_import(global) => Ok(false),
            (_, None, None)
            | (Self::Replace, Some(_), _)
            | (Self::Lazy(_), Some(Body::Lazy(_)), _) => Ok(true),
            _ if is_weak && can_be_dropped => Ok(false),
            (Self::Replace, _, Some(old))
                if can_be_dropped && !is_constant(global) && !old.is_constant =>
            {
                Ok(false)
            }
            (Self::Replace, ..) => Err(
                "cannot be replaced, as it is a constant or an alias here or in the namespace; declare it, or make it `private`",
            ),
            _ => Err("is already defined in the namespace"),
        }
    }
}

fn is_import(value: Val<'_>) -> bool {
    let global = value.as_global();
    global.is_declaration() || global.get_linkage() == Linkage::AvailableExternally
}

fn is_constant(global: Val<'_>) -> bool {
    global.class() == Class::Variable && global.as_global().is_constant()
}

/// Whether a global is a function, or an alias or ifunc that stands for one.
fn has_function_type(global: Val<'_>) -> bool {
    matches!(global.value_type().shape(), Shape::Function { .. })
}

/// Whether a function is like C++'s `inline` ones. All copies mean the same, so a module calls its own.
fn is_inline(global: Val<'_>) -> bool {
    global.is_function() && global.as_global().get_linkage() == Linkage::LinkOnceODR
}

/// Whether a module may read its own copy of a constant, because the address does not matter.
fn is_copyable_constant(value: Val<'_>) -> bool {
    let global = value.as_global();
    is_constant(value) && global.get_linkage() == Linkage::LinkOnceODR && global.has_unnamed_addr()
}

/// Removes `zeroext` and `signext` from the side that receives a value, so that modules need not agree on them.
fn assume_no_extension(holder: Val<'_>, slot: Slot) {
    for kind in attribute::with(Property::Extends).filter_map(Ctx::attribute_kind) {
        holder.remove_attribute(slot, Key::Kind(kind));
    }
}

fn stub_symbol(name: &str) -> String {
    format!("ir.stub.{name}")
}
