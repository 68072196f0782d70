//! The Rust side of a module, once it has been paired with the IR.

use ir_front::safety::{Borrow, RustSide, Verdict};
use ir_front::source;
use ir_model::GlobalId;
use ir_model::hash::Map;
use ir_model::interface::{Entry, Interface};
use proc_macro2::Ident;

use super::borrow::PlainBorrow;
use super::form::{Form, Forms};
use super::import::Import;
use super::signature::{Claim, Signature};
use super::variable::Static;

/// The Rust side of a module.
#[derive(Default)]
pub struct Bindings {
    pub wrappers: Vec<Wrapper>,
    pub hosts: Vec<Host>,
    pub statics: Vec<Static>,
    /// The `use`s that are only imports.
    pub imports: Vec<Import>,
    /// The absolute path of each included file.
    pub files: Vec<String>,
    /// The functions that the proof gives a verdict on.
    pub proved: Vec<String>,
}

/// A Rust function that calls an IR function.
pub struct Wrapper {
    pub name: Ident,
    pub signature: Option<Signature>,
    /// None after a mistake.
    pub callee: Option<Callee>,
    pub verdict: Verdict,
}

/// The IR function behind a wrapper.
pub struct Callee {
    pub id: GlobalId,
    pub name: String,
    pub text: source::Span,
    pub forms: Forms,
    /// The name of each IR parameter, if it has one.
    pub param_names: Vec<Option<String>>,
    /// How each Rust parameter is passed.
    pub passing: Vec<Passing>,
    /// What the proof assumes of each reference to a type that only rustc knows, such as a struct.
    pub opaque_borrows: Vec<Borrow>,
}

/// The IR parameters that take one Rust parameter.
#[derive(Clone, Copy)]
pub struct Passing {
    pub index: usize,
    /// A slice also takes the next IR parameter, for its length.
    pub is_slice: bool,
}

/// A Rust function behind a `declare`.
pub struct Host {
    pub id: GlobalId,
    pub name: String,
    pub import: Import,
    pub forms: Forms,
    /// Whether a safe wrapper reaches it, so that the proof counts on it being safe.
    pub must_be_safe: bool,
    /// Whether the IR that calls it may hold the lock on the mutable globals.
    pub may_hold_lock: bool,
}

impl Bindings {
    /// The names of what Rust calls, and of what it provides.
    pub fn interface(&self) -> Interface {
        let functions = self.hosts.iter().map(|host| &host.name);
        let statics = self.statics.iter().map(|item| &item.name);
        Interface {
            entries: self.wrappers.iter().filter_map(Wrapper::entry).collect(),
            proved: self.proved.clone(),
            hosts: functions.chain(statics).cloned().collect(),
        }
    }

    /// For each function, the facts that all its wrappers share.
    pub fn common<T: Clone + PartialEq>(
        &self,
        facts: fn(&Wrapper) -> Vec<T>,
    ) -> Map<GlobalId, Vec<T>> {
        let mut common = Map::<_, Vec<T>>::default();
        for wrapper in &self.wrappers {
            if let Some(callee) = &wrapper.callee {
                let own = facts(wrapper);
                let shared = common.entry(callee.id).or_insert_with(|| own.clone());
                shared.retain(|fact| own.contains(fact));
            }
        }
        common
    }

    /// What the wrappers guarantee to the proof.
    pub fn rust_side(&self) -> RustSide {
        let borrows = self.common(Wrapper::borrows);
        let hosts = self.hosts.iter().map(|host| host.id).collect();
        RustSide { borrows, hosts }
    }
}

impl Wrapper {
    /// A wrapper that counts as safe until the proof has run, so that a stub fits any call.
    pub fn new(name: Ident, signature: Option<Signature>, callee: Option<Callee>) -> Self {
        Self {
            name,
            signature,
            callee,
            verdict: Verdict::default(),
        }
    }

    /// What its signature says, or without one, what the proof found.
    pub fn claim(&self) -> Claim {
        match &self.signature {
            Some(signature) => signature.claim,
            None if self.verdict.is_safe() => Claim::Safe,
            None => Claim::Unsafe,
        }
    }

    fn entry(&self) -> Option<Entry> {
        let callee = self.callee.as_ref()?;
        // A lone pointer has nothing to alias, and may then do without an adapter.
        let params = callee.forms.params.iter();
        let pointers = params.filter(|&form| *form == Form::Pointer).count();
        let borrows = self.borrows().into_iter();
        let exclusive = borrows
            .filter(|borrow| pointers > 1 && borrow.mutable)
            .map(|borrow| borrow.param as u32)
            .collect();
        let name = callee.name.clone();
        Some(Entry { name, exclusive })
    }

    /// Its references and slices of plain data.
    pub fn borrows(&self) -> Vec<Borrow> {
        let (Some(signature), Some(callee)) = (&self.signature, &self.callee) else {
            return Vec::new();
        };
        (signature.params.iter().zip(&callee.passing))
            .filter_map(|((_, ty), to)| callee.plain_borrow(ty, to.index)?.describe(to.index))
            .chain(callee.opaque_borrows.iter().copied())
            .collect()
    }
}

impl Callee {
    /// What a Rust parameter borrows, if it is plain data and the IR has a pointer for it.
    pub fn plain_borrow(&self, ty: &syn::Type, index: usize) -> Option<PlainBorrow> {
        PlainBorrow::of(ty).filter(|_| self.forms.params[index] == Form::Pointer)
    }
}
