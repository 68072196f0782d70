//! Turns a lowered module into object files: on this thread, on a guarded one, or on several.

use std::sync::Arc;
use std::{panic, thread};

use inkwell::context::Context;
use inkwell::module::Module;
use inkwell::targets::{FileType, TargetMachine};

use super::dump::{self, Stopwatch};
use super::host::Host;
use super::split::{self, Split};
use crate::Error;
use crate::codegen::{Goal, Opt, Pipeline, Snapshot, align, generate, lower};
use crate::llvm::target::{blame, recover};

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
    /// Whether the module could leave its settings in a target machine, and so needs its own.
    configures_machine: bool,
}

pub(super) fn translate(
    module: &Module<'_>,
    host: &'static Host,
    opt: Opt,
) -> Result<Objects, Error> {
    let goal = Goal::MachineCode(Some(opt));
    let (pipeline, contents) = host.with_machine(opt, |machine| lower(module, machine, goal))?;
    let job = Job {
        host,
        opt,
        pipeline,
        configures_machine: contents.configures_machine,
        parts: split::useful_parts(&contents, opt),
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
            work(&self.host.new_machine(self.opt.level())?.0)
        } else {
            self.host.with_machine(self.opt, work)
        }
    }

    fn run(&self, module: &Module<'_>) -> Result<Objects, Error> {
        if self.parts == 1 {
            return Ok(vec![self.finish(module)?]);
        }
        let (across, pipeline) = self.pipeline.stages();
        self.with_machine(|machine| optimise(module, machine, &across))?;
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
                    guarded(copy, move |module| job.finish_part(module, &split, part))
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
        self.with_machine(|machine| {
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

/// Runs `work` on a copy of a module, on a thread where a fatal error becomes an [`Error`].
fn guarded<T: Send + 'static>(
    snapshot: Snapshot,
    work: impl FnOnce(&Module<'_>) -> Result<T, Error> + Send + 'static,
) -> Result<T, Error> {
    let copy = snapshot.clone();
    recover(move || {
        Ok(copy
            .restore(&Context::create())
            .and_then(|module| work(&module)))
    })
    .map_err(|fatal| snapshot.error(fatal.kind(), &fatal.to_string()))?
}
