//! Euclid's algorithm, as a recursive IR function that safe Rust calls.

#![forbid(unsafe_code)]

use ir_runtime::{Error, Format, ir};

ir! {
    mod euclid {
        // Optional: without a signature, `i32` is Rust's `i32`.
        pub fn gcd(x: u32, y: u32) -> u32;

        define i32 @gcd(i32 %x, i32 %y) {
        entry:
            %equal = icmp eq i32 %x, %y
            %zero = icmp eq i32 %x, 0
            %finished = or i1 %equal, %zero
            br i1 %finished, label %done, label %order
        done:
            ret i32 %y
        order:
            %swapped = icmp ugt i32 %x, %y
            br i1 %swapped, label %swap, label %subtract
        swap:
            %a = call i32 @gcd(i32 %y, i32 %x)
            ret i32 %a
        subtract:
            // `urem` is undefined for a zero divisor, so it would make `gcd` an `unsafe fn`.
            %rest = sub i32 %y, %x
            %b = call i32 @gcd(i32 %x, i32 %rest)
            ret i32 %b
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
