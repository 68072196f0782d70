//! One compiled copy of a module, as its wrappers see it.

use std::marker::PhantomData;

use super::Table;
use super::lock::GlobalsLock;

/// The code inside the `Compiled` type `C`. The parameter keeps one module's wrappers from being pointed
/// at another's code.
pub struct Instance<C> {
    table: Table,
    lock: GlobalsLock,
    owner: PhantomData<fn(C) -> C>,
}

/// What a call without `mod` compiles to.
pub struct Bare(pub Instance<Bare>);

impl<C> Instance<C> {
    /// # Safety
    /// `C`'s safe methods must be sound on this table.
    pub unsafe fn new(table: Table) -> Self {
        Self {
            table,
            lock: GlobalsLock::default(),
            owner: PhantomData,
        }
    }

    /// The address of an entry, once the module's constructors have run.
    ///
    /// # Safety
    /// The index must be that of an entry, and the constructors must be sound to run.
    #[inline(always)]
    pub unsafe fn entry(&self, index: usize) -> *const () {
        // SAFETY: as the caller says.
        unsafe { self.table.entry(index) }
    }

    /// Makes a call that no other thread's safe call on the module's mutable globals overlaps.
    #[inline]
    pub fn hold<R>(&self, call: impl FnOnce() -> R) -> R {
        self.lock.hold(call)
    }
}
