//! A module that has been checked, and has yet to be built.

use std::fmt;
use std::path::Path;

use ir_llvm::Interface;
use ir_llvm::emit::Recipe;
use ir_llvm::inkwell::context::Context;
use ir_llvm::inkwell::module::Module;

use crate::boundary::{Instance, OnFault, Table};
use crate::{Error, Format, Jit, Opt, Output};

/// An `ir!` module with its parameters filled in, as its `module()` function returns it.
///
/// It can be built into an inkwell [`Module`], compiled to the module's `Compiled` type `C`, or written to
/// a file, any number of times.
///
/// ```
/// use ir_runtime::{Jit, inkwell::context::Context, ir};
///
/// ir! {
///     mod maths {
///         define i32 @twice(i32 %x) {
///             %r = add i32 %x, %x
///             ret i32 %r
///         }
///     }
/// }
///
/// let context = Context::create();
/// assert!(maths::module().build(&context)?.get_function("twice").is_some());
/// assert_eq!(maths::module().compile(&Jit::new()?)?.twice(21), 42);
/// # Ok::<(), ir_runtime::Error>(())
/// ```
#[must_use = "a blueprint does nothing until it is built, compiled or written"]
pub struct Blueprint<C> {
    recipe: Recipe,
    interface: Interface,
    /// Gives the address of each of the interface's hosts.
    hosts: fn() -> Vec<usize>,
    on_fault: OnFault,
    wrap: fn(Instance<C>) -> C,
}

impl<C> Blueprint<C> {
    /// # Safety
    /// The interface and the hosts must fit the recipe's module, and `C`'s safe methods must be sound on it.
    #[doc(hidden)]
    pub unsafe fn new(
        recipe: Recipe,
        interface: Interface,
        hosts: fn() -> Vec<usize>,
        on_fault: OnFault,
        wrap: fn(Instance<C>) -> C,
    ) -> Self {
        Self {
            recipe,
            interface,
            hosts,
            on_fault,
            wrap,
        }
    }

    /// Builds the module as it is written, with no triple, layout or adapter added, and verifies it.
    ///
    /// A `#[checked]` module has its guards, which trap rather than panic.
    ///
    /// # Errors
    /// If a spliced value does not fit, or LLVM refuses the module.
    pub fn build<'ctx>(&self, context: &'ctx Context) -> Result<Module<'ctx>, Error> {
        self.recipe.build(context)
    }

    /// Compiles a copy of the module that has its own globals. None of its code runs yet.
    ///
    /// # Errors
    /// As for [`build`](Self::build), and if a symbol is missing or the host cannot run the code.
    pub fn compile(&self, jit: &Jit) -> Result<C, Error> {
        let (hosts, on_fault) = ((self.hosts)(), self.on_fault as usize);
        let image = (jit.0).load_recipe(&self.recipe, &self.interface, &hosts, on_fault)?;
        // SAFETY: the image holds its table, which the caller of `new` said that `C` fits.
        Ok((self.wrap)(unsafe {
            Instance::new(Table::new(image.table(), image))
        }))
    }

    /// Adds the module's functions and variables to `module`, where fragments can use them by name and
    /// LLVM can inline them. [`Jit::compile`] finds the Rust functions that they call. Linking the same
    /// module in again does nothing.
    ///
    /// # Errors
    /// As for [`build`](Self::build), and if `module` already defines one of the names or declares it
    /// with another type.
    pub fn link_into(&self, module: &Module<'_>) -> Result<(), Error> {
        let (hosts, on_fault) = ((self.hosts)(), self.on_fault as usize);
        (self.recipe).link_into(module, &self.interface, &hosts, on_fault)
    }

    /// The module as an [`Output`], which has every option for files and pictures.
    pub fn output<'a>(&self) -> Output<'a> {
        self.recipe.output()
    }

    /// Writes a file in the format that its extension names.
    ///
    /// # Errors
    /// As for [`Output::write`].
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        self.output().write(path)
    }

    /// The module in a textual format.
    ///
    /// # Errors
    /// As for [`Output::text`].
    pub fn text(&self, format: Format) -> Result<String, Error> {
        self.output().text(format)
    }

    /// The module in any format.
    ///
    /// # Errors
    /// As for [`Output::bytes`].
    pub fn bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        self.output().bytes(format)
    }

    /// Output for another machine; see [`Output::target`].
    pub fn target<'a>(&self, triple: &str) -> Output<'a> {
        self.output().target(triple)
    }

    /// Output after optimisation; see [`Output::opt`].
    pub fn opt<'a>(&self, opt: Opt) -> Output<'a> {
        self.output().opt(opt)
    }

    /// Output of this module and another as one; see [`Output::link`].
    pub fn link<'a>(&self, other: impl Into<Output<'a>>) -> Output<'a> {
        self.output().link(other)
    }
}

impl<C> From<Blueprint<C>> for Output<'_> {
    fn from(blueprint: Blueprint<C>) -> Self {
        blueprint.output()
    }
}

impl<C> Clone for Blueprint<C> {
    fn clone(&self) -> Self {
        Self {
            recipe: self.recipe.clone(),
            interface: self.interface.clone(),
            ..*self
        }
    }
}

impl<C> fmt::Debug for Blueprint<C> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let functions: Vec<_> = self
            .interface
            .entries
            .iter()
            .map(|entry| &entry.name)
            .collect();
        f.debug_struct("Blueprint")
            .field("functions", &functions)
            .finish_non_exhaustive()
    }
}
