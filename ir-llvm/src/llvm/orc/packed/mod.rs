//! Links with RuntimeDyld into memory that many modules share.
//!
//! JITLink, LLVM's default, gives each object three mappings, and the C API cannot change that. It
//! is also superlinear in the number of functions. RuntimeDyld takes its memory from callbacks, but
//! does not report a relocation that it cannot apply. So `requirements` first checks that an object has
//! none, and any object that fails the check is left to JITLink.

mod arena;
mod free_list;
mod region;
mod requirements;
mod sections;
mod unwind;

use std::ffi::CStr;
use std::mem;
use std::sync::Mutex;

pub(super) use arena::Allocation;
use requirements::Requirements;
use sections::Sections;

use super::imports::Resolver;
use super::lock;
use super::session::Session;

/// RuntimeDyld applies no relocation for a symbol with this address, which leaves a null pointer.
const ABSENT: usize = usize::MAX;

/// The callbacks are not told which object they serve, so one thread at a time uses a linker.
struct Linker {
    session: Session,
    sections: &'static Mutex<Sections>,
}

/// Without and with support for debuggers.
static IDLE: [Mutex<Vec<Linker>>; 2] = [const { Mutex::new(Vec::new()) }; 2];

/// Gives the memory of the linked objects and the address of `root`, or `None` for any failure.
///
/// A debugger is never told that code has gone, so with `debugger` the memory must not be dropped.
pub(super) fn link(
    objects: &[Vec<u8>],
    root: &CStr,
    resolver: &Resolver,
    debugger: bool,
) -> Option<(Allocation, usize)> {
    let requirements = Requirements::of(objects)?;
    let idle = &IDLE[usize::from(debugger)];
    let kept = lock(idle).pop();
    let linker = kept.or_else(|| Linker::new(debugger))?;
    let linked = linker.link(objects, &requirements, root, resolver, debugger);
    lock(idle).push(linker);
    linked
}

impl Linker {
    fn new(debugger: bool) -> Option<Self> {
        let sections = &*Box::leak(Box::new(Mutex::new(Sections::new(debugger))));
        let session = sections::create_session(sections).ok()?;
        Some(Self { session, sections })
    }

    fn link(
        &self,
        objects: &[Vec<u8>],
        requirements: &Requirements<'_>,
        root: &CStr,
        resolver: &Resolver,
        debugger: bool,
    ) -> Option<(Allocation, usize)> {
        let memory = Allocation::new(
            requirements.text_bytes,
            requirements.data_bytes,
            requirements.frames,
        )?;
        lock(self.sections).place_in(&memory);
        let dylib = self.session.empty_dylib();
        // RuntimeDyld looks up weak symbols as required ones, so it is told that they all exist.
        let (address, missing) = self
            .session
            .link(dylib, objects, root, resolver, Some(ABSENT));
        let eh_frames = mem::take(&mut lock(self.sections).eh_frames);
        // SAFETY: RuntimeDyld has written these sections into `memory`, and has finished.
        let is_sealed = unsafe { memory.seal(&eh_frames) };
        let is_complete = missing.iter().all(|name| requirements.is_weak_import(name));
        let address = address.ok().filter(|_| is_sealed && is_complete);
        if !debugger || address.is_none() {
            // This takes the objects off the unwinder's list, which it searches linearly before GCC 13.
            // SAFETY: the code needs nothing of the dylib. The callbacks free no memory.
            unsafe { self.session.recycle(dylib) };
        }
        Some((memory, address?))
    }
}
