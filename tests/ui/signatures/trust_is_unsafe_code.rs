#![forbid(unsafe_code)]

use ir_runtime::ir;

ir! {
    #[unsafe(trusted)]
    pub fn identity(x: i32) -> i32;
    define i32 @identity(i32 %x) { ret i32 %x }
}

fn main() {}
