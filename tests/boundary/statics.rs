//! Rust statics behind `external global`.

use std::sync::atomic::{AtomicU32, Ordering};

use ir_runtime::{ErrorKind, Jit};

use crate::support::text::assert_error;
use crate::{at_each_level, ir};

static TOTAL: AtomicU32 = AtomicU32::new(0);
static PRIMES: [u32; 4] = [2, 3, 5, 7];
static mut LAST: u32 = 0;

ir! {
    mod shared {
        use super::{LAST as last, PRIMES as primes, TOTAL as total_so_far};

        @total.so.far = external dso_local global i32
        @primes = external constant [0 x i32]
        @last = external global i32

        define void @add_prime(i64 %index) {
            %at = getelementptr i32, ptr @primes, i64 %index
            %prime = load i32, ptr %at
            store i32 %prime, ptr @last
            %old = atomicrmw add ptr @total.so.far, i32 %prime monotonic
            ret void
        }
    }
}

// Only the JIT sees where a static is, and can build a module.
ir_runtime::ir! {
    mod overwrites {
        use super::PRIMES;

        @PRIMES = external global [4 x i32]

        define void @clear(i64 %index) {
            %at = getelementptr i32, ptr @PRIMES, i64 %index
            store i32 0, ptr %at
            ret void
        }
    }
}

#[test]
fn every_copy_of_a_module_shares_the_statics() {
    let copies = at_each_level(&shared::module());
    for (index, copy) in (1..4).zip(copies.iter().cycle()) {
        unsafe { copy.add_prime(index) };
    }
    assert_eq!((TOTAL.load(Ordering::Relaxed), unsafe { LAST }), (15, 7));
}

#[test]
#[cfg(target_os = "linux")]
fn a_write_to_an_immutable_static_is_refused() {
    let result = overwrites::module().compile(&Jit::new().unwrap());
    assert_error(result, ErrorKind::Link, &["`@PRIMES`", "immutable"]);
}

#[test]
fn a_built_module_is_told_that_it_has_lost_its_uses() {
    let context = ir_runtime::inkwell::context::Context::create();
    let result = Jit::new()
        .unwrap()
        .compile(overwrites::module().build(&context).unwrap());
    assert_error(result, ErrorKind::Link, &["`PRIMES`", "from `build`"]);
}
