//! The `Jit`, and the path that a module takes through it.

use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use inkwell::module::Module;

use super::cache::Cache;
use super::code::Code;
use super::dump::Stopwatch;
use super::exports::Exports;
use super::host::Host;
use super::loaded::Loaded;
use super::options::{Options, Symbols};
use super::translate::{Objects, translate};
use super::{dump, lower, perf};
use crate::codegen::{Opt, module_error};
use crate::{Error, ErrorKind};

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
        let (exports, entries) = Exports::of(&module);
        let entries: Vec<_> = entries.iter().map(String::as_str).collect();
        Ok(Code::new(self.load(module, &[], &entries)?, exports))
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

    /// Verifies and compiles what `entries` can reach. `hosts` stand behind declarations, ahead of
    /// the JIT's own symbols and the process's.
    pub(crate) fn load(
        &self,
        module: Module<'_>,
        hosts: &[(&str, usize)],
        entries: &[&str],
    ) -> Result<Loaded, Error> {
        let name = module.get_name().to_string_lossy().into_owned();
        let mut symbols = self.options.symbols.clone();
        symbols.extend(
            hosts
                .iter()
                .map(|&(name, address)| (name.to_owned(), address)),
        );
        if self.options.debug {
            return self.load_for_debugging(&name, &module, symbols, entries);
        }
        let objects = self.cached_objects(&name, &module, &symbols, entries)?;
        let _timing = Stopwatch::start(&name, "link");
        Loaded::link(
            self.host.linker(false)?,
            &name,
            &objects,
            symbols,
            entries.len(),
        )
    }

    /// Every function becomes an entry, so that its address is known.
    fn load_for_debugging(
        &self,
        name: &str,
        module: &Module<'_>,
        symbols: Symbols,
        entries: &[&str],
    ) -> Result<Loaded, Error> {
        let functions = perf::name_functions(module);
        let mut all = entries.to_vec();
        all.extend(functions.iter().map(String::as_str));
        let objects = self.objects(module, &symbols, &all)?;
        let mut loaded = Loaded::link(self.host.linker(true)?, name, &objects, symbols, all.len())?;
        let addresses = loaded.pin(entries.len());
        perf::announce(
            &objects,
            functions.iter().map(String::as_str).zip(addresses),
        );
        Ok(loaded)
    }

    fn cached_objects(
        &self,
        name: &str,
        module: &Module<'_>,
        symbols: &Symbols,
        entries: &[&str],
    ) -> Result<Objects, Error> {
        let folder = self.options.cache_dir.as_deref();
        let Some(cache) = folder.filter(|_| !dump::wants_code()).map(Cache::new) else {
            return self.objects(module, symbols, entries);
        };
        let timing = Stopwatch::start(name, "read cache");
        let key = self.cache_key(module, symbols, entries);
        if let Some(objects) = cache.get(&key) {
            return Ok(objects);
        }
        drop(timing);
        let objects = self.objects(module, symbols, entries)?;
        cache.put(&key, &objects);
        Ok(objects)
    }

    /// All that the objects depend on. Of host symbols that is the names, never the addresses.
    fn cache_key(&self, module: &Module<'_>, symbols: &Symbols, entries: &[&str]) -> Vec<u8> {
        let (host, opt, symbols) = (&self.host.identity, self.options.opt, symbols.keys());
        let mut key = format!("{host}\n{opt:?}\n{symbols:?}\n{entries:?}\n").into_bytes();
        key.extend_from_slice(module.print_to_string().to_bytes());
        key
    }

    fn objects(
        &self,
        module: &Module<'_>,
        symbols: &Symbols,
        entries: &[&str],
    ) -> Result<Objects, Error> {
        dump::input(module);
        let timing = Stopwatch::of(module, "verify and lower");
        module.verify().map_err(|message| {
            let problem = format!("LLVM's verifier refused it: {}", message.to_string_lossy());
            module_error(ErrorKind::Invalid, module, &problem)
        })?;
        self.host.adopt(module, self.options.opt)?;
        lower::lower(module, entries, symbols, self.options.debug)?;
        drop(timing);
        translate(module, self.host, self.options.opt)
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
            .map(Cache::create)
            .transpose()?;
        Ok(Jit {
            host: Host::get()?,
            options: Arc::new(options),
        })
    }
}
