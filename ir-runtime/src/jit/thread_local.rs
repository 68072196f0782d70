//! Each thread's copies of modules' `thread_local` variables, which lowered code asks for here.

use std::alloc::{self, Layout};
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::ffi::c_void;
use std::mem::ManuallyDrop;
use std::ptr::{self, NonNull};
use std::sync::{Arc, OnceLock, Weak};

use crate::llvm::orc::Library;

/// Keeps a module mapped. Its address is the module's `__dso_handle`.
pub(super) struct Instance {
    this: Weak<Self>,
    library: OnceLock<Library>,
}

/// What one thread holds for one module.
struct Storage {
    /// Also keeps the address from going to another instance.
    instance: Weak<Instance>,
    /// By the address of the initial value.
    variables: BTreeMap<*const u8, Block>,
    destructors: Vec<(Destructor, *mut c_void)>,
}

struct Block(NonNull<u8>, Layout);

type Destructor = unsafe extern "C-unwind" fn(*mut c_void);

/// Empties `STORAGE` when its thread ends.
struct Cleaner;

thread_local! {
    /// Has no destructor of its own, so that it can be used from those of other thread-locals.
    static STORAGE: ManuallyDrop<RefCell<Vec<Storage>>> = const { ManuallyDrop::new(RefCell::new(Vec::new())) };
    static CLEANER: Cleaner = const { Cleaner };
}

impl Instance {
    pub(super) fn new() -> Arc<Self> {
        Arc::new_cyclic(|this| Self {
            this: this.clone(),
            library: OnceLock::new(),
        })
    }

    pub(super) fn own(&self, library: Library) {
        self.library.get_or_init(|| library);
    }
}

/// This thread's copy of a variable.
///
/// # Safety
/// `initial` has `size` bytes, and belongs to `instance`.
pub(super) unsafe extern "C" fn address(
    instance: &Instance,
    initial: *const u8,
    size: u64,
    align: u64,
) -> *mut u8 {
    with_storage(instance, |storage| {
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
pub(super) extern "C" fn at_exit(
    destructor: Destructor,
    object: *mut c_void,
    instance: &Instance,
) -> i32 {
    with_storage(instance, |storage| {
        storage.destructors.push((destructor, object))
    });
    0
}

/// Destroys and frees this thread's variables of one module.
///
/// # Safety
/// The module is mapped, and its destructors are sound to run.
pub(super) unsafe fn finish(instance: *const Instance) {
    let is_own = |storage: &Storage| storage.instance.as_ptr() == instance;
    let next = |all: &mut Vec<Storage>| {
        all.iter_mut()
            .find(|storage| is_own(storage))?
            .destructors
            .pop()
    };
    while let Some((destructor, object)) = with_all(next) {
        // SAFETY: the caller vouches for it.
        unsafe { destructor(object) }
    }
    with_all(|all| all.retain(|storage| !is_own(storage)));
}

fn with_all<T>(work: impl FnOnce(&mut Vec<Storage>) -> T) -> T {
    STORAGE.with(|all| work(&mut all.borrow_mut()))
}

fn with_storage<T>(instance: &Instance, work: impl FnOnce(&mut Storage) -> T) -> T {
    with_all(|all| {
        if let Some(storage) = all
            .iter_mut()
            .find(|storage| ptr::eq(storage.instance.as_ptr(), instance))
        {
            return work(storage);
        }
        _ = CLEANER.try_with(|_| {});
        // Modules that another thread has dropped are noticed only now.
        all.retain(|storage| storage.instance.strong_count() > 0);
        work(all.push_mut(Storage {
            instance: instance.this.clone(),
            variables: BTreeMap::new(),
            destructors: Vec::new(),
        }))
    })
}

impl Drop for Cleaner {
    fn drop(&mut self) {
        let live = |all: &mut Vec<Storage>| {
            all.iter()
                .rev()
                .find_map(|storage| storage.instance.upgrade())
        };
        while let Some(instance) = with_all(live) {
            // SAFETY: `instance` keeps the module mapped, and the code that registered the destructors
            // was vouched for.
            unsafe { finish(Arc::as_ptr(&instance)) }
        }
        with_all(|all| *all = Vec::new());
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
