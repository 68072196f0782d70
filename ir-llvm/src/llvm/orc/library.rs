//! Object files linked into the process.

use std::ffi::CStr;

use super::imports::Resolver;
use super::packed::{self, Allocation};
use super::session::{Dylib, Session};

/// Linked code and data in a namespace of their own. Dropping it frees them.
pub(crate) struct Library(Memory);

enum Memory {
    /// A part of what many modules share.
    Packed { _allocation: Allocation },
    /// Mappings of its own, which LLVM's default linker made.
    Mapped(&'static Session, Dylib),
}

pub(crate) enum LinkError {
    /// The names that the resolver did not know.
    Missing(Vec<String>),
    /// LLVM has no linker for this process.
    Unavailable(String),
    Other(String),
}

impl Library {
    /// Links `objects`, as far as `root` needs them, and gives the address of `root`.
    ///
    /// The native target must be initialised. With `debugger`, the objects are announced to gdb, and
    /// the library must never be dropped.
    pub(crate) fn link(
        objects: &[Vec<u8>],
        root: &CStr,
        resolver: &Resolver,
        debugger: bool,
    ) -> Result<(Self, usize), LinkError> {
        if let Some((_allocation, address)) = packed::link(objects, root, resolver, debugger) {
            return Ok((Self(Memory::Packed { _allocation }), address));
        }
        // The default linker takes any object, and says what is wrong with a bad one.
        let session = Session::shared(debugger).map_err(LinkError::Unavailable)?;
        let dylib = session.empty_dylib();
        let library = Self(Memory::Mapped(session, dylib));
        match session.link(dylib, objects, root, resolver, None) {
            (Ok(address), _) => Ok((library, address)),
            (Err(cause), missing) if missing.is_empty() => Err(LinkError::Other(cause)),
            (Err(_), missing) => Err(LinkError::Missing(missing)),
        }
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        if let Memory::Mapped(session, dylib) = self.0 {
            // SAFETY: addresses in a library are valid only while it lives.
            unsafe { session.recycle(dylib) }
        }
    }
}
