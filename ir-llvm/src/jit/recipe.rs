//! Compiles a module of `ir!`.

use inkwell::context::Context;

use super::{Jit, Loaded};
use crate::Error;
use crate::boundary::Interface;
use crate::emit::{Recipe, Setting};

impl Recipe {
    /// Compiles the module for Rust to call, or finds it in the cache.
    pub fn compile(&self, interface: &Interface, jit: &Jit) -> Result<Loaded, Error> {
        let source = || [interface.key(), self.key()].concat();
        let load = jit.load(self.name(), interface.symbols(), source);
        load.cached_or(interface.entries.len(), || {
            let context = Context::create();
            let setting = Setting {
                target: Some((jit.triple(), jit.layout())),
                lines: jit.is_debug(),
            };
            let module = self.emit(&context, &setting)?;
            load.compile(&module, &interface.fit(&module)?)
        })
    }
}
