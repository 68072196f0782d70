//! Euclid's algorithm, as a recursive IR function that safe Rust calls.

#![forbid(unsafe_code)]

use ir_runtime::{Error, Format, ir};

ir! {
    mod euclid {
        // Optional: without a signature, `i32` is Rust's `i32`.
        pub fn gcd(x: u32, y: u32) -> u32;

        define i32 @gcd(i32 %x, i32 %y) {
        entry:
            %finished = icmp eq i32 %y, 0
            br i1 %finished, label %done, label %recurse
        done:
            ret i32 %x
        recurse:
            // `urem` is undefined for a zero divisor, but the macro sees that the branch rules that out.
            %rest = urem i32 %x, %y
            %result = call i32 @gcd(i32 %y, i32 %rest)
            ret i32 %result
        }
    }
}

fn main() -> Result<(), Error> {
    println!("{}", euclid::module().text(Format::Ir)?);

    // The first call compiles the module, optimised for this CPU.
    for (x, y) in [(12, 18), (1071, 462), (17, 5), (9, 0)] {
        println!("gcd({x}, {y}) = {}", euclid::gcd(x, y));
    }
    Ok(())
}
