//! A function's slot, which holds the address of its current code, and its stub.
//!
//! A stub is a function that jumps through the slot. Its address stands for the function's, whatever
//! replaces the code. While there is no code that may run, the slot holds the stub's own address, and the
//! stub asks Rust for some.

use std::ptr;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};

use inkwell::IntPredicate;
use inkwell::context::Context;
use inkwell::module::Module;

use super::{Image, Symbols};
use crate::Error;
use crate::boundary::table;
use crate::codegen::{self, Backend, Opt, Part, Rewriter, built, prelink};
use crate::llvm::exit::delay_exit;
use crate::llvm::ir::{Cursor, Val};

/// Gives code that may run, or panics. It may [set](Slot::set) the slot, to spare later calls the detour.
type Resolve = dyn Fn(&Slot) -> usize + Send + Sync;

/// Where compiled code finds a function.
#[repr(C)]
pub struct Slot {
    /// It comes first, so that compiled code reads it at the slot's own address.
    target: AtomicUsize,
    stub: OnceLock<Stub>,
    resolve: Box<Resolve>,
}

pub(super) struct Stub {
    pub(super) address: usize,
    _image: Arc<Image>,
}

impl Slot {
    /// An empty slot, whose stub calls `resolve`.
    pub fn new(resolve: impl Fn(&Self) -> usize + Send + Sync + 'static) -> Arc<Self> {
        Arc::new(Self {
            target: AtomicUsize::new(0),
            stub: OnceLock::new(),
            resolve: Box::new(resolve),
        })
    }

    /// Sends later calls to this address.
    pub fn set(&self, target: usize) {
        self.target.store(target, Ordering::Release);
    }

    /// The address of the stub. If there is none yet, it makes one that serves any function of C's convention.
    ///
    /// # Panics
    /// If LLVM cannot compile that.
    pub fn address(&self) -> usize {
        self.stub().unwrap_or_else(|| {
            let context = Context::create();
            let stubs = compile_stubs(&context.create_module("stubs"), &[(self, None)]);
            self.install(stubs.expect("a stub compiles").remove(0))
        })
    }

    /// Whether it has ever held an address.
    pub(super) fn is_set(&self) -> bool {
        self.target.load(Ordering::Relaxed) != 0
    }

    pub(super) fn stub(&self) -> Option<usize> {
        self.stub.get().map(|stub| stub.address)
    }

    /// Gives the slot this stub, unless it has one. The result is the address of the one that it keeps.
    pub(super) fn install(&self, stub: Stub) -> usize {
        let fill = || {
            _ = (self.target).compare_exchange(
                0,
                stub.address,
                Ordering::Release,
                Ordering::Relaxed,
            );
            stub
        };
        self.stub.get_or_init(fill).address
    }
}

/// Compiles a stub for each slot, in the empty `module`. Each is called as the function beside it is,
/// which is in the same context. Without a function, it passes on every argument register of C's convention.
pub(super) fn compile_stubs<'ctx>(
    module: &Module<'ctx>,
    slots: &[(&Slot, Option<Val<'ctx>>)],
) -> Result<Vec<Stub>, Error> {
    let rewriter = Rewriter::new(module);
    let stubs: Vec<_> = (slots.iter())
        .map(|&(slot, like)| rewriter.add_stub(slot, like))
        .collect();
    table::add(module, &stubs)?;
    let backend = Backend::native()?;
    let image = Arc::new(delay_exit(|| {
        prelink::run(module, &backend, Opt::None, false)?;
        let objects = codegen::compile_part(module, &backend, Opt::None, Part::WHOLE)?;
        Image::link("stubs", &objects, Symbols::new(), None, false)
    })?);
    let stub = |index| Stub {
        // SAFETY: the table has an entry for each slot.
        address: unsafe { image.entry(index) },
        _image: Arc::clone(&image),
    };
    Ok((0..slots.len()).map(stub).collect())
}

impl<'ctx> Rewriter<'_, 'ctx> {
    fn add_stub(&self, slot: &Slot, like: Option<Val<'ctx>>) -> Val<'ctx> {
        extern "C-unwind" fn resolve(slot: &Slot) -> usize {
            (slot.resolve)(slot)
        }
        let stub = match like {
            Some(callee) => self.declare_like(c"ir.stub", callee),
            None => (self.unit).add_function(
                c"ir.stub",
                self.context.void_type().function(&[], true),
                None,
            ),
        };
        // Stubs are never cached, so they may hold addresses.
        let [slot, resolve] = [ptr::from_ref(slot).cast(), resolve as *const ()].map(|address| {
            let number =
                (self.context.int_type(usize::BITS)).int(address.expose_provenance() as u64);
            Val::of(
                &number
                    .as_int()
                    .const_to_pointer(stub.as_pointer().get_type()),
            )
        });
        self.begin_block(stub);
        let [empty, filled] = [(); 2].map(|()| self.context.append_block(stub));
        let target = self.load_slot(slot);
        let (target_pointer, own) = (target.as_pointer(), stub.as_global().as_pointer_value());
        let is_empty =
            built((self.builder).build_int_compare(IntPredicate::EQ, target_pointer, own, ""));
        built((self.builder).build_conditional_branch(
            is_empty.as_int(),
            empty.as_block(),
            filled.as_block(),
        ));
        Cursor::at_end(empty).place(&self.builder);
        self.forward(stub, self.call(resolve, self.pointer, &[slot]));
        Cursor::at_end(filled).place(&self.builder);
        self.forward(stub, target);
        stub
    }
}
