//! An LLJIT that lasts as long as the process, and its pool of empty JITDylibs.

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_void};
use std::mem::ManuallyDrop;
use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, OnceLock};

use inkwell::llvm_sys::error::*;
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::*;
use inkwell::targets::{Target, TargetMachine, TargetMachineOptions};

use super::imports::Imports;
use super::lock;

/// How many libraries are unloaded between two sweeps of the names that they leave behind.
const SWEEP_INTERVAL: usize = 64;

thread_local! {
    /// A failed lookup says only that it failed. The cause goes to the session's reporter first.
    static REPORTS: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// A linker. It is never disposed of, so code and the `Jit` that made it can go in any order.
pub(super) struct Session {
    pub(super) jit: LLVMOrcLLJITRef,
    pub(super) execution: LLVMOrcExecutionSessionRef,
    /// The C API cannot remove a JITDylib, so emptied ones are used again.
    spare: Mutex<Vec<Dylib>>,
    created: AtomicUsize,
    unloaded: AtomicUsize,
}

// SAFETY: ORC's session and linking layer do their own locking. The IR compiler, which does not,
// is never used.
unsafe impl Send for Session {}
// SAFETY: as above.
unsafe impl Sync for Session {}

/// A namespace of symbols in a [`Session`].
#[derive(Clone, Copy)]
pub(super) struct Dylib {
    pub(super) raw: LLVMOrcJITDylibRef,
    pub(super) imports: &'static Mutex<Imports>,
}

// SAFETY: every operation on a JITDylib takes the session's lock.
unsafe impl Send for Dylib {}
// SAFETY: as above.
unsafe impl Sync for Dylib {}

impl Session {
    /// LLVM's default linker. With `debugger`, objects are announced to gdb.
    pub(super) fn shared(debugger: bool) -> Result<&'static Self, String> {
        static SESSIONS: [OnceLock<Result<Session, String>>; 2] = [const { OnceLock::new() }; 2];
        let create = || Self::new(|_| {}, debugger);
        let session = SESSIONS[usize::from(debugger)].get_or_init(create);
        session.as_ref().map_err(String::clone)
    }

    /// `configure` is lent a live builder.
    pub(super) fn new(
        configure: impl FnOnce(LLVMOrcLLJITBuilderRef),
        debugger: bool,
    ) -> Result<Self, String> {
        let machine = ManuallyDrop::new(generic_machine()?);
        let mut jit = ptr::null_mut();
        // SAFETY: the machine, its description and the builder are each consumed by the next step, and
        // `jit` is used only after success.
        let execution = unsafe {
            let target =
                LLVMOrcJITTargetMachineBuilderCreateFromTargetMachine(machine.as_mut_ptr());
            let builder = LLVMOrcCreateLLJITBuilder();
            LLVMOrcLLJITBuilderSetJITTargetMachineBuilder(builder, target);
            configure(builder);
            check(LLVMOrcCreateLLJIT(&mut jit, builder))?;
            if debugger {
                check(LLVMOrcLLJITEnableDebugSupport(jit))
                    .map_err(|why| format!("{why}; debugging needs LLVM as a shared library"))?;
            }
            let execution = LLVMOrcLLJITGetExecutionSession(jit);
            LLVMOrcExecutionSessionSetErrorReporter(execution, report, ptr::null_mut());
            execution
        };
        Ok(Self {
            jit,
            execution,
            spare: Mutex::default(),
            created: AtomicUsize::new(0),
            unloaded: AtomicUsize::new(0),
        })
    }

    pub(super) fn empty_dylib(&self) -> Dylib {
        if let Some(dylib) = lock(&self.spare).pop() {
            return dylib;
        }
        let number = self.created.fetch_add(1, Ordering::Relaxed);
        let name = CString::new(format!("module{number}")).expect("there is no NUL in it");
        // SAFETY: the name is unique in this session, as LLVM requires, and the dylib is new.
        unsafe {
            let raw = LLVMOrcExecutionSessionCreateBareJITDylib(self.execution, name.as_ptr());
            let imports = Imports::attach(raw, LLVMOrcLLJITGetGlobalPrefix(self.jit) as u8);
            Dylib { raw, imports }
        }
    }

    /// Empties `dylib`: deregisters its unwind tables, and unmaps what LLVM mapped for it.
    ///
    /// # Safety
    /// Nothing may use those again.
    pub(super) unsafe fn recycle(&self, dylib: Dylib) {
        // SAFETY: the caller gives the dylib up.
        if unsafe { check(LLVMOrcJITDylibClear(dylib.raw)) }.is_ok() {
            lock(&self.spare).push(dylib);
        }
        if self
            .unloaded
            .fetch_add(1, Ordering::Relaxed)
            .is_multiple_of(SWEEP_INTERVAL)
        {
            // SAFETY: the pool has its own lock, and keeps the names that are still referred to.
            unsafe {
                let names = LLVMOrcExecutionSessionGetSymbolStringPool(self.execution);
                LLVMOrcSymbolStringPoolClearDeadEntries(names);
            }
        }
    }
}

/// A linker needs only the triple. Left to itself, LLJIT detects the CPU and parses its features twice,
/// which takes longer than linking.
fn generic_machine() -> Result<TargetMachine, String> {
    let triple = TargetMachine::get_default_triple();
    let target = Target::from_triple(&triple).map_err(|why| why.to_string())?;
    (target.create_target_machine_from_options(&triple, TargetMachineOptions::default()))
        .ok_or_else(|| "LLVM has no target machine for this process".to_owned())
}

/// What the session reported on this thread since the last call.
pub(super) fn take_reports() -> Vec<String> {
    REPORTS.try_with(RefCell::take).unwrap_or_default()
}

extern "C" fn report(_: *mut c_void, error: LLVMErrorRef) {
    // SAFETY: the reporter owns the error.
    if let Err(message) = unsafe { check(error) } {
        _ = REPORTS.try_with(|reports| reports.borrow_mut().push(message));
    }
}

/// # Safety
/// `error` is null or an error that the caller owns. It is consumed.
pub(super) unsafe fn check(error: LLVMErrorRef) -> Result<(), String> {
    if error.is_null() {
        return Ok(());
    }
    // SAFETY: taking the message consumes the error, and the message is then ours to free.
    unsafe {
        let text = LLVMGetErrorMessage(error);
        let message = CStr::from_ptr(text).to_string_lossy().trim_end().to_owned();
        LLVMDisposeErrorMessage(text);
        Err(message)
    }
}
