//! The instance that a module's free functions call.

use std::sync::OnceLock;

use crate::{Blueprint, Jit};

/// A module's process-wide instance, which is compiled when it is first asked for.
pub struct Shared<C> {
    code: OnceLock<C>,
    /// Why it failed to compile. Another attempt would fail too, and might leak another thread.
    failure: OnceLock<String>,
    blueprint: fn() -> Blueprint<C>,
}

impl<C> Shared<C> {
    /// Compiles nothing yet.
    pub const fn new(blueprint: fn() -> Blueprint<C>) -> Self {
        Self {
            code: OnceLock::new(),
            failure: OnceLock::new(),
            blueprint,
        }
    }

    /// The instance.
    ///
    /// # Panics
    /// If the module fails to compile. Each later call gives the same reason, and compiles nothing.
    #[inline(always)]
    pub fn get(&self) -> &C {
        self.code.get_or_init(|| self.compile())
    }

    #[cold]
    fn compile(&self) -> C {
        let failure = match self.failure.get() {
            Some(failure) => failure,
            None => match Jit::global().and_then(|jit| (self.blueprint)().compile(&jit)) {
                Ok(code) => return code,
                Err(error) => self.failure.get_or_init(|| error.to_string()),
            },
        };
        panic!("{failure}")
    }
}
