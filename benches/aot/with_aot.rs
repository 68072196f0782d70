//! Makes one call, of `hamming` or of `gcd`, and prints its result and the seconds that it took. With
//! `--status`, it adds its use of memory.

use std::hint::black_box;
use std::time::Instant;

ir_runtime::ir! {
    #[aot]
    mod scalar {
        pub unsafe fn gcd(ints: *const u32, floats: *const f32, out: *mut u32, n: usize, seed: u64) -> u64;
        include "../modules/gcd.ll"
    }

    #[aot]
    mod vector {
        pub unsafe fn hamming(ints: *const u32, floats: *const f32, out: *mut u32, n: usize, seed: u64) -> u64;
        include "../modules/held_out/hamming.ll"
    }
}

fn main() {
    let (argument, ints) = (std::env::args().nth(1), black_box([7_u32; 16]));
    let (floats, out) = ([].as_ptr(), [].as_mut_ptr());
    let start = Instant::now();
    // SAFETY: neither uses any memory but `n` of the integers.
    let result = unsafe {
        match argument.as_deref() {
            Some("gcd") => scalar::gcd(ints.as_ptr(), floats, out, 12, 18),
            _ => vector::hamming(ints.as_ptr(), floats, out, ints.len(), 1),
        }
    };
    println!("{result} {}", start.elapsed().as_secs_f64());
    if argument.as_deref() == Some("--status") {
        print!("{}", std::fs::read_to_string("/proc/self/status").unwrap());
    }
}
