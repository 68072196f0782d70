//! Where a module comes from.

use std::path::{Path, PathBuf};
use std::{fmt, fs};

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;

use super::{Output, target};
use crate::codegen::verify;
use crate::emit::{Recipe, Setting};
use crate::error::{Error, ErrorKind};
use crate::llvm::target::recover;

/// One of the modules in an output.
#[derive(Clone)]
pub(super) enum Input<'a> {
    Module(&'a dyn AnyModule),
    Recipe(Recipe),
    File(PathBuf),
}

/// A module without its context's lifetime, so that modules of different contexts can mix.
pub(super) trait AnyModule {
    fn with(&self, read: Box<dyn FnOnce(&Module<'_>) + '_>);
}

impl AnyModule for Module<'_> {
    fn with(&self, read: Box<dyn FnOnce(&Module<'_>) + '_>) {
        read(self);
    }
}

impl Input<'_> {
    /// Verifies the module and calls `read` with it. A recipe is built for `machine`.
    pub(super) fn with_module<T>(
        &self,
        machine: Option<&TargetMachine>,
        read: impl FnOnce(&Module<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let read = |module: &Module<'_>| {
            verify(module)?;
            target::check_host_only(module, machine)?;
            read(module)
        };
        match self {
            Self::Module(module) => {
                let mut result = None;
                module.with(Box::new(|module| result = Some(read(module))));
                result.expect("`with` calls its argument")
            }
            Self::Recipe(recipe) => read(&build(recipe, &Context::create(), machine)?),
            Self::File(path) => read(&read_bitcode(path, &Context::create())?),
        }
    }
}

impl fmt::Debug for Input<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(_) | Self::Recipe(_) => f.write_str("Module"),
            Self::File(path) => f.debug_tuple("File").field(path).finish(),
        }
    }
}

fn read_bitcode<'ctx>(path: &Path, context: &'ctx Context) -> Result<Module<'ctx>, Error> {
    let name = path.display().to_string();
    let failed = |kind, cause: &dyn std::error::Error| {
        Error::new(kind, format!("cannot read `{name}`: {cause}"))
    };
    let bytes = fs::read(path).map_err(|error| failed(ErrorKind::Io, &error))?;
    // LLVM's reader treats some damage as fatal, so it first runs where that does no harm.
    let trial = move || {
        parse_bitcode(&bytes, "", &Context::create())
            .map(drop)
            .map(|()| bytes)
    };
    let bytes = recover(trial).map_err(|error| failed(ErrorKind::Invalid, &error))?;
    parse_bitcode(&bytes, &name, context)
}

fn parse_bitcode<'ctx>(
    bytes: &[u8],
    name: &str,
    context: &'ctx Context,
) -> Result<Module<'ctx>, Error> {
    let buffer = MemoryBuffer::create_from_memory_range_copy(bytes, name);
    Module::parse_bitcode_from_buffer(&buffer, context).map_err(|reason| {
        Error::new(
            ErrorKind::Invalid,
            format!("not valid bitcode: {}", reason.to_string()),
        )
    })
}

impl Recipe {
    /// The module as an output, which builds it once the target is known.
    pub fn output<'a>(&self) -> Output<'a> {
        Output::of(Input::Recipe(self.clone()))
    }
}

/// Default alignments depend on the layout, so a module gets its machine's before it is built.
fn build<'ctx>(
    recipe: &Recipe,
    context: &'ctx Context,
    machine: Option<&TargetMachine>,
) -> Result<Module<'ctx>, Error> {
    let Some(machine) = machine else {
        return recipe.build(context);
    };
    let triple = target::text(&machine.get_triple());
    let layout = machine.get_target_data().get_data_layout();
    let layout = layout.as_str().to_string_lossy();
    let (target, lines) = (Some((&*triple, &*layout)), false);
    recipe.emit(context, &Setting { target, lines })
}
