//! Types and values of every kind, and the calls that inkwell has no form for.
//!
//! inkwell's enums panic on tokens and labels, cut names at a NUL, and make each use of a value
//! name its kind. [`Ty`] and [`Val`] do none of that, and inkwell's `Builder` accepts them.
//!
//! [`bind`](super::bind) has the rules for using them.

mod attribute;
mod block;
mod build;
mod class;
mod constant;
mod function;
mod global;
mod insert_point;
mod metadata;
pub(crate) mod scratch;
mod size;
mod types;
mod value;
mod weak;

pub(crate) use attribute::{Attr, Key, Slot, UnwindTable};
pub(crate) use block::Cursor;
pub(crate) use build::{Build, Bundle};
pub(crate) use class::{Class, Owner};
pub(crate) use function::Prototype;
pub(crate) use global::Unit;
pub(crate) use insert_point::InsertPoint;
pub(crate) use metadata::{Meta, Node};
pub(crate) use types::{Ctx, Ty, TypeKey};
pub(crate) use value::Val;
pub(crate) use weak::WeakHandle;
