//! The identity of a loaded module, which its code passes to the runtime.

use std::mem;
use std::sync::{Arc, OnceLock, Weak};

use super::exit_handlers::ExitHandlers;
use crate::llvm::orc::Library;

/// Keeps a module mapped. Its address is the module's `__dso_handle`.
pub(super) struct Instance {
    pub(super) this: Weak<Self>,
    pub(super) exit_handlers: ExitHandlers,
    library: OnceLock<Library>,
}

impl Instance {
    pub(super) fn new() -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            exit_handlers: ExitHandlers::default(),
            library: OnceLock::new(),
        })
    }

    pub(super) fn own(&self, library: Library) {
        self.library.get_or_init(|| library);
    }

    /// Keeps the module mapped until the process ends.
    pub(super) fn leak(self: &Arc<Self>) {
        mem::forget(Arc::clone(self));
    }
}
