//! What a namespace holds.

use std::collections::VecDeque;
use std::mem;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Weak};

use inkwell::context::Context;
use inkwell::module::Module;
use ir_model::hash::{Map, Set};

use super::bind::{Binding, BoundFunction};
use super::exclusive::Exclusive;
use super::signature::Signature;
use crate::Error;
use crate::boundary::{Export, Exports, Kind};
use crate::jit::{Image, Slot};
use crate::sort;

pub(super) type Lazy = Exclusive<Box<dyn FnMut(&Context) -> Result<Module<'_>, Error> + Send>>;

#[derive(Default)]
pub(super) struct State {
    pub(super) functions: Map<String, Function>,
    pub(super) variables: Map<String, Variable>,
    /// Oldest first.
    pub(super) members: Vec<Arc<Member>>,
    /// The members whose constructors have not started, oldest first.
    pub(super) pending: VecDeque<Weak<Member>>,
}

/// A module that has joined.
pub(super) struct Member {
    pub(super) image: Image,
    pub(super) exports: Exports,
    /// Whether it added any name to the namespace. If not, nothing can replace it.
    has_names: bool,
    /// Whether its constructors and those of all earlier members have run.
    pub(super) is_ready: AtomicBool,
}

pub(super) struct Function {
    pub(super) targets: Targets,
    /// None for a lazy function that no module has declared.
    pub(super) signature: Option<Signature>,
    pub(super) body: Body,
}

/// Where calls of a function go, from IR and from Rust. Callers read these without a lock.
#[derive(Clone)]
pub(super) struct Targets {
    pub(super) slot: Arc<Slot>,
    /// What Rust calls, which may be an adapter. It is 0 while there is no code that may run.
    pub(super) entry: Arc<AtomicUsize>,
}

#[derive(Clone)]
pub(super) enum Body {
    Lazy(Arc<Lazy>),
    Defined(Arc<Member>),
}

pub(super) struct Variable {
    pub(super) member: Arc<Member>,
    pub(super) signature: Signature,
    pub(super) is_constant: bool,
}

impl Member {
    /// The address of one of its exports.
    pub(super) fn find(&self, name: &str) -> (usize, &Export) {
        let export = self.exports.get(name).expect("the member exports it");
        // SAFETY: the exports describe the image's table.
        (unsafe { self.image.entry(export.address) }, export)
    }

    /// What Rust calls for one of its functions, or 0 if Rust cannot.
    pub(super) fn entry(&self, name: &str) -> usize {
        match self.find(name).1.kind {
            Kind::Function {
                call: Ok((_, entry)),
                ..
            } => {
                // SAFETY: the exports describe the image's table.
                unsafe { self.image.entry(entry) }
            }
            _ => 0,
        }
    }
}

impl State {
    /// Notes the types and the stubs of the functions that a module only declares.
    pub(super) fn declare(&mut self, functions: impl IntoIterator<Item = BoundFunction>) {
        for bound in functions {
            bound.new_stub.map(|stub| bound.targets.slot.install(stub));
            let function = self.functions.get_mut(&bound.name);
            function.expect("only known names are bound").signature = Some(bound.signature);
        }
    }

    /// Adds a module. Gives the bodies that it replaces, which must be dropped without any lock, as a
    /// lazy one holds the user's values.
    pub(super) fn join(&mut self, image: Image, exports: Exports, binding: Binding) -> Vec<Body> {
        let has_names =
            !binding.variables.is_empty() || binding.functions.iter().any(|it| it.is_definition);
        let is_ready = AtomicBool::new(!binding.awaits_constructors);
        let member = Arc::new(Member {
            image,
            exports,
            has_names,
            is_ready,
        });
        for (name, signature, is_constant) in binding.variables {
            let member = Arc::clone(&member);
            self.variables.insert(
                name,
                Variable {
                    member,
                    signature,
                    is_constant,
                },
            );
        }
        let (mut replaced, mut new_names) = (Vec::new(), Vec::new());
        for bound in binding.functions.iter().filter(|it| it.is_definition) {
            let body = Body::Defined(Arc::clone(&member));
            if let Some(function) = self.functions.get_mut(&bound.name) {
                replaced.push(mem::replace(&mut function.body, body));
            } else {
                let (targets, signature) = (bound.targets.clone(), None);
                self.functions.insert(
                    bound.name.clone(),
                    Function {
                        targets,
                        signature,
                        body,
                    },
                );
            }
            new_names.push(bound.name.clone());
        }
        self.declare(binding.functions);
        // A running thread may enter the module as soon as one slot leads there, so empty slots go first.
        sort::by_key(&mut new_names, |name| {
            self.functions[name].targets.slot.is_set()
        });
        self.publish(&new_names);
        self.pending
            .extend(binding.awaits_constructors.then(|| Arc::downgrade(&member)));
        self.members.push(member);
        replaced
    }

    /// Points the slots of these names at their current code, or at their stubs if that may not run yet.
    pub(super) fn publish<'a>(&self, names: impl IntoIterator<Item = &'a String>) {
        for name in names {
            if let Some(Function {
                targets,
                body: Body::Defined(member),
                ..
            }) = self.functions.get(name)
            {
                let (target, entry) = match member.is_ready.load(Ordering::Acquire) {
                    true => (member.find(name).0, member.entry(name)),
                    false => (
                        targets
                            .slot
                            .stub()
                            .expect("a function that waits has a stub"),
                        0,
                    ),
                };
                targets.slot.set(target);
                targets.entry.store(entry, Ordering::Release);
            }
        }
    }

    /// Takes out the members that no name refers to any more.
    pub(super) fn take_replaced(&mut self) -> Vec<Arc<Member>> {
        let is_replaced =
            |member: &mut Arc<Member>| member.has_names && Arc::strong_count(member) == 1;
        let replaced: Vec<_> = self.members.extract_if(.., is_replaced).collect();
        let gone: Set<_> = replaced.iter().map(Arc::as_ptr).collect();
        self.pending
            .retain(|member| !gone.contains(&member.as_ptr()));
        replaced
    }
}
