//! Stands for `packed` on other systems, where LLVM's default linker takes every object.

use std::ffi::CStr;

use super::imports::Resolver;

pub(super) enum Allocation {}

pub(super) fn link(_: &[Vec<u8>], _: &CStr, _: &Resolver, _: bool) -> Option<(Allocation, usize)> {
    None
}
