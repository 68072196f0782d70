//! The body that a `define` is writing, which is rolled back if the `define` fails.
//!
//! Rust code may hold the function, and the blocks and values of the body. So a function keeps its
//! identity whatever happens, and a body that Rust may have seen is never freed. It stays as a valid
//! private function with no name, which nothing calls and the optimiser drops.

use std::cell::RefCell;
use std::ffi::{CStr, CString};

use inkwell::DLLStorageClass;
use inkwell::builder::Builder;
use inkwell::module::Linkage;
use inkwell::values::AsValueRef;
use ir_model::plan::Plan;

use super::global::redefined;
use crate::emit::code::terminate;
use crate::emit::failure::{Failure, Result};
use crate::llvm::ir::{Build, InsertPoint, Meta, Prototype, Ty, Unit, Val, WeakHandle};

/// What the module had under a function's name.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Origin {
    New,
    Declared,
    Defined,
}

/// A `define` in progress. Dropping it before it is committed undoes the definition.
pub(super) struct PendingDefinition<'ctx> {
    function: Val<'ctx>,
    /// Where the body is written: the function itself, unless that has one to compare it with.
    body: Val<'ctx>,
    before: Prototype<'ctx>,
    position: InsertPoint,
    location: Option<Meta<'ctx>>,
    /// Tells whether a hole has freed the module.
    weak_function: WeakHandle<'ctx>,
    running: ActiveDefine,
    is_committed: bool,
}

/// A `define` that has started and not ended.
#[derive(Clone, Copy, PartialEq, Eq)]
struct ActiveDefine {
    function: usize,
    plan: *const Plan,
    origin: Origin,
}

thread_local! {
    static ACTIVE: RefCell<Vec<ActiveDefine>> = const { RefCell::new(Vec::new()) };
}

impl<'ctx> PendingDefinition<'ctx> {
    pub(super) fn new(
        function: Val<'ctx>,
        origin: Origin,
        plan: &'static Plan,
        builder: &Builder<'ctx>,
    ) -> Result<Self> {
        let position = InsertPoint::save(builder)
            .ok_or_else(|| Failure::unsupported("a `define` in a fragment"))?;
        let running = ActiveDefine {
            function: function.as_value_ref().addr(),
            plan,
            origin,
        };
        _ = ACTIVE.try_with(|all| all.borrow_mut().push(running));
        let body = match origin {
            Origin::Defined => (function.unit()).add_function(c"", function.value_type(), None),
            _ => function,
        };
        Ok(Self {
            function,
            body,
            before: Prototype::of(function),
            position,
            location: Build(builder).location(),
            weak_function: WeakHandle::new(function),
            running,
            is_committed: false,
        })
    }

    pub(super) fn body(&self) -> Val<'ctx> {
        self.body
    }

    /// Gives the builder its position and debug location back.
    pub(super) fn restore(&self, builder: &Builder<'ctx>) {
        let entry = self
            .weak_function
            .is_alive()
            .then(|| self.body.entry_block());
        self.position.restore(builder, entry.flatten());
        Build(builder).set_location(self.location);
    }

    /// Accepts a finished body. A second definition of a function must agree with its first.
    pub(super) fn commit(mut self, was_seen_by_rust: bool) -> Result<()> {
        self.is_committed = true;
        if self.body == self.function {
            return Ok(());
        }
        let conflict = match self.body.has_same_body(self.function) {
            true => Prototype::of(self.body).conflict_with(&self.before),
            false => Some("body"),
        };
        if was_seen_by_rust {
            discard(self.body);
        } else {
            // SAFETY: this copy has no name and no callers, and neither Rust code nor the emitter
            // goes on using it.
            unsafe { self.body.delete() };
        }
        conflict.map_or(Ok(()), |what| Err(redefined(self.function, what)))
    }
}

impl Drop for PendingDefinition<'_> {
    fn drop(&mut self) {
        _ = ACTIVE.try_with(|all| all.borrow_mut().retain(|other| *other != self.running));
        if self.is_committed || !self.weak_function.is_alive() {
            return;
        }
        if self.body != self.function {
            return discard(self.body);
        }
        discard(self.function.move_body_out());
        self.before.restore(self.function);
        if self.function.is_used() {
            // Calls were built while the function had the convention of its `define`.
            let mut calls = self.function.users();
            if let Some(call) = calls.find(|user| user.called() == Some(self.function)) {
                (self.function).set_function_convention(call.call_site_convention());
            }
        } else if self.running.origin == Origin::New {
            free_name(self.function);
        }
    }
}

/// Whether a `define` of a function that has a body must write its own, to compare them.
///
/// A `define` that is run again from one of its own holes is recursion, and is skipped. So is one
/// inside a comparison, or helpers that define their own helpers would take exponential time.
pub(super) fn should_compare(function: Val<'_>, plan: &'static Plan) -> Result<bool> {
    let running = ACTIVE.try_with(|all| all.borrow().clone());
    let (running, address) = (running.unwrap_or_default(), function.as_value_ref().addr());
    match running.iter().find(|other| other.function == address) {
        Some(other) if std::ptr::eq(other.plan, plan) => Ok(false),
        Some(_) => Err(redefined(function, "body")),
        None => Ok(running.iter().all(|other| other.origin != Origin::Defined)),
    }
}

/// Makes a discarded body valid and private.
fn discard(function: Val<'_>) {
    function.blocks().for_each(terminate);
    function.leave_comdat();
    let global = function.as_global();
    global.set_dll_storage_class(DLLStorageClass::Default);
    global.set_linkage(Linkage::Private);
}

/// Renames a declaration that a failed fragment added, until [`reclaim_name`] finds it again.
pub(super) fn free_name(function: Val<'_>) {
    function.set_name(&failed_name(&function.name()));
}

/// The function that a failed fragment added under this name and type, which gets the name back.
pub(super) fn reclaim_name<'ctx>(unit: Unit<'ctx>, name: &CStr, ty: Ty<'ctx>) -> Option<Val<'ctx>> {
    let found = unit.find(&CString::new(failed_name(name.to_bytes())).ok()?);
    let function = found.filter(|found| found.is_function() && found.value_type() == ty)?;
    function.set_name(name.to_bytes());
    Some(function)
}

fn failed_name(name: &[u8]) -> Vec<u8> {
    [b"ir.failed.", name].concat()
}
