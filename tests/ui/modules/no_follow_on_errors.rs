#![deny(warnings)]

use ir_runtime::{Jit, ir};

const STEP: i32 = 1;

ir! {
    mod m(offset: i32) {
        use super::STEP;

        define i32 @read(ptr %p) {
            %a = load i32, ptr %q
            %b = add i32 %a, #STEP
            %c = add i32 %b, #offset
            ret i32 %c
        }
    }
}

fn main() {
    let code = m::module(STEP).compile(&Jit::new().unwrap()).unwrap();
    let _: i32 = unsafe { code.read(std::ptr::null_mut()) };
}
