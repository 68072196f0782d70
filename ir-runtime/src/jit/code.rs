//! What `Jit::compile` returns.

use std::fmt;
use std::sync::Arc;

use ir_llvm::Exports;
use ir_llvm::jit::Image;

use super::function::{Function, Signature};
use crate::Error;
use crate::boundary::Table;

/// A compiled inkwell module, with globals of its own.
///
/// The machine code is freed when this and every [`Function`] taken from it have been dropped.
#[derive(Clone)]
pub struct Code {
    table: Arc<Table>,
    exports: Arc<Exports>,
}

impl Code {
    pub(super) fn new(image: Image, exports: Exports) -> Self {
        Self {
            // SAFETY: the image holds its table.
            table: Arc::new(unsafe { Table::new(image.table(), image) }),
            exports: Arc::new(exports),
        }
    }

    /// The function called `name`, as the Rust type `F`, such as `fn(i32, *const u8) -> f64`.
    ///
    /// # Errors
    /// If the module exports no such function, or its IR type is not that of `F`.
    pub fn get<F: Signature>(&self, name: &str) -> Result<Function<F>, Error> {
        let entry = (self.exports).find(name, &F::ir_type(), std::any::type_name::<F>())?;
        Ok(Function::new(Arc::clone(&self.table), entry))
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Code").field(&self.exports).finish()
    }
}
