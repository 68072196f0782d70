//! Reads the warnings that LLVM prints straight to standard error.
//!
//! That is how it reports an unknown CPU or feature, and its C API cannot list the known ones.

use std::fs::File;
use std::io::{Read, Seek};

use super::recover;
use crate::Error;

/// Runs `job` on a thread of its own, and gives what it printed. Other threads print as usual.
///
/// Only Linux can redirect one thread. Elsewhere the warnings appear, and the result is empty.
pub(crate) fn warnings_of(
    job: impl FnOnce() -> Result<(), Error> + Send + 'static,
) -> Result<String, Error> {
    recover(move || {
        let file = redirect_standard_error();
        job()?;
        let mut text = Vec::new();
        if let Some(mut file) = file {
            // The file is in memory, so neither call has a way to fail.
            _ = file.rewind().and_then(|()| file.read_to_end(&mut text));
        }
        Ok(String::from_utf8_lossy(&text).into_owned())
    })
}

/// Gives this thread file descriptors of its own for the rest of its life, and puts a file in the
/// place of standard error.
#[cfg(target_os = "linux")]
fn redirect_standard_error() -> Option<File> {
    use std::os::fd::{AsRawFd, FromRawFd};

    // SAFETY: with `CLOSE_RANGE_UNSHARE` the descriptors close for this thread alone, which is new
    // and owns none. `memfd_create` gives a descriptor that nothing else owns.
    unsafe {
        let unshare = libc::CLOSE_RANGE_UNSHARE;
        (libc::syscall(libc::SYS_close_range, 3_u32, u32::MAX, unshare) == 0).then_some(())?;
        let raw = libc::syscall(
            libc::SYS_memfd_create,
            c"warnings".as_ptr(),
            libc::MFD_CLOEXEC,
        );
        let file = File::from_raw_fd(raw.try_into().ok().filter(|&raw| raw >= 0)?);
        (libc::dup2(file.as_raw_fd(), libc::STDERR_FILENO) >= 0).then_some(file)
    }
}

#[cfg(not(target_os = "linux"))]
fn redirect_standard_error() -> Option<File> {
    None
}
