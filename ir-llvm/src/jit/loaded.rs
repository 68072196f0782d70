//! A module in memory, from its constructors to its destructors.

use std::ffi::CStr;
use std::sync::{Arc, Mutex, Once};
use std::thread::{self, ThreadId};
use std::{ptr, slice};

use super::instance::Instance;
use super::options::Symbols;
use super::{exit_handlers, names, process, thread_local};
use crate::llvm::orc::{Library, LinkError, Resolver, lock};
use crate::{Error, ErrorKind};

/// Machine code and its globals. Dropping it runs the module's destructors and frees both.
pub struct Loaded {
    instance: Arc<Instance>,
    addresses: Vec<usize>,
    constructor: Option<unsafe extern "C-unwind" fn()>,
    started: Once,
    /// The thread that is running the constructors.
    starter: Mutex<Option<ThreadId>>,
}

impl Loaded {
    /// With `debug`, gdb is shown the code, which then stays mapped for good.
    pub(super) fn link(
        name: &str,
        objects: &[Vec<u8>],
        symbols: Symbols,
        entries: usize,
        debug: bool,
    ) -> Result<Self, Error> {
        let instance = Instance::new();
        let importer = Arc::clone(&instance);
        let resolver: Resolver =
            Arc::new(move |symbol: &CStr| resolve(symbol, &importer, &symbols));
        let (library, table) = Library::link(objects, names::TABLE, &resolver, debug)
            .map_err(|error| link_error(name, error))?;
        instance.own(library);
        if debug {
            // gdb and perf are not told when an address changes hands.
            instance.leak();
        }
        // SAFETY: `lower` made the table, from the constructor or null and then the entries.
        let (constructor, addresses) = unsafe {
            let table = ptr::with_exposed_provenance::<usize>(table);
            (
                *table.cast(),
                slice::from_raw_parts(table.add(1), entries).to_vec(),
            )
        };
        Ok(Self {
            instance,
            addresses,
            constructor,
            started: Once::new(),
            starter: Mutex::new(None),
        })
    }

    /// Splits off the addresses past the first `entries`.
    pub(super) fn split_off(&mut self, entries: usize) -> Vec<usize> {
        self.addresses.split_off(entries)
    }

    /// The address of an entry, once the module's constructors have run.
    ///
    /// # Safety
    /// The index must be that of an entry. The module's constructors, and its destructors later on,
    /// must be sound to run.
    #[inline(always)]
    pub unsafe fn entry(&self, index: usize) -> *const () {
        // SAFETY: as the caller says.
        ptr::with_exposed_provenance(unsafe {
            if self.constructor.is_some() && !self.started.is_completed() {
                self.first_entry(index)
            } else {
                *self.addresses.get_unchecked(index)
            }
        })
    }

    /// It gives the address so that the caller need not keep `self`, nor save a register to do so.
    ///
    /// # Safety
    /// As for [`entry`](Self::entry).
    #[cold]
    unsafe fn first_entry(&self, index: usize) -> usize {
        // SAFETY: as the caller says.
        unsafe { self.start() };
        self.addresses[index]
    }

    /// Runs the constructors if no thread has, or waits for the thread that does. A call from within
    /// a constructor returns at once.
    ///
    /// # Safety
    /// As for [`entry`](Self::entry).
    unsafe fn start(&self) {
        let Some(constructor) = self.constructor else {
            return;
        };
        let this_thread = Some(thread::current().id());
        if *lock(&self.starter) == this_thread {
            return;
        }
        self.started.call_once(|| {
            *lock(&self.starter) = this_thread;
            let _reset = Reset(&self.starter);
            // SAFETY: the caller vouches for the constructors, and `self` keeps them mapped.
            unsafe { constructor() }
        });
    }
}

/// Clears the starter even if a constructor panics, so that later calls meet the poisoned `Once`.
struct Reset<'a>(&'a Mutex<Option<ThreadId>>);

impl Drop for Reset<'_> {
    fn drop(&mut self) {
        *lock(self.0) = None;
    }
}

impl Drop for Loaded {
    fn drop(&mut self) {
        // SAFETY: destructors are registered only by code that a caller vouched for, and it is still
        // mapped.
        unsafe {
            thread_local::finish(Arc::as_ptr(&self.instance));
            exit_handlers::finish(&self.instance);
        }
    }
}

fn resolve(symbol: &CStr, instance: &Arc<Instance>, symbols: &Symbols) -> Option<usize> {
    let name = symbol.to_string_lossy();
    if let Some(name) = name.strip_prefix(names::HOST_PREFIX) {
        return symbols.get(name).copied();
    }
    let handle = Arc::as_ptr(instance).expose_provenance();
    if [names::AT_FORK, names::AT_QUICK_EXIT, c"__dso_handle"].contains(&symbol) {
        exit_handlers::share_with_libc(instance);
    }
    // The C library cannot be made to forget what these register. glibc's last two never get here.
    if [c"on_exit", c"at_quick_exit", c"pthread_atfork"].contains(&symbol) {
        instance.leak();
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
