//! The addresses of a compiled module's functions, and the running of its constructors.

use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::atomic::{AtomicPtr, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};
use std::thread::{self, ThreadId};

/// A compiled module, however it got into the process.
pub struct Table {
    /// The constructor or null, and then each entry. A second tier replaces the entries.
    slots: *const *const (),
    /// Complete from the start if there is no constructor.
    constructed: Once,
    /// The thread that is running the constructors.
    constructing: Mutex<Option<ThreadId>>,
    _owner: Box<dyn Send + Sync>,
}

// SAFETY: entries are read and written atomically, and the constructor is only read.
unsafe impl Send for Table {}
// SAFETY: as above.
unsafe impl Sync for Table {}
// A panic out of a call leaves the code and its globals usable.
impl UnwindSafe for Table {}
impl RefUnwindSafe for Table {}

impl Table {
    /// # Safety
    /// `slots` is the table of a compiled module, which stays in memory for as long as `owner` lives.
    pub unsafe fn new(slots: *const *const (), owner: impl Send + Sync + 'static) -> Self {
        let constructed = Once::new();
        // SAFETY: every table has the constructor's slot.
        if unsafe { *slots }.is_null() {
            constructed.call_once(|| {});
        }
        Self {
            slots,
            constructed,
            constructing: Mutex::new(None),
            _owner: Box::new(owner),
        }
    }

    /// The address of an entry, once the module's constructors have run.
    ///
    /// # Safety
    /// The index must be that of an entry. The module's constructors, and its destructors later on,
    /// must be sound to run.
    #[inline(always)]
    pub unsafe fn entry(&self, index: usize) -> *const () {
        // SAFETY: as the caller says.
        unsafe {
            match self.constructed.is_completed() {
                true => self.address(index),
                false => self.construct(index),
            }
        }
    }

    /// What an entry holds, whether or not the constructors have run.
    ///
    /// # Safety
    /// The index must be that of an entry.
    #[inline(always)]
    pub unsafe fn address(&self, index: usize) -> *const () {
        // SAFETY: as the caller says.
        unsafe { (*self.slots.add(1 + index).cast::<AtomicPtr<()>>()).load(Ordering::Acquire) }
    }

    /// Whether the constructors have run.
    pub fn is_constructed(&self) -> bool {
        self.constructed.is_completed()
    }

    /// Runs the constructors if no thread has, or waits for the thread that does. A call from within a
    /// constructor does not wait. It gives the entry so that the caller need not keep `self` in a register.
    ///
    /// # Safety
    /// As for [`entry`](Self::entry).
    #[cold]
    unsafe fn construct(&self, index: usize) -> *const () {
        /// Clears the thread even if a constructor panics, so that later calls meet the poisoned `Once`.
        struct Clear<'a>(&'a Table);
        impl Drop for Clear<'_> {
            fn drop(&mut self) {
                *self.0.constructing() = None;
            }
        }
        let this_thread = Some(thread::current().id());
        if *self.constructing() != this_thread {
            self.constructed.call_once(|| {
                *self.constructing() = this_thread;
                let _clear = Clear(self);
                // SAFETY: the slot is not null, and the caller vouches for the constructors.
                unsafe { (*self.slots.cast::<unsafe extern "C-unwind" fn()>())() }
            });
        }
        // SAFETY: as the caller says.
        unsafe { self.address(index) }
    }

    fn constructing(&self) -> MutexGuard<'_, Option<ThreadId>> {
        (self.constructing.lock()).unwrap_or_else(PoisonError::into_inner)
    }
}
