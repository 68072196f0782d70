//! The `Jit` and its builder.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use inkwell::module::Module;

use super::cache;
use super::code::Code;
use super::exports::Exports;
use super::host::Host;
use super::load::Load;
use super::lower::missing_feature_symbol;
use super::options::{Options, Symbols};
use crate::Error;
use crate::codegen::{Opt, Snapshot, verify};

/// Compiles modules to machine code for this CPU.
///
/// It is cheap to create and to clone, and any number of threads can compile with it at once.
/// Compiled code does not depend on it, nor on the module's context.
///
/// ```
/// use ir_runtime::Jit;
/// use ir_runtime::inkwell::{context::Context, memory_buffer::MemoryBuffer};
///
/// let text = b"define i32 @one() { ret i32 1 }";
/// let context = Context::create();
/// let module = context.create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(text, "one"))?;
///
/// let one = Jit::new()?.compile(module)?.get::<fn() -> i32>("one")?;
/// assert_eq!(unsafe { one.call() }, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Jit {
    host: &'static Host,
    options: Arc<Options>,
}

/// Sets up a [`Jit`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct JitBuilder(Options);

impl Jit {
    /// A JIT that optimises for the host's CPU.
    ///
    /// # Errors
    /// If LLVM cannot generate code for the host.
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// Starts from the settings of [`Jit::new`].
    pub fn builder() -> JitBuilder {
        JitBuilder::default()
    }

    /// Compiles any inkwell module, and runs none of its code.
    ///
    /// # Errors
    /// If the module is invalid, needs something that the host lacks, or uses a symbol that nothing
    /// defines.
    pub fn compile(&self, module: Module<'_>) -> Result<Code, Error> {
        let (exports, entries) = Exports::of(&module, self.host);
        let name = module.get_name().to_string_lossy().into_owned();
        if self.options.cache_dir.is_some() {
            // Only a valid module can be written as bitcode.
            verify(&module)?;
        }
        // The entries follow from the module.
        let load = self.load(&name, Symbols::new(), || Snapshot::of(&module).key());
        let loaded = load.cached_or(entries.len(), || load.compile(&module, &entries))?;
        Ok(Code::new(loaded, exports))
    }

    pub(crate) fn triple(&self) -> &'static str {
        &self.host.triple
    }

    pub(crate) fn layout(&self) -> &'static str {
        &self.host.layout
    }

    pub(crate) fn is_debug(&self) -> bool {
        self.options.debug
    }

    /// Starts to load a module. `hosts` stand behind declarations, ahead of the JIT's own symbols and
    /// the process's. `source` gives all that decides the module and its entries, for the cache.
    pub(crate) fn load<'a>(
        &'a self,
        name: &'a str,
        mut hosts: Symbols,
        source: impl FnOnce() -> Vec<u8>,
    ) -> Load<'a> {
        hosts.extend([missing_feature_symbol()]);
        Load::new(self.host, &self.options, name, hosts, source)
    }
}

impl JitBuilder {
    /// How hard to optimise. The default is [`Opt::Default`].
    pub fn opt(mut self, opt: Opt) -> Self {
        self.0.opt = opt;
        self
    }

    /// Keeps machine code in this folder, and loads it from there when the same module is compiled
    /// again. Whoever can write to the folder can run code in this process.
    pub fn cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.cache_dir = Some(folder.into());
        self
    }

    /// Shows compiled code to gdb and perf. Such code is not cached, and stays mapped after it is
    /// dropped, because neither tool is told that an address has changed hands.
    ///
    /// The environment variable `IR_DEBUG=1` turns this on for every `Jit`.
    pub fn debug(mut self, debug: bool) -> Self {
        self.0.debug = debug;
        self
    }

    /// Puts a function or a variable behind every declaration called `name`, ahead of the symbols
    /// of the process.
    ///
    /// # Safety
    /// `address` must fit each such declaration, in type and calling convention, and stay valid as
    /// long as code that this JIT compiles can run.
    pub unsafe fn symbol(mut self, name: &str, address: *const ()) -> Self {
        self.0
            .symbols
            .insert(name.to_owned(), address.expose_provenance());
        self
    }

    /// Creates the JIT.
    ///
    /// # Errors
    /// If LLVM cannot generate code for the host, or the cache folder cannot be created.
    pub fn build(self) -> Result<Jit, Error> {
        let mut options = self.0;
        options.debug |=
            env::var_os("IR_DEBUG").is_some_and(|value| !value.is_empty() && value != "0");
        options.cache_dir = options
            .cache_dir
            .as_deref()
            .map(cache::create)
            .transpose()?;
        Ok(Jit {
            host: Host::get()?,
            options: Arc::new(options),
        })
    }
}
