//! The public builder.

use std::path::{Path, PathBuf};

use inkwell::module::Module;

use super::Format;
use super::input::Input;
use super::render::{self, OutputOptions};
use crate::atomic;
use crate::codegen::Opt;
use crate::error::{Error, ErrorKind};
use crate::llvm::exit::delay_exit;

/// One or more modules, ready to be written as a file, a string or bytes.
///
/// Nothing happens before [`write`](Self::write), [`text`](Self::text) or [`bytes`](Self::bytes),
/// and those never change the modules.
///
/// ```
/// # use ir_llvm as ir_runtime;
/// use ir_runtime::{Format, Output, inkwell::context::Context};
///
/// let context = Context::create();
/// let module = context.create_module("empty");
/// let object = Output::new(&module).target("aarch64-unknown-linux-gnu").bytes(Format::Object)?;
/// assert!(object.starts_with(b"\x7fELF"));
/// # Ok::<(), ir_runtime::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is written until `write`, `text` or `bytes` is called"]
pub struct Output<'a> {
    inputs: Vec<Input<'a>>,
    options: OutputOptions,
}

impl<'a> Output<'a> {
    /// The output of any inkwell module.
    pub fn new(module: &'a Module<'_>) -> Self {
        Self::of(Input::Module(module))
    }

    /// The output of the module in a bitcode file, such as `clang -c -emit-llvm` writes.
    pub fn bitcode_file(path: impl Into<PathBuf>) -> Self {
        Self::of(Input::File(path.into()))
    }

    pub(super) fn of(input: Input<'a>) -> Self {
        Self {
            inputs: vec![input],
            options: OutputOptions::default(),
        }
    }

    /// Links in the modules of `other`, which may come from any context. Its settings are not used.
    ///
    /// Defining a symbol twice is an error, as is declaring a function with the wrong type.
    pub fn link(mut self, other: impl Into<Self>) -> Self {
        self.inputs.extend(other.into().inputs);
        self
    }

    /// Sets the target triple, such as `aarch64-unknown-linux-gnu`.
    ///
    /// The default is the triple that the IR names, or else the host's.
    pub fn target(mut self, triple: &str) -> Self {
        self.options.target.triple = Some(triple.to_owned());
        self
    }

    /// Sets the CPU, as `llc -mcpu` spells it. `native` is the host's, with its features.
    ///
    /// The default is the CPU that each function names, or else the target's baseline.
    pub fn cpu(mut self, cpu: &str) -> Self {
        self.options.target.cpu = Some(cpu.to_owned());
        self
    }

    /// Turns CPU features on or off, as `llc -mattr` spells them: `+avx2,-fma`.
    pub fn features(mut self, features: &str) -> Self {
        self.options.target.features = Some(features.to_owned());
        self
    }

    /// Optimises for the target, after linking. By default the IR stays as it is written.
    pub fn opt(mut self, opt: Opt) -> Self {
        self.options.opt = Some(opt);
        self
    }

    /// Draws only the function of this name, without the `@`. Only pictures are affected.
    pub fn function(mut self, name: &str) -> Self {
        self.options.function = Some(name.to_owned());
        self
    }

    /// Writes the file in the [`Format`] that its extension names.
    ///
    /// # Errors
    ///
    /// Those of [`bytes`](Self::bytes), an unknown extension, or a file that cannot be written.
    /// After any error, an existing file is as it was.
    pub fn write(&self, path: impl AsRef<Path>) -> Result<(), Error> {
        let path = path.as_ref();
        let failed = |kind, cause: &dyn std::error::Error| {
            Error::new(kind, format!("cannot write `{}`: {cause}", path.display()))
        };
        let bytes = self
            .bytes(Format::of(path)?)
            .map_err(|error| failed(error.kind(), &error))?;
        atomic::write(path, &bytes).map_err(|error| failed(ErrorKind::Io, &error))
    }

    /// The output as a string.
    ///
    /// # Errors
    ///
    /// Those of [`bytes`](Self::bytes), or a binary format.
    pub fn text(&self, format: Format) -> Result<String, Error> {
        if format.is_binary() {
            let message = format!("`Format::{format:?}` is not text; use `bytes`");
            return Err(Error::new(ErrorKind::Unsupported, message));
        }
        Ok(String::from_utf8_lossy(&self.bytes(format)?).into_owned())
    }

    /// The output as bytes.
    ///
    /// # Errors
    ///
    /// A module is invalid, the modules do not link, or the target is unknown or cannot run them.
    pub fn bytes(&self, format: Format) -> Result<Vec<u8>, Error> {
        delay_exit(|| render::render(&self.inputs, &self.options, format))
    }
}

impl<'a> From<&'a Module<'_>> for Output<'a> {
    fn from(module: &'a Module<'_>) -> Self {
        Self::new(module)
    }
}
