//! A struct that points at string constants, printed by the C library.

use ir_runtime::{Error, Format, ir};

ir! {
    mod strings {
        %Book = type { ptr, ptr, i32 }

        // As in Rust, `c"…"` ends with a NUL, and the array's length counts it.
        @title = private constant [13 x i8] c"Frankenstein"
        @author = private constant [13 x i8] c"Mary Shelley"
        @format = private constant [16 x i8] c"%s, by %s (%d)\n"
        @book = constant %Book { ptr @title, ptr @author, i32 1818 }

        // Found in the running process.
        declare i32 @printf(ptr, ...)
        declare i32 @fflush(ptr)

        define i32 @describe() {
            %title.at = getelementptr %Book, ptr @book, i32 0, i32 0
            %author.at = getelementptr %Book, ptr @book, i32 0, i32 1
            %year.at = getelementptr %Book, ptr @book, i32 0, i32 2
            %title = load ptr, ptr %title.at
            %author = load ptr, ptr %author.at
            %year = load i32, ptr %year.at
            %bytes = call i32 (ptr, ...) @printf(ptr @format, ptr %title, ptr %author, i32 %year)
            // C buffers its output apart from Rust's, so flush to keep the lines in order.
            call i32 @fflush(ptr null)
            ret i32 %bytes
        }
    }
}

fn main() -> Result<(), Error> {
    println!("{}", strings::module().text(Format::Ir)?);

    // SAFETY: the arguments of `printf` match its format, and each string ends with a NUL.
    let bytes = unsafe { strings::describe() };
    println!("printf wrote {bytes} bytes");
    Ok(())
}
