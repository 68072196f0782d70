//! What `Jit::compile` returns.

use std::fmt;
use std::sync::Arc;

use super::exports::Exports;
use super::function::{Function, Signature};
use super::loaded::Loaded;
use crate::Error;

/// A compiled inkwell module, with globals of its own.
///
/// The machine code is freed when this and every [`Function`] taken from it have been dropped.
#[derive(Clone)]
pub struct Code {
    loaded: Arc<Loaded>,
    exports: Arc<Exports>,
}

impl Code {
    pub(super) fn new(loaded: Loaded, exports: Exports) -> Self {
        Self {
            loaded: Arc::new(loaded),
            exports: Arc::new(exports),
        }
    }

    /// The function called `name`, as the Rust type `F`, such as `fn(i32, *const u8) -> f64`.
    ///
    /// # Errors
    /// If the module exports no such function, or its IR type is not that of `F`.
    pub fn get<F: Signature>(&self, name: &str) -> Result<Function<F>, Error> {
        let entry =
            self.exports
                .find(name, F::RESULT, F::PARAMETERS, std::any::type_name::<F>())?;
        Ok(Function::new(Arc::clone(&self.loaded), entry))
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Code").field(&self.exports.names()).finish()
    }
}
