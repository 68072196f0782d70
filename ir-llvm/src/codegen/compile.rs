//! Lowers, optimises and generates object files: on this thread, on one that survives fatal errors, or on
//! several.

use std::sync::Arc;
use std::{panic, thread};

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

use super::dump::{self, timed};
use super::generate::error_in;
use super::loops::align;
use super::pipeline::Pipeline;
use super::split::{self, Split};
use super::{Backend, Goal, Opt, Snapshot, generate, lower};
use crate::Error;
use crate::llvm::target::{blame, recover};

/// The optimiser recurses over chains of instructions, so a larger module gets a thread with a deep stack.
const MOST_EFFORT_ON_CALLERS_STACK: usize = 1000;

pub(crate) type Objects = Vec<Vec<u8>>;

#[derive(Clone)]
struct Job {
    backend: Arc<Backend>,
    opt: Opt,
    pipeline: Pipeline,
    file: FileType,
    /// The most object files to make, each on a core of its own.
    parts: usize,
    /// Whether the module could leave its settings in a target machine, and so needs its own.
    configures_machine: bool,
}

/// Compiles a prelinked module: to one file of assembly, or to as many object files as pays.
pub(crate) fn compile(
    module: &Module<'_>,
    backend: &Arc<Backend>,
    opt: Opt,
    file: FileType,
) -> Result<Objects, Error> {
    compile_to(module, backend, opt, file, file == FileType::Object)
}

/// Compiles a prelinked module to one object file, and so on one core.
pub(crate) fn compile_whole(
    module: &Module<'_>,
    backend: &Arc<Backend>,
    opt: Opt,
) -> Result<Objects, Error> {
    compile_to(module, backend, opt, FileType::Object, false)
}

fn compile_to(
    module: &Module<'_>,
    backend: &Arc<Backend>,
    opt: Opt,
    file: FileType,
    may_split: bool,
) -> Result<Objects, Error> {
    let goal = Goal::MachineCode(Some(opt));
    let (pipeline, contents) = backend.with_machine(opt, |machine| lower(module, machine, goal))?;
    let job = Job {
        backend: Arc::clone(backend),
        opt,
        pipeline,
        file,
        configures_machine: contents.configures_machine,
        parts: if may_split {
            split::useful_parts(&contents, opt)
        } else {
            1
        },
    };
    let is_routine = !contents.is_unusual
        && !matches!(opt, Opt::Custom(_))
        && (opt == Opt::None || contents.effort <= MOST_EFFORT_ON_CALLERS_STACK);
    if is_routine {
        blame(&module.get_name().to_string_lossy(), || job.run(module))
    } else {
        guarded(Snapshot::of(module), move |module| job.run(module))
    }
}

impl Job {
    fn with_machine<T>(
        &self,
        work: impl FnOnce(&TargetMachine) -> Result<T, Error>,
    ) -> Result<T, Error> {
        if self.configures_machine {
            work(&self.backend.new_machine(self.opt.level())?.0)
        } else {
            self.backend.with_machine(self.opt, work)
        }
    }

    fn run(&self, module: &Module<'_>) -> Result<Objects, Error> {
        if self.parts == 1 {
            return Ok(vec![self.finish(module)?]);
        }
        let (across, pipeline) = self.pipeline.stages();
        self.with_machine(|machine| timed(module, "optimise", || across.run(module, machine)))?;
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
        let copy = Snapshot::of(module);
        thread::scope(|scope| {
            let start = |part| {
                let (job, split, copy) = (self.clone(), Arc::clone(split), copy.clone());
                scope.spawn(move || {
                    guarded(copy, move |module| {
                        split.keep(module, part);
                        job.finish(module)
                    })
                })
            };
            let others: Vec<_> = (1..split.parts()).map(start).collect();
            split.keep(module, 0);
            let own = self.finish(module);
            let joined = others.into_iter().map(|other| other.join());
            let others =
                joined.map(|result| result.unwrap_or_else(|panic| panic::resume_unwind(panic)));
            [own].into_iter().chain(others).collect()
        })
    }

    fn finish(&self, module: &Module<'_>) -> Result<Vec<u8>, Error> {
        self.with_machine(|machine| {
            timed(module, "optimise", || self.pipeline.run(module, machine))?;
            if self.opt != Opt::None {
                align(module);
            }
            dump::output(module, machine);
            timed(module, "generate code", || {
                generate(module, machine, self.file)
            })
        })
    }
}

/// Runs `work` on a copy of a module, on a thread where a fatal error becomes an [`Error`].
fn guarded<T: Send + 'static>(
    snapshot: Snapshot,
    work: impl FnOnce(&Module<'_>) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let name = snapshot.name.clone();
    recover(move || {
        Ok(snapshot
            .restore(&Context::create())
            .and_then(|it| work(&it)))
    })
    .map_err(|fatal| error_in(fatal.kind(), &name, &fatal.to_string()))?
}
