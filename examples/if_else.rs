//! `if` and `else`, twice: through a stack slot, as a simple compiler writes them, and with a `phi`.

#![forbid(unsafe_code)]

use ir_runtime::{Error, Format, ir};

ir! {
    mod branches {
        // int r; if (a > b) r = a - b; else r = b - a; return r;
        define i32 @with_slot(i32 %a, i32 %b) {
        entry:
            %r = alloca i32
            %greater = icmp sgt i32 %a, %b
            br i1 %greater, label %then, label %else
        then:
            %down = sub i32 %a, %b
            store i32 %down, ptr %r
            br label %join
        else:
            %up = sub i32 %b, %a
            store i32 %up, ptr %r
            br label %join
        join:
            // Both paths have written the slot, which is why the function is safe to call.
            %result = load i32, ptr %r
            ret i32 %result
        }

        define i32 @with_phi(i32 %a, i32 %b) {
        entry:
            %greater = icmp sgt i32 %a, %b
            br i1 %greater, label %then, label %else
        then:
            %down = sub i32 %a, %b
            br label %join
        else:
            %up = sub i32 %b, %a
            br label %join
        join:
            // A `phi` picks its value by the block that control came from.
            %result = phi i32 [%down, %then], [%up, %else]
            ret i32 %result
        }
    }
}

fn main() -> Result<(), Error> {
    println!("{}", branches::module().text(Format::Ir)?);

    for (a, b) in [(9, 4), (-2, 5)] {
        println!("with_slot({a}, {b}) = {}", branches::with_slot(a, b));
        println!("with_phi({a}, {b}) = {}", branches::with_phi(a, b));
    }
    Ok(())
}
