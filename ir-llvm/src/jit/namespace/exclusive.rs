//! A mutex that refuses a thread where a plain one would deadlock.

use std::sync::{Arc, Mutex};
use std::thread::{self, ThreadId};

use crate::llvm::orc::lock;

/// The thread that holds one mutex.
type Holder = Arc<Mutex<Option<ThreadId>>>;

/// Each waiting thread, with the holder of the mutex that it waits for. These never form a cycle.
static WAITING: Mutex<Vec<(ThreadId, Holder)>> = Mutex::new(Vec::new());

#[derive(Default)]
pub(super) struct Exclusive<T> {
    value: Mutex<T>,
    holder: Holder,
}

impl<T> Exclusive<T> {
    pub(super) fn new(value: T) -> Self {
        Self {
            value: Mutex::new(value),
            holder: Holder::default(),
        }
    }

    /// Waits for other threads, and runs `work`. None if this thread holds the mutex already, or its holder
    /// is waiting for this thread, directly or through others.
    pub(super) fn with<R>(&self, work: impl FnOnce(&mut T) -> R) -> Option<R> {
        /// Clears the holder even if `work` panics.
        struct Clear<'a>(&'a Holder);
        impl Drop for Clear<'_> {
            fn drop(&mut self) {
                *lock(self.0) = None;
            }
        }
        let this_thread = thread::current().id();
        let mut waiting = lock(&WAITING);
        let mut next = *lock(&self.holder);
        while let Some(thread) = next {
            if thread == this_thread {
                return None;
            }
            let awaited = waiting.iter().find(|(waiter, _)| *waiter == thread);
            next = awaited.and_then(|(_, holder)| *lock(holder));
        }
        waiting.push((this_thread, Arc::clone(&self.holder)));
        drop(waiting);

        let mut value = lock(&self.value);
        lock(&WAITING).retain(|(waiter, _)| *waiter != this_thread);
        *lock(&self.holder) = Some(this_thread);
        let _clear = Clear(&self.holder);
        Some(work(&mut value))
    }
}
