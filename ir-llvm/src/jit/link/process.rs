//! The symbols of the running process, and of the system libraries that compiled code may need.

use std::ffi::{CStr, c_void};
use std::mem;
use std::sync::LazyLock;

/// Where a function or a variable is.
pub(super) fn find(name: &CStr) -> Option<usize> {
    let found = system::find(name);
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    let found = found.or_else(|| libc_nonshared(name));
    found
}

/// Runs what the C library has under `handle` for `exit`, and forgets that for `quick_exit` and `fork`.
///
/// # Safety
/// Those functions must be sound to call.
pub(super) unsafe fn finalize(handle: *mut c_void) {
    static FINALIZE: LazyLock<Option<usize>> = LazyLock::new(|| find(c"__cxa_finalize"));
    if let Some(address) = *FINALIZE {
        // SAFETY: the C++ ABI gives the function this type.
        unsafe {
            mem::transmute::<usize, unsafe extern "C-unwind" fn(*mut c_void)>(address)(handle)
        }
    }
}

/// What glibc links statically into each program, apart from the functions that register handlers,
/// which are lowered. It has exported the `stat` and `mknod` families only since 2.33.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn libc_nonshared(name: &CStr) -> Option<usize> {
    macro_rules! addresses {
        ($($function:ident)*) => {
            match name.to_str().ok()? {
                $(stringify!($function) => Some(libc::$function as *const () as usize),)*
                "__stack_chk_fail_local" => system::find(c"__stack_chk_fail"),
                _ => None,
            }
        };
    }
    addresses!(stat fstat lstat fstatat stat64 fstat64 lstat64 fstatat64 mknod mknodat)
}

#[cfg(unix)]
mod system {
    use std::ffi::{CStr, c_void};
    use std::mem::MaybeUninit;

    /// Libraries that a C or C++ compiler links without being asked, or nearly so.
    const RUNTIMES: [&CStr; 4] = [
        c"libm.so.6",
        c"libgcc_s.so.1",
        c"libstdc++.so.6",
        c"libatomic.so.1",
    ];

    pub(super) fn find(name: &CStr) -> Option<usize> {
        let global = search(libc::RTLD_DEFAULT, name);
        // The Rust toolchain's LLVM exports part of a private libstdc++. Exceptions and streams break
        // if that is mixed with the real one.
        let may_be_cpp = name.to_bytes().starts_with(b"_");
        let trusted = global.filter(|&address| !(may_be_cpp && is_in_llvm(address)));
        let found = trusted.or_else(|| {
            RUNTIMES
                .iter()
                .find_map(|runtime| search(open(runtime)?, name))
        });
        found.or(global).map(|address| address.expose_provenance())
    }

    fn search(library: *mut c_void, name: &CStr) -> Option<*mut c_void> {
        // SAFETY: the handle is `RTLD_DEFAULT` or comes from `dlopen`, and is never closed.
        let address = unsafe { libc::dlsym(library, name.as_ptr()) };
        (!address.is_null()).then_some(address)
    }

    fn open(library: &CStr) -> Option<*mut c_void> {
        // SAFETY: these are the system's own runtimes, which any program may load at any time.
        let handle = unsafe { libc::dlopen(library.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) };
        (!handle.is_null()).then_some(handle)
    }

    fn is_in_llvm(address: *mut c_void) -> bool {
        let mut info = MaybeUninit::uninit();
        // SAFETY: on success `dladdr` fills `info`, with the file's name as a C string.
        unsafe {
            libc::dladdr(address, info.as_mut_ptr()) != 0
                && CStr::from_ptr(info.assume_init().dli_fname)
                    .to_string_lossy()
                    .contains("/libLLVM")
        }
    }
}

#[cfg(not(unix))]
mod system {
    use inkwell::support::{load_visible_symbols, search_for_address_of_symbol};

    pub(super) fn find(name: &std::ffi::CStr) -> Option<usize> {
        load_visible_symbols();
        search_for_address_of_symbol(name.to_str().ok()?)
    }
}
