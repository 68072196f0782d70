//! Hands objects to a session, and waits until they are linked.

use std::ffi::{CStr, c_void};
use std::mem::{self, ManuallyDrop};
use std::sync::{Arc, OnceLock};

use inkwell::llvm_sys::error::LLVMErrorRef;
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;
use inkwell::memory_buffer::MemoryBuffer;

use super::imports::Resolver;
use super::lock;
use super::session::{Dylib, Session, check, take_reports};

type Answer = Result<usize, String>;

impl Session {
    /// Links `objects` into `dylib`, as far as `root` needs them. Gives the address of `root`, and
    /// the names that the resolver did not know. Those get the address `placeholder`, if there is one.
    pub(super) fn link(
        &self,
        dylib: Dylib,
        objects: &[Vec<u8>],
        root: &CStr,
        resolver: &Resolver,
        placeholder: Option<usize>,
    ) -> (Answer, Vec<String>) {
        {
            let mut imports = lock(dylib.imports);
            imports.resolver = Some(Resolver::clone(resolver));
            imports.placeholder = placeholder;
        }
        take_reports();
        let added = objects
            .iter()
            .try_for_each(|object| self.add(dylib, object));
        let address = added.and_then(|()| self.look_up(dylib, root));
        let address =
            address.map_err(|outcome| take_reports().into_iter().next().unwrap_or(outcome));
        let mut imports = lock(dylib.imports);
        imports.resolver = None;
        (address, mem::take(&mut imports.missing))
    }

    fn add(&self, dylib: Dylib, object: &[u8]) -> Result<(), String> {
        let buffer = ManuallyDrop::new(MemoryBuffer::create_from_memory_range_copy(
            object, "object",
        ));
        // SAFETY: the JIT takes the buffer over, also when it fails.
        unsafe {
            check(LLVMOrcLLJITAddObjectFile(
                self.jit,
                dylib.raw,
                buffer.as_mut_ptr(),
            ))
        }
    }

    fn look_up(&self, dylib: Dylib, name: &CStr) -> Answer {
        let reply = Arc::new(OnceLock::<Answer>::new());
        // SAFETY: both arrays have one element and are copied, and `answer` runs exactly once and
        // takes the `Arc`. The lookup consumes the reference to the name.
        unsafe {
            let mut place = LLVMOrcCJITDylibSearchOrderElement {
                JD: dylib.raw,
                JDLookupFlags:
                    LLVMOrcJITDylibLookupFlags::LLVMOrcJITDylibLookupFlagsMatchAllSymbols,
            };
            let mut symbol = LLVMOrcCLookupSetElement {
                Name: LLVMOrcLLJITMangleAndIntern(self.jit, name.as_ptr()),
                LookupFlags: LLVMOrcSymbolLookupFlags::LLVMOrcSymbolLookupFlagsRequiredSymbol,
            };
            let kind = LLVMOrcLookupKind::LLVMOrcLookupKindStatic;
            let context = Arc::into_raw(Arc::clone(&reply)).cast_mut().cast();
            let session = self.execution;
            LLVMOrcExecutionSessionLookup(
                session,
                kind,
                &mut place,
                1,
                &mut symbol,
                1,
                answer,
                context,
            );
        }
        // Threads that link at the same time take each other's work, so the answer may come late.
        reply.wait().clone()
    }
}

extern "C" fn answer(
    error: LLVMErrorRef,
    found: LLVMOrcCSymbolMapPairs,
    _: usize,
    context: *mut c_void,
) {
    // SAFETY: `context` is the `Arc` from `look_up`, and on success its one symbol is in `found`.
    unsafe {
        let reply = Arc::from_raw(context.cast::<OnceLock<Answer>>());
        _ = reply.set(check(error).map(|()| (*found).Sym.Address as usize));
    }
}
