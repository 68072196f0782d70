//! What `Jit::compile` returns.

use std::alloc::Layout;
use std::any::type_name;
use std::collections::HashMap;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::{Arc, Mutex, PoisonError};
use std::{fmt, ptr};

use ir_llvm::Exports;
use ir_llvm::jit::{Image, Linker, Slot};

use super::function::{Function, Signature, Target};
use crate::Error;
use crate::boundary::Table;

/// A compiled inkwell module, with globals of its own.
///
/// The machine code is freed when this and every [`Function`] taken from it have been dropped.
#[derive(Clone)]
pub struct Code(Arc<Loaded>);

pub(super) struct Loaded {
    table: Table,
    exports: Exports,
    /// By entry, the stubs of functions whose addresses were taken before the constructors had run.
    stubs: Mutex<HashMap<usize, Arc<Slot>>>,
    /// The namespace that it sees. It comes last, since the module's destructors may call into it.
    namespace: Option<Arc<Linker>>,
}

// A panic out of a call leaves the code and its globals usable.
impl UnwindSafe for Loaded {}
impl RefUnwindSafe for Loaded {}

impl Code {
    pub(super) fn new(image: Image, exports: Exports, namespace: Option<Arc<Linker>>) -> Self {
        Self(Arc::new(Loaded {
            // SAFETY: the image holds its table.
            table: unsafe { Table::new(image.table(), image) },
            exports,
            stubs: Mutex::default(),
            namespace,
        }))
    }

    /// The function called `name`, as the Rust type `F`, such as `fn(i32, *const u8) -> f64`.
    ///
    /// # Errors
    /// If the module exports no such function, or its IR type is not that of `F`.
    pub fn get<F: Signature>(&self, name: &str) -> Result<Function<F>, Error> {
        let (entry, address) = (self.0.exports).function(name, &F::ir_type(), type_name::<F>())?;
        let code = Arc::clone(&self.0);
        Ok(Function::new(Target::Code {
            code,
            entry,
            address,
        }))
    }

    /// The address of the variable called `name`, which is valid for as long as the code lives. This runs no
    /// constructor, and a `constant` must not be written.
    ///
    /// # Errors
    /// If the module exports no such variable, or it is thread-local, differs from `T` in size, or is less
    /// aligned.
    pub fn global<T>(&self, name: &str) -> Result<*mut T, Error> {
        let entry = (self.0.exports).variable(name, Layout::new::<T>(), type_name::<T>())?;
        // SAFETY: the exports describe the table.
        Ok(unsafe { self.0.table.address(entry) }.cast_mut().cast())
    }
}

impl Loaded {
    /// What an entry holds, once the constructors of the namespace and of the module have run.
    ///
    /// # Safety
    /// The index must be that of an entry, and those constructors must be sound to run.
    #[inline]
    pub(super) unsafe fn entry(&self, index: usize) -> *const () {
        // SAFETY: as the caller says.
        unsafe {
            if let Some(namespace) = self.namespace.as_ref().filter(|it| it.has_pending()) {
                namespace.construct();
            }
            self.table.entry(index)
        }
    }

    /// An address to call for an entry. Only `unsafe` code may run constructors, so while some are due, it
    /// is that of a stub which runs them.
    ///
    /// # Safety
    /// The index must be that of an entry.
    pub(super) unsafe fn address(self: &Arc<Self>, index: usize) -> *const () {
        let mut stubs = self.stubs.lock().unwrap_or_else(PoisonError::into_inner);
        if self.is_constructed() && !stubs.contains_key(&index) {
            // SAFETY: as the caller says.
            return unsafe { self.table.address(index) };
        }
        let code = Arc::downgrade(self);
        let resolve = move |slot: &Slot| {
            let code = code.upgrade().expect("code outlives its calls");
            // SAFETY: the index is an entry's, and whoever calls the stub vouches for the constructors.
            let target = unsafe { code.entry(index) }.expose_provenance();
            if code.is_constructed() {
                slot.set(target);
            }
            target
        };
        let slot = stubs.entry(index).or_insert_with(|| Slot::new(resolve));
        ptr::with_exposed_provenance(slot.address())
    }

    fn is_constructed(&self) -> bool {
        self.table.is_constructed() && !self.namespace.as_ref().is_some_and(|it| it.has_pending())
    }
}

impl fmt::Debug for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Code").field(&self.0.exports).finish()
    }
}
