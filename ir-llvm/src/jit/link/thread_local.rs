//! Each thread's copies of modules' `thread_local` variables, which lowered code asks for here.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::{Arc, Weak};

use ir_model::hash::{Hasher, Map};

use super::Dso;
use super::exit_handlers::Destructor;

/// What one thread holds.
struct Thread {
    modules: Map<*const Dso, Storage>,
    /// How many modules it may have before those that other threads have dropped are removed.
    sweep_at: usize,
}

/// What one thread holds for one module.
struct Storage {
    /// Also keeps the address from going to another module.
    dso: Weak<Dso>,
    /// By the address of the initial value.
    variables: Map<*const u8, Block>,
    destructors: Vec<(Destructor, *mut c_void)>,
}

struct Block(NonNull<u8>, Layout);

/// Runs the modules' destructors when its thread ends, or calls `exit`.
struct Cleaner;

thread_local! {
    /// Has no destructor of its own, so that it can be used from those of other thread-locals.
    static THREAD: ManuallyDrop<RefCell<Thread>> = const {
        ManuallyDrop::new(RefCell::new(Thread { modules: Map::with_hasher(Hasher), sweep_at: 0 }))
    };
    static CLEANER: Cleaner = const { Cleaner };
}

/// This thread's copy of a variable.
///
/// # Safety
/// `initial` has `size` bytes, and belongs to `dso`.
pub(super) unsafe extern "C" fn address(
    dso: &Dso,
    initial: *const u8,
    size: u64,
    align: u64,
) -> *mut u8 {
    with_storage(dso, |storage| {
        // SAFETY: the caller gives the size of `initial`.
        let copy = || unsafe { Block::copy(initial, size as usize, align as usize) };
        storage
            .variables
            .entry(initial)
            .or_insert_with(copy)
            .0
            .as_ptr()
    })
}

/// Stands for `__cxa_thread_atexit`.
pub(super) extern "C" fn at_exit(destructor: Destructor, object: *mut c_void, dso: &Dso) -> i32 {
    with_storage(dso, |storage| {
        storage.destructors.push((destructor, object))
    });
    0
}

/// Destroys and frees this thread's variables of one module.
///
/// # Safety
/// The module is mapped, and its destructors are sound to run.
pub(super) unsafe fn finish(dso: *const Dso) {
    // SAFETY: as the caller says.
    unsafe { run_destructors(dso) };
    with_thread(|thread| thread.modules.remove(&dso));
}

/// # Safety
/// As for [`finish`].
unsafe fn run_destructors(dso: *const Dso) {
    let next = |thread: &mut Thread| thread.modules.get_mut(&dso)?.destructors.pop();
    while let Some((destructor, object)) = with_thread(next) {
        // SAFETY: the caller vouches for it.
        unsafe { destructor(object) }
    }
}

fn run_all_destructors() {
    let waiting = |thread: &mut Thread| {
        let all = thread.modules.values();
        let waiting = all.filter(|storage| !storage.destructors.is_empty());
        let live: Vec<_> = waiting
            .filter_map(|storage| Dso::keep_mapped(&storage.dso))
            .collect();
        (!live.is_empty()).then_some(live)
    };
    // A destructor may register another.
    while let Some(modules) = with_thread(waiting) {
        for mapped in modules {
            // SAFETY: `mapped` keeps the module mapped, and the code that registered the destructors
            // was vouched for.
            unsafe { run_destructors(Arc::as_ptr(&mapped.dso)) }
        }
    }
}

fn with_thread<T>(work: impl FnOnce(&mut Thread) -> T) -> T {
    THREAD.with(|thread| work(&mut thread.borrow_mut()))
}

fn with_storage<T>(dso: &Dso, work: impl FnOnce(&mut Storage) -> T) -> T {
    with_thread(|Thread { modules, sweep_at }| {
        if let Some(storage) = modules.get_mut(&ptr::from_ref(dso)) {
            return work(storage);
        }
        _ = CLEANER.try_with(|_| {});
        #[cfg(unix)]
        free_when_thread_ends();
        if modules.len() >= *sweep_at {
            modules.retain(|_, storage| storage.dso.strong_count() > 0);
            *sweep_at = 2 * modules.len();
        }
        work(modules.entry(dso).or_insert(Storage {
            dso: dso.this.clone(),
            variables: Map::default(),
            destructors: Vec::new(),
        }))
    })
}

/// The destructor of a POSIX key runs after those of Rust's thread-locals, which may call compiled code
/// and must find its variables as they were.
#[cfg(unix)]
fn free_when_thread_ends() {
    extern "C" fn free(_: *mut c_void) {
        run_all_destructors();
        with_thread(|thread| thread.modules = Map::default());
    }
    static KEY: std::sync::LazyLock<Option<libc::pthread_key_t>> = std::sync::LazyLock::new(|| {
        let mut key = 0;
        // SAFETY: `free` can be called whenever a thread ends.
        (unsafe { libc::pthread_key_create(&mut key, Some(free)) } == 0).then_some(key)
    });
    if let Some(key) = *KEY {
        // SAFETY: the key is never deleted. Its value only has to be other than null.
        unsafe { libc::pthread_setspecific(key, ptr::dangling()) };
    }
}

impl Drop for Cleaner {
    fn drop(&mut self) {
        run_all_destructors();
        #[cfg(not(unix))]
        with_thread(|thread| thread.modules = Map::default());
    }
}

impl Block {
    /// # Safety
    /// `initial` has `size` bytes.
    unsafe fn copy(initial: *const u8, size: usize, align: usize) -> Self {
        let layout =
            Layout::from_size_align(size.max(1), align).expect("the variable was mapped once");
        // SAFETY: the layout is not empty, and the new block has room for `size` bytes.
        unsafe {
            let Some(start) = NonNull::new(alloc::alloc(layout)) else {
                alloc::handle_alloc_error(layout)
            };
            ptr::copy_nonoverlapping(initial, start.as_ptr(), size);
            Self(start, layout)
        }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `copy` allocated it with this layout.
        unsafe { alloc::dealloc(self.0.as_ptr(), self.1) }
    }
}
