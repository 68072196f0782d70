//! Modules that see each other.

use std::alloc::Layout;
use std::any::type_name;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::{fmt, ptr};

use ir_llvm::inkwell::context::Context;
use ir_llvm::inkwell::module::Module;
use ir_llvm::jit::Linker;

use super::function::Target;
use crate::boundary::on_fault;
use crate::{Code, Error, Function, Jit, Signature};

/// Modules that call each other's functions and share each other's variables. [`Jit::namespace`] makes one.
///
/// Clones share the namespace. It is freed with the last clone, [`Function`] and [`Code`]. A method that
/// fails leaves it as it was, and no safe method runs any of its code.
///
/// ```
/// use ir_runtime::{Jit, inkwell::context::Context, ir};
///
/// ir! {
///     mod answer(n: i32) {
///         define i32 @answer() { ret i32 #n }
///     }
/// }
///
/// let (context, names) = (Context::create(), Jit::new()?.namespace());
/// names.add(answer::module(1).build(&context)?)?;
/// let function = names.get::<fn() -> i32>("answer")?;
/// names.replace(answer::module(42).build(&context)?)?;
/// assert_eq!(unsafe { function.call() }, 42);
/// # Ok::<(), ir_runtime::Error>(())
/// ```
#[derive(Clone)]
pub struct Namespace(Arc<Linker>);

// A panic out of a call or a closure leaves the namespace usable.
impl UnwindSafe for Namespace {}
impl RefUnwindSafe for Namespace {}

impl Namespace {
    pub(super) fn new(jit: &Jit) -> Self {
        let on_fault = on_fault as *const () as usize;
        Self(Arc::new(Linker::new(Arc::clone(&jit.0), on_fault)))
    }

    /// Compiles a module. Its declarations are looked up here first, and its exports are added.
    ///
    /// # Errors
    /// As for [`Jit::compile`], and if it defines a name that is here already, or declares one with another
    /// type or calling convention.
    pub fn add(&self, module: Module<'_>) -> Result<(), Error> {
        self.0.add(&module)
    }

    /// As [`add`](Self::add), but the module's functions take over from those of the same names, for old
    /// callers too. A variable that is here already keeps its address and its value.
    ///
    /// Other threads may be running the old code, which stays until [`collect`](Self::collect).
    ///
    /// # Errors
    /// As for `add`, and if a replacement has another type or calling convention, or is a constant.
    pub fn replace(&self, module: Module<'_>) -> Result<(), Error> {
        self.0.replace(&module)
    }

    /// Declares a function. On its first call, `build` returns a module that defines it, which is added.
    ///
    /// If that fails, the call panics with the error, and the next call tries again.
    ///
    /// # Errors
    /// If the name is here already.
    pub fn lazy(
        &self,
        name: &str,
        build: impl FnMut(&Context) -> Result<Module<'_>, Error> + Send + 'static,
    ) -> Result<(), Error> {
        self.0.lazy(name, build)
    }

    /// Compiles a module that sees the namespace and adds nothing to it. It is freed when it is dropped.
    ///
    /// # Errors
    /// As for [`Jit::compile`], and if it declares a name with another type or calling convention.
    pub fn compile(&self, module: Module<'_>) -> Result<Code, Error> {
        let (image, exports) = self.0.compile(&module)?;
        Ok(Code::new(image, exports, Some(Arc::clone(&self.0))))
    }

    /// The function called `name`, as the Rust type `F`. It follows replacements.
    ///
    /// # Errors
    /// As for [`Code::get`]. The type of a lazy function is checked by the first call, which panics if it differs.
    pub fn get<F: Signature>(&self, name: &str) -> Result<Function<F>, Error> {
        let callee = self.0.get(name, F::ir_type(), type_name::<F>())?;
        Ok(Function::new(Target::Namespace(Arc::new(callee))))
    }

    /// The address of the variable called `name`, which is valid for as long as the namespace lives.
    ///
    /// # Errors
    /// As for [`Code::global`].
    pub fn global<T>(&self, name: &str) -> Result<*mut T, Error> {
        let address = self.0.global(name, Layout::new::<T>(), type_name::<T>())?;
        Ok(ptr::with_exposed_provenance_mut(address))
    }

    /// Frees each module whose functions have all been replaced, after running its destructors. One that
    /// added a variable stays.
    ///
    /// # Safety
    /// No thread may be inside a call that began before the last of those replacements, and nothing may later
    /// use a pointer to a `private` or `internal` function or variable of such a module.
    pub unsafe fn collect(&self) {
        // SAFETY: as the caller says.
        unsafe { self.0.collect() }
    }
}

impl fmt::Debug for Namespace {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Namespace").finish_non_exhaustive()
    }
}
