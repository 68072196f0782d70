//! Chooses a pipeline for a module, and runs it.

use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::TargetMachine;

use super::contents::{Contents, MOST_SCALARS};
use super::generate::{checked, module_error};
use super::loops;
use super::opt::Opt;
use super::passes::{self, Facts, join};
use crate::{Error, ErrorKind};

/// The back end moves an aggregate scalar by scalar, in quadratic time, so a larger one gets `memcpy`.
const MOST_SCALARS_MOVED_SINGLY: u64 = 256;

/// Passes in the syntax of `opt -passes`, in two stages.
#[derive(Clone, Default)]
pub(crate) struct Pipeline {
    /// Needs the whole module.
    across: String,
    /// Looks at one function at a time, so it can run on parts of the module.
    within: String,
    /// Whether to unroll tiny loops afterwards.
    unrolls: bool,
    /// Whether to make sure afterwards that no access is too wide to compile.
    checks_width: bool,
}

/// Runs the passes that `opt` stands for.
pub(crate) fn optimise(
    module: &Module<'_>,
    machine: &TargetMachine,
    opt: Opt,
) -> Result<(), Error> {
    Pipeline::choose(opt, &Contents::of(module)).run(module, machine)
}

impl Pipeline {
    pub(crate) fn choose(opt: Opt, contents: &Contents<'_>) -> Self {
        // The code generator cannot handle these, and LLVM's own pipelines lower coroutines.
        let coroutines = contents.uses_intrinsic("coro");
        let matrices = contents.uses_intrinsic("matrix");
        let mut pipeline = match opt {
            Opt::None if coroutines => Self::whole("default<O0>"),
            Opt::None if contents.has_dead_code => Self::whole("globaldce"),
            Opt::None => Self::default(),
            Opt::Default if !coroutines => Self::tailored(contents),
            Opt::Default | Opt::Full => Self::whole("default<O3>"),
            Opt::Custom(passes) => Self::whole(passes.0),
        };
        pipeline.checks_width = contents.widest_access > MOST_SCALARS;
        if let Opt::Custom(_) = opt {
            return pipeline;
        }
        if contents.widest_access > MOST_SCALARS_MOVED_SINGLY {
            pipeline.across = join("function(memcpyopt)", &pipeline.across);
        }
        if matrices {
            pipeline.across = join("function(lower-matrix-intrinsics)", &pipeline.across);
        }
        pipeline
    }

    fn whole(passes: &str) -> Self {
        Self {
            across: passes.to_owned(),
            ..Self::default()
        }
    }

    fn tailored(contents: &Contents<'_>) -> Self {
        // Tail recursion over an array turns into a loop that may vectorise.
        let loops = contents.has_loops || contents.has_recursion && contents.has_memory;
        let calls = contents.has_inner_calls;
        let facts = Facts {
            loops,
            calls,
            recursion: contents.has_recursion,
            memory: contents.has_memory || contents.uses_intrinsic("memcpy"),
            branches: contents.has_branches,
            globals: calls || contents.has_variables || contents.has_dead_code,
        };
        Self {
            across: passes::across(facts),
            within: passes::within(facts),
            unrolls: loops,
            checks_width: false,
        }
    }

    /// The stage that needs the whole module, and the rest.
    pub(crate) fn stages(&self) -> (Self, Self) {
        (
            Self::whole(&self.across),
            Self {
                across: String::new(),
                ..self.clone()
            },
        )
    }

    pub(crate) fn run(&self, module: &Module<'_>, machine: &TargetMachine) -> Result<(), Error> {
        run_passes(module, machine, &join(&self.across, &self.within))?;
        if self.unrolls && loops::mark_for_unrolling(module) {
            run_passes(module, machine, loops::UNROLL)?;
        }
        if self.checks_width && Contents::of(module).widest_access > MOST_SCALARS {
            let problem = format!(
                "it loads or stores more than {MOST_SCALARS} scalars as one value; use `llvm.memcpy` or single elements"
            );
            return Err(module_error(ErrorKind::Unsupported, module, &problem));
        }
        Ok(())
    }
}

fn run_passes(module: &Module<'_>, machine: &TargetMachine, passes: &str) -> Result<(), Error> {
    if passes.is_empty() {
        return Ok(());
    }
    let options = PassBuilderOptions::create();
    options.set_loop_slp_vectorization(true);
    checked(module, || module.run_passes(passes, machine, options))?.map_err(|message| {
        let problem = format!("the pipeline cannot run: {}", message.to_string());
        module_error(ErrorKind::Compile, module, &problem)
    })
}
