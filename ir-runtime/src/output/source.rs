//! Where a module comes from, and its copy as bitcode.

use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::{fmt, fs};

use inkwell::context::Context;
use inkwell::memory_buffer::MemoryBuffer;
use inkwell::module::Module;
use inkwell::targets::TargetMachine;

use crate::error::{Error, ErrorKind};
use crate::llvm::diagnostics::capture;
use crate::llvm::target::recover;

type Build<'a> =
    dyn for<'c> Fn(&'c Context, Option<&TargetMachine>) -> Result<Module<'c>, Error> + 'a;

/// One of the modules in an output.
#[derive(Clone)]
pub(super) enum Source<'a> {
    Module(&'a dyn AnyModule),
    Deferred(Rc<Build<'a>>),
    File(PathBuf),
}

/// A module without its context's lifetime, so that modules of different contexts can mix.
pub(super) trait AnyModule {
    fn lend(&self, borrower: Box<dyn FnOnce(&Module<'_>) + '_>);
}

impl AnyModule for Module<'_> {
    fn lend(&self, borrower: Box<dyn FnOnce(&Module<'_>) + '_>) {
        borrower(self);
    }
}

impl Source<'_> {
    /// Lends the verified module to `read`. A deferred one is built for `machine`.
    pub(super) fn with_module<T>(
        &self,
        machine: Option<&TargetMachine>,
        read: impl FnOnce(&Module<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let read = |module: &Module<'_>| verify(module).and_then(|()| read(module));
        match self {
            Self::Module(module) => {
                let mut result = None;
                module.lend(Box::new(|module| result = Some(read(module))));
                result.expect("`lend` calls its borrower")
            }
            Self::Deferred(build) => read(&build(&Context::create(), machine)?),
            Self::File(path) => read(&Bitcode::load(path)?.parse(&Context::create())?),
        }
    }
}

impl fmt::Debug for Source<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Module(_) | Self::Deferred(_) => f.write_str("Module"),
            Self::File(path) => f.debug_tuple("File").field(path).finish(),
        }
    }
}

/// A copy of a module that can move to another context and thread.
pub(super) struct Bitcode {
    name: String,
    pub(super) bytes: Vec<u8>,
}

impl Bitcode {
    pub(super) fn of(module: &Module<'_>) -> Self {
        // The writer parses the module's assembly for an optional symbol table, and would exit on
        // a mistake in it. That mistake is for the code generator to report.
        let mut bytes = Vec::new();
        let _ = capture(module, || {
            bytes = module.write_bitcode_to_memory().as_slice().to_vec()
        });
        Self {
            name: name(module),
            bytes,
        }
    }

    fn load(path: &Path) -> Result<Self, Error> {
        let name = path.display().to_string();
        let failed = |kind, cause: &dyn std::error::Error| {
            Error::new(kind, format!("cannot read `{}`: {cause}", path.display()))
        };
        let bytes = fs::read(path).map_err(|error| failed(ErrorKind::Io, &error))?;
        // LLVM's reader treats some damage as fatal, so it first runs where that does no harm.
        let file = Self { name, bytes };
        recover(move || file.parse(&Context::create()).map(drop).map(|()| file))
            .map_err(|error| failed(ErrorKind::Invalid, &error))
    }

    pub(super) fn parse<'ctx>(&self, context: &'ctx Context) -> Result<Module<'ctx>, Error> {
        let buffer = MemoryBuffer::create_from_memory_range_copy(&self.bytes, &self.name);
        Module::parse_bitcode_from_buffer(&buffer, context).map_err(|reason| {
            Error::new(
                ErrorKind::Invalid,
                format!("not valid bitcode: {}", reason.to_string()),
            )
        })
    }
}

/// What messages call the module.
pub(super) fn name(module: &Module<'_>) -> String {
    module.get_name().to_string_lossy().into_owned()
}

fn verify(module: &Module<'_>) -> Result<(), Error> {
    module.verify().map_err(|reason| {
        let message = format!(
            "module `{}` is invalid: {}",
            name(module),
            reason.to_string().trim_end()
        );
        Error::new(ErrorKind::Invalid, message)
    })
}
