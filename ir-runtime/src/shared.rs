//! The instance that a module's free functions call.

use std::sync::OnceLock;

use crate::boundary::Instance;
use crate::{Blueprint, Jit};

/// A module's process-wide instance, which is compiled when it is first asked for.
pub struct Shared<C> {
    code: OnceLock<C>,
    blueprint: fn() -> Blueprint<C>,
}

impl<C> Shared<C> {
    /// Compiles nothing yet.
    pub const fn new(blueprint: fn() -> Blueprint<C>) -> Self {
        Self {
            code: OnceLock::new(),
            blueprint,
        }
    }

    /// The instance.
    ///
    /// # Panics
    /// If the module fails to compile. Unlike with a `LazyLock`, each call then gives the reason.
    #[inline(always)]
    pub fn get(&self) -> &C {
        self.code.get_or_init(|| {
            let compiled = Jit::new().and_then(|jit| (self.blueprint)().compile(&jit));
            compiled.unwrap_or_else(|error| panic!("{error}"))
        })
    }
}

/// What a call without `mod` compiles to.
pub struct Bare(pub Instance<Bare>);
