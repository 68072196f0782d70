//! The `Jit` and its builder.

mod code;
mod function;
mod namespace;

use std::path::PathBuf;
use std::sync::Arc;

pub use code::Code;
pub use function::{Function, Scalar, Signature};
use ir_llvm::inkwell::module::Module;
use ir_llvm::jit::{Engine, Options};
pub use namespace::Namespace;

use crate::bfloat::{double_to_bfloat, float_to_bfloat};
use crate::boundary::on_fault;
use crate::{Error, Opt};

/// Compiles modules to machine code for this CPU.
///
/// It is cheap to create and to clone, and any number of threads can compile with it at once.
/// Compiled code does not depend on it, nor on the module's context.
///
/// ```
/// use ir_runtime::Jit;
/// use ir_runtime::inkwell::{context::Context, memory_buffer::MemoryBuffer};
///
/// let text = b"define i32 @one() { ret i32 1 }";
/// let context = Context::create();
/// let module = context.create_module_from_ir(MemoryBuffer::create_from_memory_range_copy(text, "one"))?;
///
/// let one = Jit::new()?.compile(module)?.get::<fn() -> i32>("one")?;
/// assert_eq!(unsafe { one.call() }, 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Jit(pub(crate) Arc<Engine>);

/// Sets up a [`Jit`].
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct JitBuilder(Options);

impl Jit {
    /// A JIT that optimises for the host's CPU.
    ///
    /// # Errors
    /// If LLVM cannot generate code for the host.
    pub fn new() -> Result<Self, Error> {
        Self::builder().build()
    }

    /// Starts from the settings of [`Jit::new`].
    pub fn builder() -> JitBuilder {
        JitBuilder::default()
    }

    /// Compiles any inkwell module, and runs none of its code.
    ///
    /// # Errors
    /// If the module is invalid, needs something that the host lacks, or uses a symbol that nothing
    /// defines.
    pub fn compile(&self, module: Module<'_>) -> Result<Code, Error> {
        let (image, exports) = self
            .0
            .load_module(&module, on_fault as *const () as usize)?;
        Ok(Code::new(image, exports, None))
    }

    /// An empty namespace, whose modules this JIT compiles.
    pub fn namespace(&self) -> Namespace {
        Namespace::new(self)
    }

    /// Waits until the modules that this JIT has compiled so far with [`Opt::Tiered`] have their optimised
    /// code, and the cache has it too.
    pub fn wait(&self) {
        self.0.wait();
    }

    /// The JIT of the process-wide instances.
    pub(crate) fn global() -> Result<Self, Error> {
        Engine::global().map(Self)
    }
}

impl JitBuilder {
    /// How hard to optimise. The default is [`Opt::Default`].
    pub fn opt(mut self, opt: Opt) -> Self {
        self.0.opt = opt;
        self
    }

    /// Keeps machine code in this folder, and loads it from there when the same module is compiled
    /// again. Whoever can write to the folder can run code in this process.
    pub fn cache_dir(mut self, folder: impl Into<PathBuf>) -> Self {
        self.0.cache_dir = Some(folder.into());
        self
    }

    /// Shows compiled code to gdb and perf. Such code is not cached, and stays mapped after it is
    /// dropped, because neither tool is told that an address has been reused.
    ///
    /// The environment variable `IR_DEBUG=1` turns this on for every `Jit`.
    pub fn debug(mut self, debug: bool) -> Self {
        self.0.debug = debug;
        self
    }

    /// Puts a function or a variable behind every declaration called `name`, ahead of the symbols
    /// of the process.
    ///
    /// # Safety
    /// `address` must fit each such declaration, in type and calling convention, and stay valid as
    /// long as code that this JIT compiles can run.
    pub unsafe fn symbol(mut self, name: &str, address: *const ()) -> Self {
        self.0
            .symbols
            .insert(name.to_owned(), address.expose_provenance());
        self
    }

    /// Creates the JIT.
    ///
    /// # Errors
    /// If LLVM cannot generate code for the host, or the cache folder cannot be created.
    pub fn build(mut self) -> Result<Jit, Error> {
        if cfg!(any(target_arch = "x86_64", target_arch = "aarch64")) {
            for (name, address) in [
                ("__truncsfbf2", float_to_bfloat as *const ()),
                ("__truncdfbf2", double_to_bfloat as *const ()),
            ] {
                (self.0.symbols.entry(name.into())).or_insert(address.expose_provenance());
            }
        }
        Ok(Jit(Arc::new(Engine::new(self.0)?)))
    }

    /// Creates the JIT that compiles the process-wide instances, which modules' free functions call.
    ///
    /// # Errors
    /// As for [`build`](Self::build), and if there is one already. The first call of a free function
    /// creates one.
    pub fn build_global(self) -> Result<Jit, Error> {
        let jit = self.build()?;
        jit.0.install().map(|()| jit)
    }
}
