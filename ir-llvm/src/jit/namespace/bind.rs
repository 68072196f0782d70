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
use super::state::{Body, Cells, State};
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
    pub(super) waits: bool,
}

/// A function of the namespace that the module declares or defines.
pub(super) struct BoundFunction {
    pub(super) name: String,
    pub(super) signature: Signature,
    pub(super) cells: Cells,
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
        waits: shared.has_pending() || prelink::has_constructor(rewriter.unit),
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
        use Linkage::*;
        let (name, linkage) = (global.name_text(), global.as_global().get_linkage());
        let (function, variable) = (state.functions.get(&name), state.variables.get(&name));
        let is_known = function.is_some() || variable.is_some();
        let is_import = global.as_global().is_declaration() || linkage == AvailableExternally;
        let takes_part = if is_import {
            is_known
        } else {
            self.mode != Mode::Private && is_exported(global)
        };
        let keeps_its_copy = is_inline(global)
            && function.is_some_and(|it| matches!(it.body, Body::Defined(_)))
            && self.mode != Mode::Replace;
        if !takes_part || keeps_its_copy || (variable.is_some() && is_copyable_constant(global)) {
            return Ok(());
        }
        let (signature, is_function) = (
            Signature::of(global),
            matches!(global.value_type().shape(), Shape::Function { .. }),
        );
        let is_constant = global.class() == Class::Variable && global.as_global().is_constant();
        let can_be_dropped = matches!(global.class(), Class::Function | Class::Variable);
        let is_weak = matches!(
            linkage,
            LinkOnceAny | LinkOnceODR | WeakAny | WeakODR | Common
        );
        let is_definition = match (self.mode, function.map(|it| &it.body), variable) {
            _ if is_import => false,
            _ if !is_known => true,
            (Mode::Replace, Some(_), _) | (Mode::Lazy(_), Some(Body::Lazy(_)), _) => true,
            _ if is_weak && can_be_dropped => false,
            (Mode::Replace, _, Some(old)) if can_be_dropped && !is_constant && !old.is_constant => {
                false
            }
            (Mode::Replace, ..) => {
                let problem = "cannot be replaced, as it is a constant or an alias here or in the namespace; declare it, or make it `private`";
                return Err(self.refuse(ErrorKind::Link, &name, problem));
            }
            _ => {
                return Err(self.refuse(
                    ErrorKind::Link,
                    &name,
                    "is already defined in the namespace",
                ));
            }
        };
        let known =
            (function.and_then(|it| it.signature.as_ref())).or(variable.map(|it| &it.signature));
        // C declares an array whose length it does not know, or a struct whose fields it does not.
        let is_incomplete = variable.is_some()
            && is_import
            && !global.is_thread_local()
            && matches!(
                global.value_type().shape(),
                Shape::OpaqueStruct | Shape::Array { len: Some(0), .. }
            );
        let conflict = match known {
            _ if global.ty() != self.rewriter.pointer => {
                Some("is not in address space 0".to_owned())
            }
            Some(known) if *known != signature && !is_incomplete => {
                Some(format!("is {signature} here, but {known} in the namespace"))
            }
            None if is_known && !is_function => Some("is a function in the namespace".to_owned()),
            _ => None,
        };
        if let Some(problem) = conflict {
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
        if is_function {
            let cells =
                function.map_or_else(|| self.shared.new_cells(&name), |it| it.cells.clone());
            let is_lazy = function.is_some_and(|it| matches!(it.body, Body::Lazy(_)));
            let bound = BoundFunction {
                name,
                signature,
                cells,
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
            let address = ptr::from_ref(&*bound.cells.slot).expose_provenance();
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
            self.binding.waits
        } else {
            is_lazy && !calls.is_empty()
        };
        // The stub that `Function::address` would make later serves only C's registers.
        let has_own_registers = function.is_some_and(|function| {
            let is_nest = |(slot, _)| function.named_attribute(slot, "nest").is_some();
            function.function_convention() != convention::C
                || slots(function.value_type()).any(is_nest)
        });
        if bound.cells.slot.stub().is_none() && (is_addressed || may_be_empty || has_own_registers)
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
                .map(|&(index, callee)| (&*functions[index].cells.slot, Some(callee)))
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
                .or(function.cells.slot.stub())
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

/// Whether a function is like C++'s `inline` ones. All copies mean the same, so a module calls its own.
fn is_inline(global: Val<'_>) -> bool {
    global.is_function() && global.as_global().get_linkage() == Linkage::LinkOnceODR
}

/// Whether a module may read its own copy of a constant, because the address does not matter.
fn is_copyable_constant(value: Val<'_>) -> bool {
    let global = value.as_global();
    value.class() == Class::Variable
        && global.get_linkage() == Linkage::LinkOnceODR
        && global.is_constant()
        && global.has_unnamed_addr()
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
