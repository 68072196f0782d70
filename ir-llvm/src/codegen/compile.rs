//! Lowers, optimises and generates object files: on this thread, on one that survives fatal errors, or on
//! several.

use std::sync::Arc;

use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

use super::dump::{self, timed};
use super::loops::align;
use super::pipeline::Pipeline;
use super::split::{self, Part, Split};
use super::{Backend, Goal, Opt, Snapshot, Worker, generate, lower};
use crate::Error;
use crate::llvm::ir::Unit;
use crate::llvm::target::{blame, is_recoverable};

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
    /// The one of them to make, if other threads have the module too.
    only: Option<usize>,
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
    let part = (file != FileType::Object).then_some(Part::WHOLE);
    compile_to(module, backend, opt, file, part)
}

/// Compiles a part of a prelinked module to an object file, on one core. It gives none if the module cannot
/// be split into that many.
///
/// The parts fit together only if each is compiled from an identical module.
pub(crate) fn compile_part(
    module: &Module<'_>,
    backend: &Arc<Backend>,
    opt: Opt,
    part: Part,
) -> Result<Objects, Error> {
    compile_to(module, backend, opt, FileType::Object, Some(part))
}

fn compile_to(
    module: &Module<'_>,
    backend: &Arc<Backend>,
    opt: Opt,
    file: FileType,
    part: Option<Part>,
) -> Result<Objects, Error> {
    let goal = Goal::MachineCode(Some(opt));
    let (pipeline, contents) = backend.with_machine(opt, |machine| lower(module, machine, goal))?;
    let job = Job {
        backend: Arc::clone(backend),
        opt,
        pipeline,
        file,
        configures_machine: contents.configures_machine,
        parts: match part {
            _ if contents.is_indivisible => 1,
            Some(part) => part.count,
            None => split::useful_parts(&contents, opt),
        },
        only: part.map(|part| part.index),
    };
    let is_routine = !contents.is_unusual
        && !matches!(opt, Opt::Custom(_))
        && (opt == Opt::None || contents.effort <= MOST_EFFORT_ON_CALLERS_STACK);
    if is_routine || is_recoverable() {
        blame(&module.get_name().to_string_lossy(), || job.run(module))
    } else {
        on_copy(Snapshot::of(module), move |module| job.run(module)).join()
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
            return self.finish_unsplit(module);
        }
        let (across, pipeline) = self.pipeline.stages();
        self.with_machine(|machine| timed(module, "optimise", || across.run(module, machine)))?;
        let rest = Self {
            pipeline,
            ..self.clone()
        };
        match (Split::plan(module, self.parts), self.only) {
            (None, _) => rest.finish_unsplit(module),
            (Some(split), None) => rest.finish_in_parts(module, &Arc::new(split)),
            (Some(split), Some(part)) if part >= split.parts() => Ok(Vec::new()),
            (Some(split), Some(part)) => Ok(vec![rest.finish_part(module, &split, part)?]),
        }
    }

    /// A module that is not split is all in part 0.
    fn finish_unsplit(&self, module: &Module<'_>) -> Result<Objects, Error> {
        match self.only {
            None | Some(0) => Ok(vec![self.finish(module)?]),
            Some(_) => Ok(Vec::new()),
        }
    }

    fn finish_in_parts(&self, module: &Module<'_>, split: &Arc<Split>) -> Result<Objects, Error> {
        let copy = Snapshot::of(module);
        let start = |part| {
            let (job, split) = (self.clone(), Arc::clone(split));
            on_copy(copy.clone(), move |module| {
                job.finish_part(module, &split, part)
            })
        };
        let others = (1..split.parts()).map(start).collect();
        let own = self.finish_part(module, split, 0);
        let others = Worker::join_all(others);
        Ok([own?].into_iter().chain(others?).collect())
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
        // Naming new values is a twentieth of a large compile. A worker's context is not the user's.
        if is_recoverable() && self.file == FileType::Object && !dump::wants_code() {
            Unit::of(module).context().discard_names();
        }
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

fn on_copy<T: Send + 'static>(
    snapshot: Snapshot,
    work: impl FnOnce(&Module<'_>) -> Result<T, Error> + Send + 'static,
) -> Worker<T> {
    let name = snapshot.name.clone();
    Worker::start(&name, move |context| snapshot.restore(context), work)
}
