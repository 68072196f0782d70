//! Links object files into the process, and does for them what a dynamic loader would.

mod exit_handlers;
pub(super) mod perf;
mod process;
mod thread_local;

use std::ffi::CStr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, Weak};
use std::{mem, ptr};

use exit_handlers::ExitHandlers;

use super::background::Ticket;
use super::{Symbols, names};
use crate::boundary::table;
use crate::codegen::dump::timed_by_name;
use crate::llvm::orc::{Library, LinkError, Resolver, lock};
use crate::sort;
use crate::{Error, ErrorKind};

/// Machine code and its globals. Dropping it runs the destructors that its code has registered, and
/// frees both.
pub struct Image {
    /// The job that compiles its second tier.
    pub(super) job: Option<Ticket>,
    dso: Arc<Dso>,
    table: usize,
}

/// An image that may have been dropped.
pub(super) struct WeakImage {
    dso: Weak<Dso>,
    table: usize,
}

/// Images that call each other, and so are freed together.
pub(super) trait Group: Send + Sync {
    /// Notes that the table of the image with this [handle](Image::handle) has changed.
    fn table_changed(&self, handle: usize);
}

/// Keeps an image mapped. Its address is the module's `__dso_handle`, which the code passes to the runtime.
struct Dso {
    this: Weak<Self>,
    exit_handlers: ExitHandlers,
    /// One for each tier.
    libraries: Mutex<Vec<Library>>,
    group: Option<Weak<dyn Group>>,
}

/// Keeps an image mapped, and all that it may call.
struct Mapped {
    dso: Arc<Dso>,
    group: Option<Arc<dyn Group>>,
}

impl Dso {
    /// None if it or its group has been dropped.
    fn keep_mapped(this: &Weak<Self>) -> Option<Mapped> {
        let dso = this.upgrade()?;
        let group = match &dso.group {
            Some(group) => Some(group.upgrade()?),
            None => None,
        };
        Some(Mapped { dso, group })
    }

    /// Gives the address of the objects' table.
    fn link(
        self: &Arc<Self>,
        name: &str,
        objects: &[Vec<u8>],
        symbols: Symbols,
        debug: bool,
    ) -> Result<usize, Error> {
        let importer = Arc::clone(self);
        let resolver: Resolver =
            Arc::new(move |symbol: &CStr| resolve(symbol, &importer, &symbols));
        let (library, table) = timed_by_name(name, "link", || {
            Library::link(objects, table::NAME, &resolver, debug)
        })
        .map_err(|error| link_error(name, error, self.group.is_some()))?;
        lock(&self.libraries).push(library);
        Ok(table)
    }
}

impl Image {
    /// With `debug`, gdb is shown the code, which then stays mapped for good.
    pub(super) fn link(
        name: &str,
        objects: &[Vec<u8>],
        symbols: Symbols,
        group: Option<Weak<dyn Group>>,
        debug: bool,
    ) -> Result<Self, Error> {
        let dso = Arc::new_cyclic(|this| Dso {
            this: this.clone(),
            exit_handlers: ExitHandlers::default(),
            libraries: Mutex::default(),
            group,
        });
        let table = dso.link(name, objects, symbols, debug)?;
        if debug {
            // gdb and perf are not told when an address is reused.
            mem::forget(Arc::clone(&dso));
        }
        Ok(Self {
            job: None,
            dso,
            table,
        })
    }

    /// The address of the constructor or null, followed by that of each entry. Entries must be read
    /// atomically, since a second tier replaces them.
    pub fn table(&self) -> *const *const () {
        ptr::with_exposed_provenance(self.table)
    }

    /// # Safety
    /// The table has an entry of this index.
    pub(super) unsafe fn entry(&self, index: usize) -> usize {
        // SAFETY: as the caller says.
        unsafe { entry(self.table, index) }.load(Ordering::Acquire)
    }

    /// What its code passes to the runtime as `__dso_handle`.
    pub(super) fn handle(&self) -> usize {
        Arc::as_ptr(&self.dso).expose_provenance()
    }

    pub(super) fn downgrade(&self) -> WeakImage {
        let (dso, table) = (Arc::downgrade(&self.dso), self.table);
        WeakImage { dso, table }
    }

    /// Runs the destructors that its code has registered so far.
    pub(super) fn finish(&self) {
        // SAFETY: only code that has run registers destructors, and whoever ran it vouched for them.
        // They are still mapped.
        unsafe {
            thread_local::finish(Arc::as_ptr(&self.dso));
            exit_handlers::finish(&self.dso);
        }
    }
}

impl Drop for Image {
    fn drop(&mut self) {
        self.finish();
    }
}

impl WeakImage {
    /// Links a second tier into the image, if that is still there, and switches the first `entries` to it.
    ///
    /// # Safety
    /// Both tables have that many entries, and each of the new ones can take the old one's place.
    pub(super) unsafe fn switch_to(
        &self,
        name: &str,
        objects: &[Vec<u8>],
        symbols: Symbols,
        entries: usize,
    ) -> Result<(), Error> {
        let Some(Mapped { dso, group }) = Dso::keep_mapped(&self.dso) else {
            return Ok(());
        };
        let table = dso.link(name, objects, symbols, false)?;
        for index in 0..entries {
            // SAFETY: as the caller says, and `dso` keeps both tables mapped.
            let (old, new) = unsafe { (entry(self.table, index), entry(table, index)) };
            old.store(new.load(Ordering::Relaxed), Ordering::Release);
        }
        group.inspect(|group| group.table_changed(Arc::as_ptr(&dso).addr()));
        Ok(())
    }
}

/// # Safety
/// A table with an entry of this index stays at `table` for as long as the result is used.
unsafe fn entry<'a>(table: usize, index: usize) -> &'a AtomicUsize {
    // SAFETY: as the caller says. Entries follow the constructor.
    unsafe { &*ptr::with_exposed_provenance::<AtomicUsize>(table).add(1 + index) }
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

fn link_error(module: &str, error: LinkError, is_in_namespace: bool) -> Error {
    let problem = match error {
        LinkError::Missing(mut names) => {
            sort::by(&mut names, Ord::cmp);
            names.dedup();
            let advice = if is_in_namespace {
                "add its module to the namespace first, make it `lazy`, or put a Rust function behind the declaration with `JitBuilder::symbol`"
            } else {
                "add a definition, or put a Rust function behind the declaration with `use` or `JitBuilder::symbol`; a `use` holds only for its own `module().compile(…)`, so a module from `build` needs `symbol`"
            };
            format!("nothing defines `{}`; {advice}", names.join("`, `"))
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
