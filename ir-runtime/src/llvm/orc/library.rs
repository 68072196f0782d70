//! Object files linked into the process.

use std::ffi::{CStr, c_void};
use std::mem::{self, ManuallyDrop};
use std::sync::mpsc::{self, SyncSender};

use inkwell::llvm_sys::error::LLVMErrorRef;
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;
use inkwell::memory_buffer::MemoryBuffer;

use super::imports::Resolver;
use super::lock;
use super::session::{Dylib, Session, check, take_reports};

/// Linked code and data in a namespace of their own. Dropping it unmaps them.
pub(crate) struct Library {
    session: &'static Session,
    dylib: Dylib,
}

pub(crate) enum LinkError {
    /// The names that the resolver did not know.
    Missing(Vec<String>),
    Other(String),
}

type Answer = Result<usize, String>;

impl Library {
    /// Links `objects`, as far as `root` needs them, and gives the address of `root`.
    pub(crate) fn link(
        session: &'static Session,
        objects: &[Vec<u8>],
        root: &CStr,
        resolver: Resolver,
    ) -> Result<(Self, usize), LinkError> {
        let dylib = session.empty_dylib();
        let library = Self { session, dylib };
        lock(dylib.imports).resolver = Some(resolver);
        take_reports();
        let added = objects.iter().try_for_each(|object| library.add(object));
        let address = added.and_then(|()| library.look_up(root));
        let missing = {
            let mut imports = lock(dylib.imports);
            imports.resolver = None;
            mem::take(&mut imports.missing)
        };
        match address {
            Ok(address) => Ok((library, address)),
            Err(_) if !missing.is_empty() => Err(LinkError::Missing(missing)),
            Err(outcome) => {
                let cause = take_reports().into_iter().next();
                Err(LinkError::Other(cause.unwrap_or(outcome)))
            }
        }
    }

    fn add(&self, object: &[u8]) -> Result<(), String> {
        let buffer = ManuallyDrop::new(MemoryBuffer::create_from_memory_range_copy(
            object, "object",
        ));
        // SAFETY: the JIT takes the buffer over, also when it fails.
        unsafe {
            check(LLVMOrcLLJITAddObjectFile(
                self.session.jit,
                self.dylib.raw,
                buffer.as_mut_ptr(),
            ))
        }
    }

    fn look_up(&self, name: &CStr) -> Answer {
        let (sender, receiver) = mpsc::sync_channel::<Answer>(1);
        // SAFETY: both arrays have one element and are copied, and `answer` runs exactly once and
        // takes the box. The lookup consumes the reference to the name.
        unsafe {
            let mut place = LLVMOrcCJITDylibSearchOrderElement {
                JD: self.dylib.raw,
                JDLookupFlags:
                    LLVMOrcJITDylibLookupFlags::LLVMOrcJITDylibLookupFlagsMatchAllSymbols,
            };
            let mut symbol = LLVMOrcCLookupSetElement {
                Name: LLVMOrcLLJITMangleAndIntern(self.session.jit, name.as_ptr()),
                LookupFlags: LLVMOrcSymbolLookupFlags::LLVMOrcSymbolLookupFlagsRequiredSymbol,
            };
            let kind = LLVMOrcLookupKind::LLVMOrcLookupKindStatic;
            let sender = Box::into_raw(Box::new(sender)).cast();
            let session = self.session.execution;
            LLVMOrcExecutionSessionLookup(
                session,
                kind,
                &mut place,
                1,
                &mut symbol,
                1,
                answer,
                sender,
            );
        }
        // Threads that link at the same time take each other's work, so the answer may come late.
        receiver.recv().expect("ORC answers every lookup")
    }
}

extern "C" fn answer(
    error: LLVMErrorRef,
    found: LLVMOrcCSymbolMapPairs,
    _: usize,
    sender: *mut c_void,
) {
    // SAFETY: `sender` is the box from `look_up`, and on success its one symbol is in `found`.
    unsafe {
        let sender = Box::from_raw(sender.cast::<SyncSender<Answer>>());
        _ = sender.send(check(error).map(|()| (*found).Sym.Address as usize));
    }
}

impl Drop for Library {
    fn drop(&mut self) {
        // SAFETY: addresses in a library are valid only while it lives.
        unsafe { self.session.recycle(self.dylib) }
    }
}
