//! Links object files into the process, and does for them what a dynamic loader would.

mod exit_handlers;
pub(super) mod perf;
mod process;
mod thread_local;

use std::ffi::CStr;
use std::sync::{Arc, OnceLock, Weak};
use std::{mem, ptr};

use exit_handlers::ExitHandlers;

use super::{Symbols, names};
use crate::boundary::table;
use crate::llvm::orc::{Library, LinkError, Resolver};
use crate::{Error, ErrorKind};

/// Machine code and its globals. Dropping it runs the destructors that its code has registered, and
/// frees both.
pub struct Image {
    dso: Arc<Dso>,
    table: usize,
}

/// Keeps an image mapped. Its address is the module's `__dso_handle`, which the code passes to the runtime.
struct Dso {
    this: Weak<Self>,
    exit_handlers: ExitHandlers,
    library: OnceLock<Library>,
}

impl Image {
    /// With `debug`, gdb is shown the code, which then stays mapped for good.
    pub(super) fn link(
        name: &str,
        objects: &[Vec<u8>],
        symbols: Symbols,
        debug: bool,
    ) -> Result<Self, Error> {
        let dso = Arc::new_cyclic(|this| Dso {
            this: this.clone(),
            exit_handlers: ExitHandlers::default(),
            library: OnceLock::new(),
        });
        let importer = Arc::clone(&dso);
        let resolver: Resolver =
            Arc::new(move |symbol: &CStr| resolve(symbol, &importer, &symbols));
        let (library, table) = Library::link(objects, table::NAME, &resolver, debug)
            .map_err(|error| link_error(name, error))?;
        dso.library.get_or_init(|| library);
        if debug {
            // gdb and perf are not told when an address is reused.
            mem::forget(Arc::clone(&dso));
        }
        Ok(Self { dso, table })
    }

    /// The address of the constructor or null, followed by that of each entry.
    pub fn table(&self) -> *const *const () {
        ptr::with_exposed_provenance(self.table)
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        // SAFETY: only code that has run registers destructors, and whoever ran it vouched for them.
        // They are still mapped.
        unsafe {
            thread_local::finish(Arc::as_ptr(&self.dso));
            exit_handlers::finish(&self.dso);
        }
    }
}

fn resolve(symbol: &CStr, dso: &Arc<Dso>, symbols: &Symbols) -> Option<usize> {
    let name = symbol.to_string_lossy();
    if let Some(name) = name.strip_prefix(names::HOST_PREFIX) {
        return symbols.get(name).copied();
    }
    let handle = Arc::as_ptr(dso).expose_provenance();
    if [names::AT_FORK, names::AT_QUICK_EXIT, c"__dso_handle"].contains(&symbol) {
        exit_handlers::share_with_libc(dso);
    }
    // The C library cannot be made to forget what these register, so the code stays mapped. With glibc,
    // lowering has replaced the last two.
    if [c"on_exit", c"at_quick_exit", c"pthread_atfork"].contains(&symbol) {
        mem::forget(Arc::clone(dso));
    }
    match symbol {
        _ if symbol == names::HANDLE || symbol == c"__dso_handle" => Some(handle),
        _ if symbol == names::AT_EXIT => Some(exit_handlers::register as *const () as usize),
        _ if symbol == names::AT_FORK => process::find(c"__register_atfork"),
        _ if symbol == names::AT_QUICK_EXIT => process::find(c"__cxa_at_quick_exit"),
        _ if symbol == names::AT_THREAD_EXIT => Some(thread_local::at_exit as *const () as usize),
        _ if symbol == names::THREAD_LOCAL => Some(thread_local::address as *const () as usize),
        // A host symbol that is not declared may still serve a call that the code generator made.
        _ => process::find(symbol).or_else(|| symbols.get(&*name).copied()),
    }
}

fn link_error(module: &str, error: LinkError) -> Error {
    let problem = match error {
        LinkError::Missing(mut names) => {
            names.sort();
            names.dedup();
            format!(
                "nothing defines `{}`; add a definition, or put a Rust function behind the declaration with `use` or `JitBuilder::symbol`; a `use` holds only for its own `module().compile(…)`, so a module from `build` needs `symbol`",
                names.join("`, `")
            )
        }
        LinkError::Unavailable(why) => {
            return Error::new(
                ErrorKind::Unsupported,
                format!("the JIT cannot start: {why}"),
            );
        }
        LinkError::Other(cause) => format!("it cannot be linked: {cause}"),
    };
    Error::new(ErrorKind::Link, format!("in module `{module}`: {problem}"))
}
