//! Modules that see each other's exports.
//!
//! Each exported function has a [`Slot`](super::Slot), and every call of it goes through that. `bind` rewrites a module
//! to do so, the engine loads it as any other, and only then does the `state` change. `call` is what
//! happens on the way into a function that is lazy, or whose constructors have yet to run.

mod bind;
mod call;
mod exclusive;
mod signature;
mod state;

use std::alloc::Layout;
use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Weak};

use bind::bind;
pub use call::Callee;
use exclusive::Exclusive;
use inkwell::context::Context;
use inkwell::module::Module;
use state::{Body, Function, Lazy, State};

use super::link::Group;
use super::{Engine, Image};
use crate::boundary::{Exports, missing};
use crate::codegen::module_error;
use crate::llvm::orc::lock;
use crate::{Error, ErrorKind};

/// The part of a `Namespace` that uses LLVM. That type documents the methods.
///
/// Dropping it runs the destructors of all its modules, newest first, while they can still call each other.
pub struct Linker(Arc<Shared>);

/// What stubs and background threads reach, through weak references.
struct Shared {
    engine: Arc<Engine>,
    on_fault: usize,
    /// Held from binding a module until it has joined, so that the names do not change in between.
    joining: Mutex<()>,
    /// Held while constructors run.
    constructing: Exclusive<()>,
    /// Whether some constructors have yet to finish.
    has_pending: AtomicBool,
    /// Never held while LLVM compiles or the user's code runs.
    state: Mutex<State>,
}

/// What becomes of a module's exports.
#[derive(Clone, Copy, PartialEq)]
enum Mode<'a> {
    Add,
    Replace,
    /// As `Add`, but they may define lazy functions, and must define this one.
    Lazy(&'a str),
    /// They do not join the namespace.
    Private,
}

#[expect(missing_docs)]
impl Linker {
    /// `on_fault` is the address of the function that panics with a message.
    pub fn new(engine: Arc<Engine>, on_fault: usize) -> Self {
        Self(Arc::new(Shared {
            engine,
            on_fault,
            joining: Mutex::default(),
            constructing: Exclusive::default(),
            has_pending: AtomicBool::new(false),
            state: Mutex::default(),
        }))
    }

    pub fn add(&self, module: &Module<'_>) -> Result<(), Error> {
        self.0.join(module, Mode::Add)
    }

    pub fn replace(&self, module: &Module<'_>) -> Result<(), Error> {
        self.0.join(module, Mode::Replace)
    }

    pub fn lazy(
        &self,
        name: &str,
        build: impl FnMut(&Context) -> Result<Module<'_>, Error> + Send + 'static,
    ) -> Result<(), Error> {
        let body = Body::Lazy(Arc::new(Lazy::new(Box::new(build))));
        let _joining = lock(&self.0.joining);
        let mut state = lock(&self.0.state);
        if state.functions.contains_key(name) || state.variables.contains_key(name) {
            let message = format!("`@{name}` is already defined in the namespace");
            return Err(Error::new(ErrorKind::Link, message));
        }
        let (targets, signature) = (self.0.new_targets(name), None);
        state.functions.insert(
            name.to_owned(),
            Function {
                targets,
                signature,
                body,
            },
        );
        Ok(())
    }

    /// The image must be dropped before the linker is.
    pub fn compile(&self, module: &Module<'_>) -> Result<(Image, Exports), Error> {
        let joining = lock(&self.0.joining);
        let binding = bind(&self.0, module, Mode::Private)?;
        let changes_state = |it: &bind::BoundFunction| {
            it.new_stub.is_some() || lock(&self.0.state).functions[&it.name].signature.is_none()
        };
        // Other threads need wait only if it gives some function its first stub or its first type.
        let joining = binding
            .functions
            .iter()
            .any(changes_state)
            .then_some(joining);
        let loaded =
            (self.0.engine).load_in_group(module, binding.symbols, Some(self.0.group()))?;
        if joining.is_some() {
            lock(&self.0.state).declare(binding.functions);
        }
        Ok(loaded)
    }

    /// The address of a variable, if it fits the Rust type `rust`.
    pub fn global(&self, name: &str, layout: Layout, rust: &str) -> Result<usize, Error> {
        let state = lock(&self.0.state);
        let variable = (state.variables.get(name))
            .ok_or_else(|| missing("namespace", "variable", name, "global"))?;
        variable.member.exports.variable(name, layout, rust)?;
        Ok(variable.member.find(name).0)
    }

    /// # Safety
    /// No thread is inside code that has been replaced, or will use a pointer into its module.
    pub unsafe fn collect(&self) {
        let replaced = lock(&self.0.state).take_replaced();
        // Their destructors may call into the namespace, so the lock has been released.
        replaced.into_iter().rev().for_each(drop);
    }
}

impl Drop for Linker {
    fn drop(&mut self) {
        // A destructor may call a lazy function, which adds a member.
        let mut finished = 0;
        loop {
            let members = lock(&self.0.state).members[finished..].to_vec();
            if members.is_empty() {
                return;
            }
            finished += members.len();
            members.iter().rev().for_each(|it| it.image.finish());
        }
    }
}

impl Shared {
    fn join(self: &Arc<Self>, module: &Module<'_>, mode: Mode<'_>) -> Result<(), Error> {
        let joining = lock(&self.joining);
        // It may have been replaced while it was being built.
        if let Mode::Lazy(name) = mode
            && let Body::Defined(_) = lock(&self.state).functions[name].body
        {
            return Ok(());
        }
        let mut binding = bind(self, module, mode)?;
        if let Mode::Lazy(name) = mode
            && !(binding.functions.iter()).any(|it| it.is_definition && it.name == name)
        {
            let problem = format!("it does not export a function `@{name}`");
            return Err(module_error(ErrorKind::Link, module, &problem));
        }
        let symbols = mem::take(&mut binding.symbols);
        let (image, exports) = self
            .engine
            .load_in_group(module, symbols, Some(self.group()))?;
        let mut state = lock(&self.state);
        self.has_pending
            .fetch_or(binding.awaits_constructors, Ordering::Release);
        let replaced = state.join(image, exports, binding);
        drop((state, joining, replaced));
        Ok(())
    }

    fn group(self: &Arc<Self>) -> Weak<dyn Group> {
        Arc::<Self>::downgrade(self)
    }

    #[inline]
    fn has_pending(&self) -> bool {
        self.has_pending.load(Ordering::Acquire)
    }
}

impl Group for Shared {
    fn table_changed(&self, handle: usize) {
        // A member that is still joining reads its table afterwards.
        let state = lock(&self.state);
        if let Some(member) = state.members.iter().rfind(|it| it.image.handle() == handle) {
            state.publish(member.exports.names());
        }
    }
}
