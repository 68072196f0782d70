//! One compiled copy of a module, as its wrappers see it.

use std::marker::PhantomData;
use std::panic::{RefUnwindSafe, UnwindSafe};

use ir_llvm::Loaded;

use super::lock::GlobalsLock;

/// The code inside the `Compiled` type `C`. The parameter keeps one module's wrappers from being pointed
/// at another's code.
pub struct Instance<C> {
    code: Loaded,
    lock: GlobalsLock,
    owner: PhantomData<fn(C) -> C>,
}

impl<C> Instance<C> {
    pub(crate) fn new(code: Loaded) -> Self {
        Self {
            code,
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
        unsafe { self.code.entry(index) }
    }

    /// Makes a call that no other thread's safe call on the module's mutable globals overlaps.
    #[inline]
    pub fn hold<R>(&self, call: impl FnOnce() -> R) -> R {
        self.lock.hold(call)
    }
}

// A panic out of a call leaves the code and its globals usable.
impl<C> UnwindSafe for Instance<C> {}
impl<C> RefUnwindSafe for Instance<C> {}
