//! Compiles modules for this CPU and loads them into the process.
//!
//! A module is fitted to Rust by `boundary`, prelinked by `codegen`, rewritten by `lower`, compiled by
//! `codegen` and loaded by `link`. On a hit in the `cache`, only the last of these runs. `load` drives
//! these stages, twice for a module with two `tier`s. A `namespace` first binds the module to its `slot`s.

mod background;
mod cache;
mod forward;
mod link;
mod load;
mod lower;
mod names;
mod namespace;
mod slot;
mod tier;

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock, Weak};

use inkwell::module::Module;
use ir_model::interface::Interface;
use ir_model::plan::FAULT;
use link::Group;
pub use link::Image;
use load::{Build, Load, Source};
pub use namespace::{Callee, Linker};
pub use slot::Slot;

use crate::boundary::{self, Exports};
use crate::codegen::{self, Backend, Opt, Snapshot, prelink};
use crate::emit::Recipe;
use crate::{Error, ErrorKind};

/// The engine of the process-wide instances.
static GLOBAL: OnceLock<Arc<Engine>> = OnceLock::new();

/// Addresses in this process, by the names of the declarations that they stand behind.
type Symbols = BTreeMap<String, usize>;

/// What a `JitBuilder` collects. Its methods document the fields.
#[derive(Clone, Debug, Default)]
#[expect(missing_docs)]
pub struct Options {
    pub opt: Opt,
    pub debug: bool,
    pub cache_dir: Option<PathBuf>,
    pub symbols: Symbols,
}

/// The part of a `Jit` that uses LLVM.
#[derive(Debug)]
pub struct Engine {
    backend: Arc<Backend>,
    options: Options,
}

impl Engine {
    /// Fails if LLVM cannot generate code for this CPU, or the cache folder cannot be created.
    pub fn new(mut options: Options) -> Result<Self, Error> {
        options.debug |=
            env::var_os("IR_DEBUG").is_some_and(|value| !value.is_empty() && value != "0");
        options.cache_dir = options.cache_dir.map(|it| cache::create(&it)).transpose()?;
        let backend = Backend::native()?;
        Ok(Self { backend, options })
    }

    /// The engine of the process-wide instances. Unless one has been installed, it has the default options.
    pub fn global() -> Result<Arc<Self>, Error> {
        let default = Self::new(Options::default())?;
        Ok(Arc::clone(GLOBAL.get_or_init(|| Arc::new(default))))
    }

    /// Makes this the engine of the process-wide instances, unless they have one.
    pub fn install(self: &Arc<Self>) -> Result<(), Error> {
        GLOBAL.set(Arc::clone(self)).map_err(|_| {
            let message = "the process-wide `Jit` exists already; call `build_global` once, before the first call of a module's function";
            Error::new(ErrorKind::Unsupported, message)
        })
    }

    /// Waits for the second tiers of the modules that it has loaded so far.
    pub fn wait(self: &Arc<Self>) {
        background::wait(self.id());
    }

    fn id(self: &Arc<Self>) -> usize {
        Arc::as_ptr(self).addr()
    }

    /// Loads any inkwell module. `on_fault` is the address of the function that panics with a message.
    pub fn load_module(
        self: &Arc<Self>,
        module: &Module<'_>,
        on_fault: usize,
    ) -> Result<(Image, Exports), Error> {
        self.load_in_group(module, self.symbols(on_fault), None)
    }

    fn load_in_group(
        self: &Arc<Self>,
        module: &Module<'_>,
        mut symbols: Symbols,
        group: Option<Weak<dyn Group>>,
    ) -> Result<(Image, Exports), Error> {
        symbols.extend(crate::boundary::rust::bind(module, &self.backend));
        let exports = Exports::fit(module, &self.backend)?;
        if self.options.cache_dir.is_some() {
            // Only a valid module can be written as bitcode.
            codegen::verify(module)?;
        }
        let name = module.get_name().to_string_lossy();
        let load = Load::new(self, &name, symbols, group, || Snapshot::of(module).key());
        Ok((load.run(Source::Built(module))?, exports))
    }

    /// Loads a module of `ir!`. `addresses` has one for each of the interface's hosts.
    pub fn load_recipe(
        self: &Arc<Self>,
        recipe: &Recipe,
        interface: &Interface,
        addresses: &[usize],
        on_fault: usize,
    ) -> Result<Image, Error> {
        let (mut symbols, mut read_only) = (self.symbols(on_fault), Vec::new());
        symbols.insert(FAULT.to_owned(), on_fault);
        for (name, &address) in interface.hosts.iter().zip(addresses) {
            symbols.insert(boundary::host_symbol(name), address);
            read_only.extend(boundary::is_read_only(address).then(|| name.clone()));
        }
        let load = Load::new(self, recipe.name(), symbols, None, || {
            let interface = format!("{interface:?}{read_only:?}");
            [interface.into_bytes(), recipe.key()].concat()
        });
        let (engine, recipe, interface) = (Arc::clone(self), recipe.clone(), interface.clone());
        let sizes = recipe.function_sizes();
        let build: Build = Arc::new(move |context, opt| {
            let setting = engine.backend.setting(engine.options.debug);
            let module = match opt {
                Opt::None => recipe.without_hints().emit(context, &setting)?,
                _ => recipe.emit(context, &setting)?,
            };
            boundary::fit(
                &module,
                &engine.backend,
                &interface,
                &Vec::from_iter(&read_only),
            )?;
            Ok(module)
        });
        load.run(Source::Deferred { build, sizes })
    }

    fn symbols(&self, on_fault: usize) -> Symbols {
        let mut symbols = self.options.symbols.clone();
        let missing_feature = prelink::MISSING_FEATURE.to_string_lossy().into_owned();
        symbols.insert(missing_feature, on_fault);
        symbols
    }
}
