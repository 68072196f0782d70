//! The way into a namespace's function: builds it if it is lazy, and runs the constructors that are due.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use inkwell::context::Context;

use super::state::{Body, Member, Targets};
use super::{Linker, Mode, Shared};
use crate::Error;
use crate::boundary::missing;
use crate::jit::Slot;
use crate::llvm::orc::lock;

/// A function of a namespace, as Rust calls it. It keeps the namespace alive.
pub struct Callee {
    targets: Targets,
    /// Whether its type is known to be the wanted one. That of a lazy function is not, until it is built.
    is_checked: AtomicBool,
    name: String,
    /// The wanted type, as IR spells it.
    ir_type: String,
    rust_type: &'static str,
    linker: Arc<Linker>,
}

impl Linker {
    /// The function `name`, if it has this type.
    ///
    /// # Errors
    /// If it is missing, or is defined with another type.
    pub fn get(
        self: &Arc<Self>,
        name: &str,
        ir_type: String,
        rust_type: &'static str,
    ) -> Result<Callee, Error> {
        let state = lock(&self.0.state);
        let function = (state.functions.get(name))
            .ok_or_else(|| missing("namespace", "function", name, "get"))?;
        if let Body::Defined(member) = &function.body {
            member.exports.function(name, &ir_type, rust_type)?;
        }
        Ok(Callee {
            targets: function.targets.clone(),
            is_checked: AtomicBool::new(matches!(function.body, Body::Defined(_))),
            name: name.to_owned(),
            ir_type,
            rust_type,
            linker: Arc::clone(self),
        })
    }

    /// Whether some constructors have yet to finish.
    #[inline]
    pub fn has_pending(&self) -> bool {
        self.0.has_pending()
    }

    /// Runs those constructors, or waits for the thread that does.
    ///
    /// # Safety
    /// The constructors of all the namespace's modules, and their destructors later on, must be sound to run.
    #[cold]
    pub unsafe fn construct(&self) {
        // SAFETY: as the caller says.
        unsafe { self.0.construct_all() };
    }
}

impl Callee {
    /// The code to call, in Rust's convention.
    ///
    /// # Safety
    /// As for [`Linker::construct`].
    ///
    /// # Panics
    /// If the function is lazy, and fails to build or has another type.
    #[inline]
    pub unsafe fn entry(&self) -> usize {
        match self.targets.entry.load(Ordering::Acquire) {
            entry @ 1..
                if self.is_checked.load(Ordering::Relaxed) && !self.linker.has_pending() =>
            {
                entry
            }
            // SAFETY: as the caller says.
            _ => unsafe { self.resolve() },
        }
    }

    /// The address of its stub.
    pub fn address(&self) -> usize {
        self.targets.slot.stub().unwrap_or_else(|| {
            // A module that is joining may be about to give the slot a stub.
            let _joining = lock(&self.linker.0.joining);
            self.targets.slot.address()
        })
    }

    /// # Safety
    /// As for [`entry`](Self::entry).
    #[cold]
    unsafe fn resolve(&self) -> usize {
        // SAFETY: as the caller says.
        let member = unsafe { self.linker.0.resolve(&self.name) };
        if let Err(error) = member
            .exports
            .function(&self.name, &self.ir_type, self.rust_type)
        {
            panic!("{error}");
        }
        self.is_checked.store(true, Ordering::Relaxed);
        member.entry(&self.name)
    }
}

impl Shared {
    pub(super) fn new_targets(self: &Arc<Self>, name: &str) -> Targets {
        let (shared, name) = (Arc::downgrade(self), name.to_owned());
        let slot = Slot::new(move |_| {
            let shared = shared.upgrade().expect("a namespace outlives its calls");
            // SAFETY: only a stub gets here, and whoever called that vouched for the namespace's code.
            unsafe { shared.resolve(&name) }.find(&name).0
        });
        Targets {
            slot,
            entry: Arc::default(),
        }
    }

    /// The member that defines a function, once this thread may run its code.
    ///
    /// # Safety
    /// As for [`Linker::construct`].
    unsafe fn resolve(self: &Arc<Self>, name: &str) -> Arc<Member> {
        let body = || lock(&self.state).functions[name].body.clone();
        let member = loop {
            match body() {
                Body::Defined(member) => break member,
                Body::Lazy(lazy) => {
                    let built = lazy.with(|build| match body() {
                        Body::Lazy(_) => self.join(&build(&Context::create())?, Mode::Lazy(name)),
                        Body::Defined(_) => Ok(()),
                    });
                    match built {
                        Some(Ok(())) => {}
                        Some(Err(error)) => {
                            panic!("the lazy function `@{name}` cannot be compiled: {error}")
                        }
                        None => panic!(
                            "the lazy function `@{name}` is needed by the closure that builds it"
                        ),
                    }
                }
            }
        };
        // SAFETY: as the caller says.
        if !unsafe { self.construct_all() } {
            // A constructor is waiting for this call, which therefore cannot wait for it or those after it.
            let mut state = lock(&self.state);
            let position = state
                .pending
                .iter()
                .position(|it| it.as_ptr() == Arc::as_ptr(&member));
            let is_pending = position.and_then(|at| state.pending.remove(at)).is_some();
            drop(state);
            if is_pending {
                // SAFETY: as the caller says.
                unsafe { self.construct(&member) };
            }
            return member;
        }
        assert!(
            member.is_ready.load(Ordering::Acquire),
            "`@{name}` cannot run, because a constructor of its module has panicked"
        );
        member
    }

    /// Runs the pending constructors in order, or waits for the thread that does. False if this thread is
    /// inside one, or that thread is waiting for this one.
    ///
    /// # Safety
    /// As for [`Linker::construct`].
    unsafe fn construct_all(&self) -> bool {
        let next = || {
            let mut state = lock(&self.state);
            let next = state.pending.pop_front().and_then(|it| it.upgrade());
            self.has_pending.store(next.is_some(), Ordering::Release);
            next
        };
        let run = |(): &mut ()| {
            while let Some(member) = next() {
                // SAFETY: as the caller says.
                unsafe { self.construct(&member) };
            }
        };
        self.constructing.with(run).is_some()
    }

    /// # Safety
    /// As for [`Linker::construct`].
    unsafe fn construct(&self, member: &Member) {
        // SAFETY: a table starts with its constructor or null, which the caller vouches for.
        unsafe {
            if let Some(constructor) = *member
                .image
                .table()
                .cast::<Option<unsafe extern "C-unwind" fn()>>()
            {
                constructor();
            }
        }
        member.is_ready.store(true, Ordering::Release);
        lock(&self.state).publish(member.exports.names());
    }
}
