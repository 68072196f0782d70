//! An array on the stack and a constant one, summed into a global.

use ir_runtime::{Error, Format, Jit, ir};

ir! {
    mod arrays {
        @table = constant [4 x i32] [i32 1, i32 2, i32 3, i32 4]
        @total = global i32 0

        define i32 @accumulate() {
        entry:
            %local = alloca [4 x i32]
            store [4 x i32] [i32 5, i32 6, i32 7, i32 8], ptr %local
            br label %loop
        loop:
            %i = phi i64 [0, %entry], [%next, %loop]
            // `getelementptr` only computes an address: 0 picks the array, and `%i` its element.
            %in.local = getelementptr inbounds [4 x i32], ptr %local, i64 0, i64 %i
            %in.table = getelementptr inbounds [4 x i32], ptr @table, i64 0, i64 %i
            %a = load i32, ptr %in.local
            %b = load i32, ptr %in.table
            %pair = add i32 %a, %b
            %before = load i32, ptr @total
            %after = add i32 %before, %pair
            store i32 %after, ptr @total
            %next = add i64 %i, 1
            %more = icmp ult i64 %next, 4
            br i1 %more, label %loop, label %done
        done:
            ret i32 %after
        }
    }
}

fn main() -> Result<(), Error> {
    println!("{}", arrays::module().text(Format::Ir)?);

    // Each compiled copy of a module has globals of its own.
    let jit = Jit::new()?;
    let first = arrays::module().compile(&jit)?;
    let second = arrays::module().compile(&jit)?;

    // The proof sees that the index stays in range, so the function is safe.
    println!("first call: {}", first.accumulate());
    println!("second call: {}", first.accumulate());
    println!("a fresh copy: {}", second.accumulate());
    Ok(())
}
