//! `quote!` for LLVM IR: write real IR inside Rust, have rustc check it, and call it through a JIT,
//! compile it ahead of time, or emit it into your own inkwell builder.
//!
//! Start at [`ir!`]. A module's [`Blueprint`] can be built, compiled by a [`Jit`], or written through an
//! [`Output`]. The [`inkwell`] that this crate uses is re-exported.

mod bfloat;
#[cfg(feature = "ir-llvm")]
mod blueprint;
mod boundary;
#[cfg(feature = "ir-llvm")]
mod jit;
#[cfg(feature = "ir-llvm")]
mod shared;

#[cfg(feature = "ir-llvm")]
pub use {
    blueprint::Blueprint,
    ir_llvm::{Error, ErrorKind, Format, Opt, Output, Passes, inkwell},
    jit::{Code, Function, Jit, JitBuilder, Namespace, Scalar, Signature},
};

/// Checks LLVM IR at compile time, and expands to the calls that build it.
///
/// # Modules
///
/// Each function that is not `private` or `internal` becomes a Rust function, compiled on its first
/// call. It is an `unsafe fn` unless no argument can lead to undefined behaviour. Inside `mod`, the IR
/// also gets a `module()` function, which gives a [`Blueprint`].
///
/// ```
/// use ir_runtime::ir;
///
/// ir! {
///     #[checked] // panics instead of reading out of bounds
///     mod maths {
///         /// Optional: the Rust types, visibility and documentation.
///         pub fn first(values: &[u32]) -> u32;
///
///         define i32 @first(ptr %values, i64 %len) {
///             %first = load i32, ptr %values
///             ret i32 %first
///         }
///     }
/// }
///
/// assert_eq!(maths::first(&[7, 8]), 7);
/// ```
///
/// | In a module | Meaning |
/// | --- | --- |
/// | IR as tokens, `r#"IR"#`, `include "file.ll"` | Any mix of these makes one module |
/// | `pub fn name(…) -> …;` | The Rust signature of `@name` |
/// | `use path::name;` | The Rust function or static for a declaration of `@name`, or else an import |
/// | `mod name(n: u32) { … #n … }` | Parameters, for which each `compile` specialises the code |
/// | `var`, `if`, `for`, `loop` | Variables and control flow, which lower to plain IR; in fragments too |
/// | `#[aot] mod name { … }` | Compiled while the crate builds, so that the program needs no LLVM. It needs the feature `aot`. |
///
/// # Fragments
///
/// A fragment emits at the position of an inkwell builder, and evaluates to `Result<_, Error>`.
///
/// ```
/// use ir_runtime::{inkwell::context::Context, ir};
///
/// let context = Context::create();
/// let (module, builder, ty) = (context.create_module("m"), context.create_builder(), context.i64_type());
/// let cube = ir!(builder, module => define #ty @cube(#ty %x) {
///     %square = rust #ty (%x) { ir!(builder => mul _ #x, #x)? }
///     %cube = mul #ty %square, %x
///     ret #ty %cube
/// })?;
/// assert!(cube.verify(false));
/// # Ok::<(), ir_runtime::Error>(())
/// ```
///
/// | In a fragment | Meaning |
/// | --- | --- |
/// | `builder => add i32 #x, 1` | One instruction, and its value |
/// | `builder => { … yield %a, %b }` | Instructions and labels, and the values to return |
/// | `builder, module => define …` | A function in your module; also `declare` |
/// | `#name`, `#{expression}` | A Rust value, type, length, label, callee, predicate, opcode or `@#name` |
/// | `builder, module => @x = global …` | A global variable in your module |
/// | `load #<T>.field, ptr #p` | A Rust type or its field, with the layout that rustc gives it |
/// | `call i64 #f(…)` | A call of an inkwell function or of a Rust one |
/// | `_` | The type that the operand or callee has |
/// | `#( … ),*` | Repetition, as in `quote!` |
/// | `rust T (%a) { … }` | Rust code that runs at this point. It gives `None` if it has terminated the block. |
/// | `yield? %a` | Gives `None` if this point is never reached |
#[macro_export]
macro_rules! ir {
    ($($input:tt)*) => {
        $crate::__private::expand! { $crate $($input)* }
    };
}

/// Takes the place of the compiler of `#[aot]` modules.
#[cfg(not(feature = "aot"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __no_compiler {
    ($($input:tt)*) => {
        ::core::compile_error!("`#[aot]` needs the feature `aot` of `ir-runtime`")
    };
}

/// What generated code calls. It is not part of the public API.
#[doc(hidden)]
pub mod __private {
    #[cfg(feature = "ir-llvm")]
    pub use {
        crate::shared::Shared,
        ir_llvm::{Interface, emit::*, fragment::*},
        ir_macros::expand,
    };

    #[cfg(feature = "aot")]
    pub use {ir_aot::with_compiler, ir_macros::machine_code};

    pub use crate::bfloat::{double_to_bfloat, float_to_bfloat};
    pub use crate::boundary::*;
    #[cfg(not(feature = "aot"))]
    pub use __no_compiler as with_compiler;
    #[cfg(not(feature = "ir-llvm"))]
    pub use ir_macros::expand_without_llvm as expand;
}
