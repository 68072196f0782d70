use std::cell::Cell;
use std::sync::atomic::{AtomicU32, AtomicU64};

use ir_runtime::ir;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Padded(u8, u32);

type Shared<'a> = &'a u32;

ir! {
    #![checked]
    pub fn padded(value: &Padded) -> u32;
    pub fn cell(value: &Cell<u32>) -> u32;
    pub fn racing(value: &AtomicU32) -> u32;
    pub fn letter(value: &mut char);
    pub fn shared(value: Shared<'_>);
    pub fn half(value: &AtomicU64);

    define i32 @padded(ptr %p) { %x = load i32, ptr %p  ret i32 %x }
    define i32 @cell(ptr %p) { %x = load i32, ptr %p  ret i32 %x }
    define i32 @racing(ptr %p) { %x = load i32, ptr %p  ret i32 %x }
    define void @letter(ptr %p) { store i32 -1, ptr %p  ret void }
    define void @shared(ptr %p) { store i32 -1, ptr %p  ret void }
    define void @half(ptr %p) { store atomic i32 0, ptr %p monotonic, align 4  ret void }
}

fn main() {}
