//! Turns a lowered module into object files: on this thread, on a guarded one, or on several.

use std::sync::Arc;
use std::{panic, thread};

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

use super::dump::{self, Stopwatch};
use super::host::Host;
use super::split::{self, Split};
use crate::codegen::{Contents, Opt, Pipeline, align, checked, generate};
use crate::llvm::target::{blame, recover};
use crate::{Error, ErrorKind};

/// The optimiser recurses over chains of instructions, so a larger module gets a thread with a deep stack.
const MOST_EFFORT_ON_CALLERS_STACK: usize = 1000;

pub(super) type Objects = Vec<Vec<u8>>;

#[derive(Clone)]
struct Job {
    host: &'static Host,
    opt: Opt,
    pipeline: Pipeline,
    /// The most object files to make, each on a core of its own.
    parts: usize,
}

/// A module in a form that can cross to another thread.
#[derive(Clone)]
struct Parcel {
    name: String,
    bitcode: Arc<[u8]>,
}

pub(super) fn translate(
    module: &Module<'_>,
    host: &'static Host,
    opt: Opt,
) -> Result<Objects, Error> {
    let contents = Contents::of(module);
    host.with_machine(opt, |machine| contents.check_support(module, machine))?;
    let job = Job {
        host,
        opt,
        pipeline: Pipeline::choose(opt, &contents),
        parts: split::useful_parts(&contents, opt),
    };
    let is_routine = !contents.is_unusual
        && !matches!(opt, Opt::Custom(_))
        && (opt == Opt::None || contents.effort <= MOST_EFFORT_ON_CALLERS_STACK);
    if is_routine {
        blame(&module.get_name().to_string_lossy(), || job.run(module))
    } else {
        Parcel::of(module)?.guarded(move |module| job.run(module))
    }
}

impl Job {
    fn run(&self, module: &Module<'_>) -> Result<Objects, Error> {
        if self.parts == 1 {
            return Ok(vec![self.finish(module)?]);
        }
        let (across, pipeline) = self.pipeline.stages();
        self.host
            .with_machine(self.opt, |machine| optimise(module, machine, &across))?;
        let rest = Self {
            pipeline,
            ..self.clone()
        };
        match Split::plan(module, self.parts) {
            Some(split) => rest.finish_in_parts(module, &Arc::new(split)),
            None => Ok(vec![rest.finish(module)?]),
        }
    }

    fn finish_in_parts(&self, module: &Module<'_>, split: &Arc<Split>) -> Result<Objects, Error> {
        let parcel = Parcel::of(module)?;
        thread::scope(|scope| {
            let start = |part| {
                let (job, split, parcel) = (self.clone(), Arc::clone(split), parcel.clone());
                scope.spawn(move || {
                    parcel.guarded(move |module| job.finish_part(module, &split, part))
                })
            };
            let others: Vec<_> = (1..split.parts()).map(start).collect();
            let own = self.finish_part(module, split, 0);
            let joined = others.into_iter().map(|other| other.join());
            let others =
                joined.map(|result| result.unwrap_or_else(|panic| panic::resume_unwind(panic)));
            [own].into_iter().chain(others).collect()
        })
    }

    fn finish_part(
        &self,
        module: &Module<'_>,
        split: &Split,
        part: usize,
    ) -> Result<Vec<u8>, Error> {
        split.keep(module, part);
        self.finish(module)
    }

    fn finish(&self, module: &Module<'_>) -> Result<Vec<u8>, Error> {
        self.host.with_machine(self.opt, |machine| {
            optimise(module, machine, &self.pipeline)?;
            if self.opt != Opt::None {
                align(module);
            }
            dump::output(module, machine);
            let _timing = Stopwatch::of(module, "generate code");
            generate(module, machine, FileType::Object)
        })
    }
}

fn optimise(
    module: &Module<'_>,
    machine: &TargetMachine,
    pipeline: &Pipeline,
) -> Result<(), Error> {
    let _timing = Stopwatch::of(module, "optimise");
    pipeline.run(module, machine)
}

impl Parcel {
    fn of(module: &Module<'_>) -> Result<Self, Error> {
        Ok(Self {
            name: module.get_name().to_string_lossy().into_owned(),
            // The writer parses module assembly, and reports its mistakes.
            bitcode: checked(module, || module.write_bitcode_to_memory())?
                .as_slice()
                .into(),
        })
    }

    /// Runs `work` on a copy of the module, on a thread where a fatal error becomes an [`Error`].
    fn guarded<T: Send + 'static>(
        self,
        work: impl FnOnce(&Module<'_>) -> Result<T, Error> + Send + 'static,
    ) -> Result<T, Error> {
        let name = self.name.clone();
        recover(move || {
            let context = Context::create();
            let buffer = MemoryBuffer::create_from_memory_range(&self.bitcode, &self.name);
            let module = Module::parse_bitcode_from_buffer(&buffer, &context)
                .map_err(|why| Error::new(ErrorKind::Compile, why.to_string()))?;
            Ok(work(&module))
        })
        .map_err(|fatal| Error::new(fatal.kind(), format!("in module `{name}`: {fatal}")))?
    }
}
