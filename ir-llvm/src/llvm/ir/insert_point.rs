//! Saves and restores a builder's position without reading the block that it is in.
//!
//! A builder may outlive the module that it stands in, as in a REPL. The C API has no call that
//! gives a position, and [`Cursor::of`](super::Cursor::of) finds it by writing to the block. So
//! this copies the two fields of `IRBuilderBase` that hold it, as C++'s `saveIP` does.

use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::sync::LazyLock;

use inkwell::builder::Builder;
use inkwell::context::Context;

use super::{Build, Val};

/// `BasicBlock *BB`, and then `InsertPt`: a pointer and two flags. `Context` is the next field.
type Fields = [MaybeUninit<usize>; 3];

/// How many words precede `BB`: 7 since LLVM 21, and 6 before. None for a layout that we do not know.
static OFFSET: LazyLock<Option<usize>> = LazyLock::new(|| {
    let context = Context::create();
    let (module, builder) = (context.create_module(""), context.create_builder());
    let function = module.add_function("", context.void_type().fn_type(&[], false), None);
    let block = context.append_basic_block(function, "");
    builder.position_at_end(block);
    let words = builder.as_mut_ptr().cast::<*mut c_void>();
    // SAFETY: an `IRBuilder` has more than 11 words. Going down from the 8th meets only fields
    // that are initialised before it meets `BB`.
    let word = |index: usize| unsafe { words.add(index).read() };
    (0..8).rev().find(|&index| {
        word(index) == block.as_mut_ptr().cast() && word(index + 3) == context.raw().cast()
    })
});

/// A builder's position, which may be in a block that has been freed.
pub(crate) struct InsertPoint {
    offset: usize,
    /// None if the builder had no position.
    fields: Option<Fields>,
}

impl InsertPoint {
    /// None if this LLVM lays its builder out in a way that we do not know.
    pub(crate) fn save(builder: &Builder<'_>) -> Option<Self> {
        let offset = (*OFFSET)?;
        // SAFETY: the builder is live, and has these fields at this offset.
        let fields = (Build(builder).block()).map(|_| unsafe { fields(builder, offset).read() });
        Some(Self { offset, fields })
    }

    /// Puts the builder back. It passes through `any_block`, so that inkwell knows it has a position.
    pub(crate) fn restore<'ctx>(&self, builder: &Builder<'ctx>, any_block: Option<Val<'ctx>>) {
        let Some(saved) = self.fields else {
            return builder.clear_insertion_position();
        };
        if let Some(block) = any_block {
            builder.position_at_end(block.as_block());
        }
        // SAFETY: as in `save`. The fields are plain data that own nothing.
        unsafe { fields(builder, self.offset).write(saved) }
    }
}

fn fields(builder: &Builder<'_>, offset: usize) -> *mut Fields {
    let words = builder.as_mut_ptr().cast::<usize>();
    words.wrapping_add(offset).cast()
}
