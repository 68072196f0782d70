//! The path that a module takes through a `Jit`.

use inkwell::module::Module;

use super::cache::Entry;
use super::dump::{self, Stopwatch};
use super::host::Host;
use super::loaded::Loaded;
use super::options::{Options, Symbols};
use super::translate::{Objects, translate};
use super::{lower, perf};
use crate::Error;
use crate::codegen::verify;
use crate::llvm::exit::delay_exit;

/// One module on its way into the process. It need not be built unless the cache lacks it.
pub(crate) struct Load<'a> {
    host: &'static Host,
    options: &'a Options,
    name: &'a str,
    symbols: Symbols,
    entry: Option<Entry>,
}

impl<'a> Load<'a> {
    pub(super) fn new(
        host: &'static Host,
        options: &'a Options,
        name: &'a str,
        hosts: Symbols,
        source: impl FnOnce() -> Vec<u8>,
    ) -> Self {
        let mut symbols = options.symbols.clone();
        symbols.extend(hosts);
        let folder = options
            .cache_dir
            .as_deref()
            .filter(|_| !options.debug && !dump::wants_code());
        let entry = folder.map(|folder| {
            // The objects depend on the names of host symbols, never on their addresses.
            let setting = format!(
                "{}\n{:?}\n{:?}\n",
                host.identity,
                options.opt,
                symbols.keys()
            );
            Entry::new(folder, [setting.into_bytes(), source()].concat())
        });
        Self {
            host,
            options,
            name,
            symbols,
            entry,
        }
    }

    /// The cached code, which has this many `entries`, or else what `compile` gives.
    pub(crate) fn cached_or(
        &self,
        entries: usize,
        compile: impl FnOnce() -> Result<Loaded, Error>,
    ) -> Result<Loaded, Error> {
        let cached = self.entry.as_ref().and_then(|entry| {
            let _timing = Stopwatch::start(self.name, "read cache");
            entry.read()
        });
        delay_exit(|| cached.map_or_else(compile, |objects| self.link(&objects, entries)))
    }

    /// Verifies and compiles what `entries` can reach.
    pub(crate) fn compile(&self, module: &Module<'_>, entries: &[String]) -> Result<Loaded, Error> {
        if self.options.debug {
            return self.compile_for_debugging(module, entries);
        }
        let objects = self.objects(module, entries)?;
        if let Some(entry) = &self.entry {
            entry.write(&objects);
        }
        self.link(&objects, entries.len())
    }

    /// Every function becomes an entry, so that its address is known.
    fn compile_for_debugging(
        &self,
        module: &Module<'_>,
        entries: &[String],
    ) -> Result<Loaded, Error> {
        let functions = perf::name_functions(module);
        let all = [entries, &functions].concat();
        let objects = self.objects(module, &all)?;
        let mut loaded = self.link(&objects, all.len())?;
        let addresses = loaded.split_off(entries.len());
        perf::announce(
            &objects,
            functions.iter().map(String::as_str).zip(addresses),
        );
        Ok(loaded)
    }

    fn objects(&self, module: &Module<'_>, entries: &[String]) -> Result<Objects, Error> {
        dump::input(module);
        let timing = Stopwatch::start(self.name, "verify and lower");
        verify(module)?;
        self.host.adopt(module, self.options.opt)?;
        lower::lower(module, entries, &self.symbols, self.options.debug)?;
        drop(timing);
        translate(module, self.host, self.options.opt)
    }

    fn link(&self, objects: &Objects, entries: usize) -> Result<Loaded, Error> {
        let _timing = Stopwatch::start(self.name, "link");
        Loaded::link(
            self.name,
            objects,
            self.symbols.clone(),
            entries,
            self.options.debug,
        )
    }
}
