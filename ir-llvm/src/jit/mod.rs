//! Compiles modules for this CPU and loads them into the process.
//!
//! A module is fitted to Rust by `boundary`, prelinked by `codegen`, rewritten by `lower`, compiled by
//! `codegen` and loaded by `link`. On a hit in the `cache`, only the last of these runs.

mod cache;
mod link;
mod lower;
mod names;

use std::collections::BTreeMap;
use std::env;
use std::path::PathBuf;
use std::sync::Arc;

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::support::get_llvm_version;
use inkwell::targets::FileType;
use ir_model::interface::Interface;
use ir_model::plan::FAULT;
pub use link::Image;
use link::perf;

use crate::Error;
use crate::boundary::{self, Exports};
use crate::codegen::dump::{self, timed_by_name};
use crate::codegen::{self, Backend, Objects, Opt, Snapshot, prelink};
use crate::emit::Recipe;
use crate::llvm::exit::delay_exit;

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

    /// Loads any inkwell module. `on_fault` is the address of the function that panics with a message.
    pub fn load_module(
        &self,
        module: &Module<'_>,
        on_fault: usize,
    ) -> Result<(Image, Exports), Error> {
        let exports = Exports::fit(module, &self.backend)?;
        if self.options.cache_dir.is_some() {
            // Only a valid module can be written as bitcode.
            codegen::verify(module)?;
        }
        let (name, symbols) = (module.get_name().to_string_lossy(), self.symbols(on_fault));
        let key = || Snapshot::of(module).key();
        let image = self.load(&name, &symbols, key, || self.compile(module, &symbols))?;
        Ok((image, exports))
    }

    /// Loads a module of `ir!`. `addresses` has one for each of the interface's hosts.
    pub fn load_recipe(
        &self,
        recipe: &Recipe,
        interface: &Interface,
        addresses: &[usize],
        on_fault: usize,
    ) -> Result<Image, Error> {
        let (mut symbols, mut read_only) = (self.symbols(on_fault), Vec::new());
        symbols.insert(FAULT.to_owned(), on_fault);
        for (name, &address) in interface.hosts.iter().zip(addresses) {
            symbols.insert(boundary::host_symbol(name), address);
            read_only.extend(boundary::is_read_only(address).then_some(name));
        }
        let key = || {
            [
                format!("{interface:?}{read_only:?}").into_bytes(),
                recipe.key(),
            ]
            .concat()
        };
        self.load(recipe.name(), &symbols, key, || {
            let context = Context::create();
            let module = recipe.emit(&context, &self.backend.setting(self.options.debug))?;
            boundary::fit(&module, &self.backend, interface, &read_only)?;
            self.compile(&module, &symbols)
        })
    }

    fn symbols(&self, on_fault: usize) -> Symbols {
        let mut symbols = self.options.symbols.clone();
        let missing_feature = prelink::MISSING_FEATURE.to_string_lossy().into_owned();
        symbols.insert(missing_feature, on_fault);
        symbols
    }

    /// Links the cached objects, or else those from `compile`. `key` gives all that decides the module.
    fn load(
        &self,
        name: &str,
        symbols: &Symbols,
        key: impl FnOnce() -> Vec<u8>,
        compile: impl FnOnce() -> Result<(Objects, perf::Functions), Error>,
    ) -> Result<Image, Error> {
        let entry = self.cache_entry(symbols, key);
        let cached =
            (entry.as_ref()).and_then(|entry| timed_by_name(name, "read cache", || entry.read()));
        delay_exit(|| {
            let (objects, functions) = match cached {
                Some(objects) => (objects, Vec::new()),
                None => compile()
                    .inspect(|(objects, _)| entry.iter().for_each(|it| it.write(objects)))?,
            };
            let link = || Image::link(name, &objects, symbols.clone(), self.options.debug);
            let image = timed_by_name(name, "link", link)?;
            perf::announce(&objects, &image, &functions);
            Ok(image)
        })
    }

    fn cache_entry(
        &self,
        symbols: &Symbols,
        key: impl FnOnce() -> Vec<u8>,
    ) -> Option<cache::Entry> {
        const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("IR_SOURCE_DIGEST"));
        let Options {
            opt,
            debug,
            cache_dir,
            ..
        } = &self.options;
        let folder = cache_dir
            .as_deref()
            .filter(|_| !debug && !dump::wants_code())?;
        // The objects depend on the names of symbols, never on their addresses.
        let (backend, llvm) = (&self.backend, get_llvm_version());
        let setting = (
            VERSION,
            llvm,
            backend,
            &backend.features,
            opt,
            symbols.keys(),
        );
        Some(cache::Entry::new(
            folder,
            [format!("{setting:?}\n").into_bytes(), key()].concat(),
        ))
    }

    /// Compiles a module that has its table.
    fn compile(
        &self,
        module: &Module<'_>,
        symbols: &Symbols,
    ) -> Result<(Objects, perf::Functions), Error> {
        let Options { opt, debug, .. } = self.options;
        let functions = if debug {
            perf::list_functions(module)
        } else {
            Vec::new()
        };
        prelink::run(module, &self.backend, opt, debug)?;
        lower::run(module, symbols)?;
        Ok((
            codegen::compile(module, &self.backend, opt, FileType::Object)?,
            functions,
        ))
    }
}
