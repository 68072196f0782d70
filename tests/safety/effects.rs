//! LLVM has the last word on whether a target's intrinsic has effects.

use ir_runtime::{Opt, ir};

use crate::support::jit::jit;

ir! {
    mod profiling {
        pub fn run(x: i32) -> i8;

        declare i8 @llvm.x86.lwpins32(i32, i32, i32) memory(none)

        define i8 @run(i32 %x) {
            %y = call i8 @llvm.x86.lwpins32(i32 %x, i32 %x, i32 0)
            ret i8 %y
        }
    }
}

#[test]
fn a_declaration_cannot_vouch_for_an_intrinsic() {
    let error = profiling::module()
        .compile(&jit(Opt::None))
        .unwrap_err()
        .to_string();
    assert!(
        error.contains("`@run` is not safe: it calls `@llvm.x86.lwpins32`"),
        "{error}"
    );
}
