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
use crate::codegen::{self, Objects, Opt, Part, Snapshot, Worker, prelink};
use crate::llvm::exit::delay_exit;

/// A module of this many instructions needs a deep stack to be optimised. Building it on such a thread spares
/// a copy.
const LEAST_SIZE_FOR_WORKER: usize = 1000;

/// Makes a copy of a module, on any thread. One for `Opt::None` lacks the hints that optimising it would need.
pub(super) type Build = Arc<dyn Fn(&Context, Opt) -> Result<Module<'_>, Error> + Send + Sync>;

/// A module that has its table.
pub(super) enum Source<'a, 'ctx> {
    Built(&'a Module<'ctx>),
    /// It need not be built unless the cache lacks it.
    Deferred {
        build: Build,
        /// Roughly how many instructions each function has.
        sizes: Vec<usize>,
    },
}

/// What a second tier starts from.
enum Original {
    Lowered(Snapshot),
    Unbuilt(Build),
}

/// A module's machine code, or that of a part, and what is needed to load it.
struct Compiled {
    objects: Objects,
    /// Those to tell perf of.
    functions: perf::Functions,
    /// Present if the objects are a first tier.
    second_tier: Option<(Sharing, Original)>,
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
        delay_exit(|| {
            if let Some(objects) = cached {
                return self.link(&objects);
            }
            let load = Arc::new(self);
            let compiled = match source {
                Source::Built(module) => load.compile(module, None, Part::WHOLE)?,
                Source::Deferred { build, sizes } => load.build_and_compile(&build, &sizes)?,
            };
            load.install(compiled)
        })
    }

    /// A debugger is told of one copy of each function, so it gets no first tier.
    fn is_tiered(&self) -> bool {
        self.engine.options.opt == Opt::Tiered && !self.engine.options.debug
    }

    fn build_and_compile(
        self: &Arc<Self>,
        build: &Build,
        sizes: &[usize],
    ) -> Result<Compiled, Error> {
        let opt = if self.is_tiered() {
            Opt::None
        } else {
            self.opt
        };
        // Optimised code is split later, after inlining. Each part would print the IR.
        let parts: Vec<_> = match opt {
            Opt::None if !dump::wants_code() => Part::for_sizes(sizes).collect(),
            _ => vec![Part::WHOLE],
        };
        let is_light = opt == Opt::None || sizes.iter().sum::<usize>() < LEAST_SIZE_FOR_WORKER;
        if parts.len() == 1 && is_light {
            return self.compile(&build(&Context::create(), opt)?, Some(build), Part::WHOLE);
        }
        let start = |part| {
            let (load, build, again) = (Arc::clone(self), Arc::clone(build), Arc::clone(build));
            Worker::start(
                &self.name,
                move |context| build(context, opt),
                move |module| load.compile(module, Some(&again), part),
            )
        };
        let workers = parts.into_iter().map(start).collect();
        let mut parts = Worker::join_all(workers)?.into_iter();
        let mut compiled = parts.next().expect("there is a part");
        compiled.objects.extend(parts.flat_map(|part| part.objects));
        Ok(compiled)
    }

    /// Gives the only code that the module will have, or else its first tier. `part` is this thread's share
    /// of unoptimised code. Optimised code all comes from part 0.
    fn compile(
        &self,
        module: &Module<'_>,
        build: Option<&Build>,
        part: Part,
    ) -> Result<Compiled, Error> {
        let (debug, backend) = (self.engine.options.debug, &self.engine.backend);
        let functions = match debug {
            true => perf::list_functions(module),
            false => Vec::new(),
        };
        self.lower(module)?;
        let sharing = self.is_tiered().then(|| Sharing::of(module));
        let second_tier = sharing.flatten().map(|sharing| {
            // Building again costs this thread nothing, whereas a snapshot delays the first call.
            let original = match build {
                Some(build) => Original::Unbuilt(Arc::clone(build)),
                None => Original::Lowered(Snapshot::of(module)),
            };
            sharing.export(module);
            (sharing, original)
        });
        let objects = if self.opt == Opt::None || second_tier.is_some() {
            codegen::compile_part(module, backend, Opt::None, part)?
        } else if part.index > 0 {
            Vec::new()
        } else if let Some(build) = build.filter(|_| self.is_tiered()) {
            // It cannot have two tiers after all, and was built without its hints.
            let context = Context::create();
            let module = self.rebuild(build, &context)?;
            codegen::compile(&module, backend, self.opt, FileType::Object)?
        } else {
            codegen::compile(module, backend, self.opt, FileType::Object)?
        };
        Ok(Compiled {
            objects,
            functions,
            second_tier,
        })
    }

    /// Links the code, and either caches it or leaves its second tier to a background thread.
    fn install(self: Arc<Self>, compiled: Compiled) -> Result<Image, Error> {
        let Compiled {
            objects,
            functions,
            second_tier,
        } = compiled;
        if let Some((sharing, original)) = second_tier {
            let image = self.link(&objects)?;
            return Ok(self.with_second_tier(image, sharing, original));
        }
        self.entry.iter().for_each(|entry| entry.write(&objects));
        let image = self.link(&objects)?;
        perf::announce(&objects, &image, &functions);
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

    /// A lowered copy of the module, to optimise.
    fn rebuild<'ctx>(&self, build: &Build, context: &'ctx Context) -> Result<Module<'ctx>, Error> {
        let module = build(context, self.opt)?;
        self.lower(&module)?;
        Ok(module)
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

    /// Queues the job that optimises the module whose first tier `image` is.
    fn with_second_tier(
        self: Arc<Self>,
        mut image: Image,
        sharing: Sharing,
        copy: Original,
    ) -> Image {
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
        image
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
            Original::Unbuilt(build) => self.rebuild(build, &context)?,
        };
        prepare(&module);
        codegen::compile_part(&module, &self.engine.backend, self.opt, Part::WHOLE)
    }
}
