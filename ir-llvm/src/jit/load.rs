//! The path of one module through an engine.

use std::sync::{Arc, Weak};

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::support::get_llvm_version;
use inkwell::targets::FileType;

use super::link::{Group, perf};
use super::tier::Sharing;
use super::{Engine, Image, Options, Symbols, background, cache, lower};
use crate::Error;
use crate::codegen::dump::{self, timed_by_name};
use crate::codegen::{self, Objects, Opt, Snapshot, prelink};
use crate::llvm::exit::delay_exit;

/// Makes a copy of a module, on any thread.
pub(super) type Build = Box<dyn Fn(&Context) -> Result<Module<'_>, Error> + Send>;

/// A module that has its table.
pub(super) enum Source<'a, 'ctx> {
    Built(&'a Module<'ctx>),
    /// It need not be built unless the cache lacks it.
    Deferred(Build),
}

/// One module on its way into the process.
pub(super) struct Load {
    engine: Arc<Engine>,
    name: String,
    symbols: Symbols,
    group: Option<Weak<dyn Group>>,
    entry: Option<cache::Entry>,
    /// The level of the code that the module ends up with.
    opt: Opt,
}

impl Load {
    /// `key` gives all that decides the module, for the cache.
    pub(super) fn new(
        engine: &Arc<Engine>,
        name: &str,
        symbols: Symbols,
        group: Option<Weak<dyn Group>>,
        key: impl FnOnce() -> Vec<u8>,
    ) -> Self {
        const VERSION: &str = concat!(env!("CARGO_PKG_VERSION"), "+", env!("IR_SOURCE_DIGEST"));
        let Options {
            opt,
            debug,
            ref cache_dir,
            ..
        } = engine.options;
        let opt = if opt == Opt::Tiered {
            Opt::Default
        } else {
            opt
        };
        let folder = cache_dir.as_ref().filter(|_| !debug && !dump::wants_code());
        let entry = folder.map(|folder| {
            // The objects depend on the names of symbols, never on their addresses.
            let (backend, llvm) = (&engine.backend, get_llvm_version());
            let setting = (
                VERSION,
                llvm,
                backend,
                &backend.features,
                opt,
                symbols.keys(),
            );
            cache::Entry::new(
                folder,
                [format!("{setting:?}\n").into_bytes(), key()].concat(),
            )
        });
        Self {
            engine: Arc::clone(engine),
            name: name.to_owned(),
            symbols,
            group,
            entry,
            opt,
        }
    }

    /// Links the cached objects, or else compiles the source.
    pub(super) fn run(self, source: Source<'_, '_>) -> Result<Image, Error> {
        let cached = (self.entry.as_ref())
            .and_then(|entry| timed_by_name(&self.name, "read cache", || entry.read()));
        delay_exit(|| match (cached, source) {
            (Some(objects), _) => self.link(&objects),
            (None, Source::Built(module)) => self.compile(module, None),
            (None, Source::Deferred(build)) => {
                let context = Context::create();
                self.compile(&build(&context)?, Some(build))
            }
        })
    }

    fn compile(self, module: &Module<'_>, build: Option<Build>) -> Result<Image, Error> {
        let Options { opt, debug, .. } = self.engine.options;
        let functions = debug.then(|| perf::list_functions(module));
        self.lower(module)?;
        // A debugger is told of one copy of each function.
        if opt == Opt::Tiered
            && !debug
            && let Some(sharing) = Sharing::of(module)
        {
            return self.first_tier(module, build, sharing);
        }
        let objects = codegen::compile(module, &self.engine.backend, self.opt, FileType::Object)?;
        self.entry.iter().for_each(|entry| entry.write(&objects));
        let image = self.link(&objects)?;
        perf::announce(&objects, &image, &functions.unwrap_or_default());
        Ok(image)
    }

    fn lower(&self, module: &Module<'_>) -> Result<(), Error> {
        prelink::run(
            module,
            &self.engine.backend,
            self.opt,
            self.engine.options.debug,
        )?;
        lower::run(module, &self.symbols)
    }

    fn link(&self, objects: &Objects) -> Result<Image, Error> {
        let (symbols, group) = (self.symbols.clone(), self.group.clone());
        Image::link(
            &self.name,
            objects,
            symbols,
            group,
            self.engine.options.debug,
        )
    }

    /// Loads a lowered module without optimising it, and leaves the rest to a background thread.
    fn first_tier(
        self,
        module: &Module<'_>,
        build: Option<Build>,
        sharing: Sharing,
    ) -> Result<Image, Error> {
        // Building again costs this thread nothing, whereas a snapshot delays the first call.
        let copy = build.map_or_else(
            || Original::Lowered(Snapshot::of(module)),
            Original::Unbuilt,
        );
        sharing.export(module);
        let mut image = self.link(&codegen::compile_whole(
            module,
            &self.engine.backend,
            Opt::None,
        )?)?;
        // SAFETY: this is the first tier.
        let mut symbols = unsafe { sharing.symbols(&image) };
        let (first, owner) = (image.downgrade(), self.engine.id());
        let second_tier = move || {
            let mut objects = self.optimise(&copy, |module| sharing.import(module))?;
            symbols.extend(self.symbols.clone());
            // SAFETY: both tiers come from one module, and `sharing` has given them the same entries.
            unsafe { first.switch_to(&self.name, &objects, symbols, sharing.entries()) }?;
            if let Some(entry) = &self.entry {
                // A cached module has no first tier to import from.
                if !sharing.is_empty() {
                    objects = self.optimise(&copy, |_| {})?;
                }
                entry.write(&objects);
            }
            Ok(())
        };
        // If that fails, the first tier stays.
        image.job = background::submit(owner, || _ = delay_exit(second_tier));
        Ok(image)
    }

    /// Compiles a lowered copy of the module, after `prepare` has changed it.
    fn optimise(
        &self,
        original: &Original,
        prepare: impl FnOnce(&Module<'_>),
    ) -> Result<Objects, Error> {
        let context = Context::create();
        let module = match original {
            Original::Lowered(snapshot) => snapshot.restore(&context)?,
            Original::Unbuilt(build) => {
                let module = build(&context)?;
                self.lower(&module)?;
                module
            }
        };
        prepare(&module);
        codegen::compile_whole(&module, &self.engine.backend, self.opt)
    }
}

/// What a second tier starts from.
enum Original {
    Lowered(Snapshot),
    Unbuilt(Build),
}
