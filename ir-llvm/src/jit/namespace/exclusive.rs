//! A mutex that tells its own holder so, where a plain one would deadlock.

use std::sync::Mutex;
use std::thread::{self, ThreadId};

use crate::llvm::orc::lock;

#[derive(Default)]
pub(super) struct Exclusive<T> {
    value: Mutex<T>,
    holder: Mutex<Option<ThreadId>>,
}

impl<T> Exclusive<T> {
    pub(super) fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            holder: Mutex::new(None),
        }
    }

    /// Waits for other threads, and runs `work`. None if this thread is inside such a call already.
    pub(super) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        /// Clears the holder even if `work` panics.
        struct Clear<'a>(&'a Mutex<Option<ThreadId>>);
        impl Drop for Clear<'_> {
            fn drop(&mut self) {
                *lock(self.0) = None;
            }
        }
        let this_thread = Some(thread::current().id());
        if *lock(&self.holder) == this_thread {
            return None;
        }
        let mut value = lock(&self.value);
        *lock(&self.holder) = this_thread;
        let _clear = Clear(&self.holder);
        Some(work(&mut value))
    }
}
