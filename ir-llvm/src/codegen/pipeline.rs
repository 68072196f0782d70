//! Chooses a pipeline for a module, and runs it.

use inkwell::module::Module;
use inkwell::passes::PassBuilderOptions;
use inkwell::targets::TargetMachine;

use super::contents::Contents;
use super::generate::{checked, module_error};
use super::loops;
use super::lower::Goal;
use super::opt::Opt;
use super::passes::{self, Facts, join};
use super::versioning;
use crate::{Error, ErrorKind};

/// Passes in the syntax of `opt -passes`, in two stages.
#[derive(Clone, Default)]
pub(crate) struct Pipeline {
    /// Needs the whole module.
    across: String,
    /// Looks at one function at a time, so it can run on parts of the module.
    within: String,
    /// If there are any, guarded loops are versioned and then these run.
    after_versioning: String,
    /// Whether to unroll tiny loops afterwards.
    unrolls: bool,
    /// Lowers what a custom pipeline may have left, but the code generator cannot handle.
    cleanup: String,
}

impl Pipeline {
    pub(super) fn choose(goal: Goal, contents: &Contents<'_>) -> Self {
        // Each of LLVM's own pipelines lowers coroutines.
        let coroutines = contents.uses_family("coro");
        let matrices = match contents.uses_family("matrix") {
            true => "function(lower-matrix-intrinsics)",
            false => "",
        };
        let opt = match goal {
            Goal::Ir(opt) => Some(opt),
            Goal::MachineCode(opt) => opt,
        };
        let mut pipeline = match opt {
            None | Some(Opt::None) if coroutines => Self::whole("default<O0>"),
            Some(Opt::None) if contents.has_dead_code => Self::whole("globaldce"),
            None if contents.has_abandoned_body => Self::whole("globaldce"),
            None | Some(Opt::None) => Self::default(),
            Some(Opt::Default | Opt::Tiered) if !coroutines => Self::tailored(contents),
            Some(Opt::Default | Opt::Tiered | Opt::Full) => Self::whole("default<O3>"),
            Some(Opt::Custom(passes)) => {
                let mut pipeline = Self::whole(passes.0);
                if let Goal::MachineCode(_) = goal {
                    pipeline.cleanup = join(matrices, if coroutines { "default<O0>" } else { "" });
                }
                return pipeline;
            }
        };
        pipeline.across = join(matrices, &pipeline.across);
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
            memory: contents.has_memory || contents.copies_memory(),
            guarded_loops: loops && contents.has_guards,
            branches: contents.has_branches,
            globals: calls || contents.has_variables || contents.has_dead_code,
        };
        let [within, after_versioning] = passes::within(facts);
        Self {
            across: passes::across(facts),
            within,
            after_versioning,
            unrolls: loops,
            cleanup: String::new(),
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
        if !self.after_versioning.is_empty() {
            versioning::version_loops(module);
            run_passes(module, machine, &self.after_versioning)?;
        }
        if self.unrolls && loops::mark_for_unrolling(module) {
            run_passes(module, machine, loops::UNROLL)?;
        }
        run_passes(module, machine, &self.cleanup)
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
