//! Where Rust calls IR and IR calls Rust.
//!
//! Each IR type that can cross has a [`Form`], which fixes how its values travel: in a register, or
//! packed in memory. Rust types convert to and from forms through [`Crosses`], and IR functions are
//! fitted to the same convention by adapters. Neither side ever meets the C ABI's rules for structs.

#[cfg(feature = "ir-llvm")]
pub mod callee;
mod cross;
mod form;
mod host;
mod instance;
mod lock;
mod plain;
mod table;

pub use cross::{AlwaysValid, Crosses, Never, Slice, assert_width, layout_of};
pub use form::Form;
#[cfg(feature = "ir-llvm")]
pub(crate) use form::for_each_length;
pub use host::{FnKind, Matches, OtherKind, PlainHost, Probe};
pub use instance::{Bare, Instance};
pub use lock::{OnFault, fault, on_fault, unlocked};
pub use plain::{Atomics, Borrowed, Readable, Writable, has_room};
pub use table::Table;

/// Stands for the machine code of an `#[aot]` module in a build that makes none, such as `cargo check`.
pub fn no_machine_code<T>() -> T {
    unreachable!("this `#[aot]` module was only checked, and has no machine code")
}

/// What generated code needs of Rust itself, where the prelude is absent or its names are shadowed.
pub mod rust {
    pub use core::ffi::{c_char, c_double, c_float, c_int, c_uchar, c_uint, c_void};
    pub use core::mem::{MaybeUninit, transmute};
    pub use core::primitive::{
        bool, char, f32, f64, i8, i16, i32, i64, i128, isize, str, u8, u16, u32, u64, u128, usize,
    };
    pub use std::sync::LazyLock;
    pub use std::vec::Vec;
    pub use std::{arch, vec};

    pub use ::core;
}
