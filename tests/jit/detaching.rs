//! A thread must not be detached as it ends: glibc can then free its stack twice (bug 19951).

use std::ffi::{c_char, c_int, c_void};
use std::os::unix::thread::RawPthread;
use std::sync::Mutex;
use std::time::Duration;
use std::{mem, ptr, thread};

use ir_runtime::inkwell::context::Context;
use ir_runtime::{Format, Opt, Output};

use crate::{child_task, compile, jit, printed, rerun, sample};

const RTLD_NEXT: isize = -1;

unsafe extern "C" {
    fn dlsym(handle: isize, name: *const c_char) -> *mut c_void;
    fn pthread_tryjoin_np(thread: RawPthread, result: *mut *mut c_void) -> c_int;
}

/// While the test runs: for each thread that was detached, whether it had ended by then.
static HAD_ENDED: Mutex<Option<Vec<bool>>> = Mutex::new(None);

/// Takes the place of glibc's. During the test, it first gives the thread time to end.
#[unsafe(no_mangle)]
unsafe extern "C" fn pthread_detach(thread: RawPthread) -> c_int {
    if HAD_ENDED.lock().unwrap().is_some() {
        thread::sleep(Duration::from_millis(200));
        // SAFETY: the caller gives up a thread that can be joined.
        let has_ended = unsafe { pthread_tryjoin_np(thread, ptr::null_mut()) } == 0;
        HAD_ENDED.lock().unwrap().as_mut().unwrap().push(has_ended);
        if has_ended {
            return 0;
        }
    }
    type Detach = unsafe extern "C" fn(RawPthread) -> c_int;
    // SAFETY: this is glibc's own function, and the thread has not been joined.
    unsafe {
        let detach: Detach = mem::transmute(dlsym(RTLD_NEXT, c"pthread_detach".as_ptr()));
        detach(thread)
    }
}

#[test]
fn no_thread_can_end_before_it_is_detached() {
    const TEXT: &str = "define void @f() { ret void }";
    if child_task().is_none() {
        printed(&mut rerun(&[], "detach"));
        return;
    }
    *HAD_ENDED.lock().unwrap() = Some(Vec::new());
    let context = Context::create();
    let module = sample(&context, TEXT);
    Output::new(&module).bytes(Format::Object).unwrap();
    compile(&jit(Opt::Default), TEXT).unwrap();

    let had_ended = HAD_ENDED.lock().unwrap().clone().unwrap();
    assert!(
        !had_ended.is_empty() && !had_ended.contains(&true),
        "{had_ended:?}"
    );
}
