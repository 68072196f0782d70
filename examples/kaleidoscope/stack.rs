//! Turns runaway recursion into an error: each compiled function compares its frame with `limit`.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::thread;

use crate::error::{Error, Place, Result};

const SIZE: usize = 64 << 20;
/// For the frames above the program's, and below them for the library's and the compiler's.
const SPARE: usize = 8 << 20;

thread_local! {
    static LIMIT: Cell<usize> = const { Cell::new(0) };
}

/// Runs `work` on a stack whose size is known.
pub fn with_room(work: impl FnOnce() -> Result<()> + Send) -> Result<()> {
    thread::scope(|scope| {
        let worker = thread::Builder::new()
            .stack_size(SIZE)
            .spawn_scoped(scope, || {
                let top = 0_u8;
                LIMIT.set((&raw const top).addr() - (SIZE - SPARE));
                work()
            })?;
        worker
            .join()
            .unwrap_or_else(|payload| panic::resume_unwind(payload))
    })
}

/// The lowest address that the program may use, for a caller inside `with_room`.
pub fn limit() -> usize {
    LIMIT.get()
}

pub fn overflow(line: usize, column: usize) -> ! {
    unwind(Place { line, column }.error("the recursion is too deep"))
}

/// Leaves compiled code, for the nearest `catch`.
pub fn unwind(error: Error) -> ! {
    panic::resume_unwind(Box::new(error))
}

pub fn catch(call: impl FnOnce() -> f64) -> Result<f64> {
    panic::catch_unwind(AssertUnwindSafe(call)).map_err(|payload| {
        *payload
            .downcast()
            .unwrap_or_else(|other| panic::resume_unwind(other))
    })
}
