//! `with_aot.rs` in plain Rust.

use std::hint::black_box;
use std::time::Instant;

fn main() {
    let ints = black_box([7_u32; 16]);
    let start = Instant::now();
    let result: u32 = ints.iter().map(|x| (x ^ 1).count_ones()).sum();
    println!("{result} {}", start.elapsed().as_secs_f64());
    if std::env::args().len() > 1 {
        print!("{}", std::fs::read_to_string("/proc/self/status").unwrap());
    }
}
