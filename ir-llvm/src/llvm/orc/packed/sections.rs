//! RuntimeDyld's memory manager, which lays sections out in an [`Allocation`].

use std::ffi::{CStr, c_char, c_uint, c_void};
use std::ops::Range;
use std::ptr;
use std::sync::Mutex;

use inkwell::llvm_sys::execution_engine::LLVMCreateGDBRegistrationListener;
use inkwell::llvm_sys::orc2::ee::*;
use inkwell::llvm_sys::orc2::lljit::*;
use inkwell::llvm_sys::orc2::{LLVMOrcExecutionSessionRef, LLVMOrcObjectLayerRef};
use inkwell::llvm_sys::prelude::LLVMBool;

use super::arena::Allocation;
use crate::llvm::orc::lock;
use crate::llvm::orc::session::Session;

/// The state of one linker's callbacks.
pub(super) struct Sections {
    debugger: bool,
    /// The addresses that are still unused.
    text: Range<usize>,
    data: Range<usize>,
    /// Where each object's `.eh_frame` went.
    pub(super) eh_frames: Vec<usize>,
}

impl Sections {
    pub(super) fn new(debugger: bool) -> Self {
        Self {
            debugger,
            text: 0..0,
            data: 0..0,
            eh_frames: Vec::new(),
        }
    }

    pub(super) fn place_in(&mut self, memory: &Allocation) {
        (self.text, self.data) = (memory.text.clone(), memory.data.clone());
    }
}

/// A session that links with RuntimeDyld, into the memory that `sections` names at the time.
pub(super) fn create_session(sections: &'static Mutex<Sections>) -> Result<Session, String> {
    let state = ptr::from_ref(sections).cast_mut().cast();
    // SAFETY: the builder is live, and `state` is what `create_layer` expects.
    let configure = |builder| unsafe {
        LLVMOrcLLJITBuilderSetObjectLinkingLayerCreator(builder, create_layer, state);
    };
    Session::new(configure, false)
}

/// `state` is a `&'static Mutex<Sections>`, here and in every callback.
extern "C" fn create_layer(
    state: *mut c_void,
    session: LLVMOrcExecutionSessionRef,
    _triple: *const c_char,
) -> LLVMOrcObjectLayerRef {
    extern "C" fn share(state: *mut c_void) -> *mut c_void {
        state
    }
    extern "C" fn ignore(_: *mut c_void) {}
    /// Pages are protected once all of a module's objects are linked.
    extern "C" fn finalize(_: *mut c_void, _: *mut *mut c_char) -> LLVMBool {
        0
    }
    // SAFETY: the session is live, `state` is never freed, and the layer is RuntimeDyld's, as a
    // listener requires.
    unsafe {
        let layer = LLVMOrcCreateRTDyldObjectLinkingLayerWithMCJITMemoryManagerLikeCallbacks(
            session,
            state,
            share,
            ignore,
            allocate_code,
            allocate_data,
            finalize,
            Some(ignore),
        );
        if lock(&*state.cast::<Mutex<Sections>>()).debugger {
            let listener = LLVMCreateGDBRegistrationListener();
            LLVMOrcRTDyldObjectLinkingLayerRegisterJITEventListener(layer, listener);
        }
        layer
    }
}

extern "C" fn allocate_code(
    state: *mut c_void,
    size: usize,
    alignment: c_uint,
    id: c_uint,
    name: *const c_char,
) -> *mut u8 {
    allocate_data(state, size, alignment, id, name, 1)
}

/// Constants share the code's pages, so that a small module needs only one.
extern "C" fn allocate_data(
    state: *mut c_void,
    size: usize,
    alignment: c_uint,
    _id: c_uint,
    name: *const c_char,
    is_read_only: LLVMBool,
) -> *mut u8 {
    // SAFETY: `state` is what `create_layer` registered, and LLVM passes a C string.
    let (mut sections, name) = unsafe {
        let sections = lock(&*state.cast::<Mutex<Sections>>());
        (sections, CStr::from_ptr(name))
    };
    let unused = if is_read_only != 0 || name == c".got" {
        &mut sections.text
    } else {
        &mut sections.data
    };
    let start = unused.start.next_multiple_of(alignment.max(1) as usize);
    assert!(
        start + size <= unused.end,
        "the requirements bound all sections"
    );
    unused.start = start + size;
    if name == c".eh_frame" {
        sections.eh_frames.push(start);
    }
    ptr::with_exposed_provenance_mut(start)
}
